package conditional

import (
	"math"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/likelihood"
)

// stored is the name under which files hold the family.
const stored = "conditional"

// Params are a conditional DPP. They implement family.Params.
type Params struct {
	*Design
	Beta    []float64 // by column
	Effects []float64 // by item, or nil; an unknown item has 0

	Similarity Similarity
	Weight     float64          // w, for Cosine
	Matrix     *spectral.Kernel // M for Learned, and the items' kernel for Full

	// Findings are set once a fit has converged.
	Findings *Findings
}

// Family implements family.Params.
func (*Params) Family() string { return stored }

// LogLikelihood implements family.Params. It is −Inf for a log that LogProbabilities refuses.
func (p *Params) LogLikelihood(work *core.Workspace, law likelihood.Law, d family.Data) float64 {
	logP, err := p.LogProbabilities(work, law, d.(*choice.Log))
	if err != nil {
		return math.Inf(-1)
	}
	var sum float64
	for _, offer := range d.(*choice.Log).Offers() {
		for _, r := range offer {
			sum += logP[r]
		}
	}
	return sum / d.Total()
}

// LogProbabilities returns log P(chosen | candidates), by the number of the request.
func (p *Params) LogProbabilities(work *core.Workspace, law likelihood.Law, log *choice.Log) ([]float64, error) {
	b, err := bind(p.Design, p.Similarity, log)
	if err != nil {
		return nil, err
	}
	var last int32
	for _, offer := range log.Offers() {
		for _, r := range offer {
			last = max(last, r)
		}
	}
	logP, s := make([]float64, last+1), p.similarity()
	newSweep(work, law, b).run(maxLanes, visitorFunc(func(o *offer, _ int) {
		o.setKernel(p, s)
		for _, r := range o.requests {
			logP[r] = o.logProbability(o.chosen(r))
		}
	}))
	return logP, nil
}

// effect returns the effect of an item, which is −1 if it is unknown.
func (p *Params) effect(item int32) float64 {
	if p.Effects == nil || item < 0 {
		return 0
	}
	return p.Effects[item]
}

// similarity returns nil if no candidates repel.
func (p *Params) similarity() similarity { return new(similarities).of(p) }

// similarities is memory for a similarity of any kind.
type similarities struct {
	cosine cosine
	metric metric
	buffer []float64
}

// of is Params.similarity. Its result lasts until the next call.
func (s *similarities) of(p *Params) similarity {
	switch {
	case p.Similarity == Cosine && p.Weight > 0:
		s.cosine = cosine(p.Weight)
		return &s.cosine
	case p.Similarity == Learned:
		s.metric.root = dense.Carve(&s.buffer, p.Matrix.Len(), p.Matrix.Len())
		p.Matrix.RootTo(s.metric.root)
		return &s.metric
	case p.Similarity == Full:
		return restricted{p.Matrix}
	}
	return nil
}
