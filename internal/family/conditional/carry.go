package conditional

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/family"
)

// Like fills what the options leave open with the choices of an earlier model, if that is of this family.
func (o Options) Like(earlier family.Params, ownEmbeddings bool) Options {
	p, ok := earlier.(*Params)
	if !ok {
		return o
	}
	if p.Similarity != None {
		o.Similarity = cmp.Or(o.Similarity, p.Similarity)
	}
	if o.Similarity.Embeds() && o.Vectors == nil && !ownEmbeddings && p.Embedded.Len() > 0 {
		o.Labels, o.Vectors = p.Embedded.Names(), mat.NewDense(p.Embedded.Len(), p.Dimension, p.Vectors.Flat())
	}
	o.Effects = o.Effects || p.Effects != nil
	return o
}

// Carry implements family.Carrier. Items and levels may be new, and numbers at other scales.
func (m method) Carry(_ family.Problem, fitted family.Fitted) (family.Params, error) {
	from, p := fitted.Params.(*Params), &Params{Design: m.design, Similarity: None}
	if !slices.Equal(p.Schema.Numbers, from.Schema.Numbers) || p.Constant != from.Constant {
		return nil, errors.New("the model of Settings.Start has other features or another law than this fit")
	}
	p.Beta = p.carryBeta(from)
	if hasEffects(from) {
		p.Effects = make([]float64, p.Items.Len())
		for i, old := range family.OldPlaces(p.Items, from.Items) {
			p.Effects[i] = from.ownEffect(old)
		}
	}
	if from.Similarity.Embeds() && from.Dimension == p.Dimension || from.Similarity == Full && from.Items.Equal(p.Items) {
		p.Similarity, p.Weight, p.Matrix = from.Similarity, from.Weight, from.Matrix
	}
	return p, nil
}

func (d *Design) carryBeta(from *Params) []float64 {
	beta, old := make([]float64, d.columns()), from.names()
	for column, name := range d.names() {
		if at := slices.Index(old, name); at >= 0 && !d.Roles[column].isGauge() {
			beta[column] = from.Beta[at]
		}
	}
	for j, scale := range d.Scales {
		column := d.firstNumber() + j
		if d.Constant {
			beta[0] += beta[column] * (d.Centres[j] - from.Centres[j]) / from.Scales[j]
		}
		beta[column] *= scale / from.Scales[j]
	}
	return beta
}

// ownEffect is effect, but also reads one that a full kernel holds.
func (p *Params) ownEffect(item int) float64 {
	if p.Similarity == Full && item >= 0 {
		return math.Log(p.Matrix.At(item, item))
	}
	return p.effect(int32(item))
}
