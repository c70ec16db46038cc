package conditional

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

// A variance comes from the model, and from the offers' scores. The second is zero if they are too few.
type variance struct{ model, clustered float64 }

func (v variance) deviation() float64 { return math.Sqrt(max(v.model, v.clustered)) }

// variances are the moments, factorised. They have the precision of the prior on the effects and on a
// metric, which stand for a spread among many. They leave out that on β: intervals around a shrunk
// estimate would miss too often.
type variances struct {
	effects, qualities  int
	information, scores factor
	clustered           dense.Matrix
	clusters            float64
	unshrink            []float64 // the Newton step in β that undoes its prior
	held                bool      // the similarity is at an end of its range, and adds nothing to the errors in β
}

// newVariances overwrites the moments' matrices.
func newVariances(p *Params, m moments, pr prior, skip []bool) variances {
	for _, sum := range []dense.Matrix{m.information, m.scores, m.clustered} {
		addDiagonal(sum.View(0, 0, m.effects, m.effects), pr.alpha)
		for column, role := range p.Roles {
			if at := m.effects + column; role == Separating {
				sum.Row(at)[at] += pr.beta.At(column, column)
			}
		}
	}
	if p.Similarity == Learned && p.Dimension <= mostAxes {
		addMetricPrior(m.scores, m.qualities, p, pr.alpha)
		addMetricPrior(m.clustered, m.qualities, p, pr.alpha)
	}
	v := variances{
		effects: m.effects, qualities: m.qualities, clustered: m.clustered, clusters: m.clusters,
		information: factorise(m.information, skip),
		held:        m.all == m.qualities || p.Similarity == Cosine && (p.Weight == 0 || p.Weight == maxWeight),
	}
	if m.all > m.qualities {
		v.scores = factorise(m.scores, skip)
	}
	pull := make([]float64, m.qualities)
	for column, role := range p.Roles {
		if role == Free {
			pull[m.effects+column] = dense.Dot(pr.beta.Row(column), p.Beta)
		}
	}
	v.unshrink = v.information.solve(pull)[m.effects:]
	return v
}

// addMetricPrior adds the prior's precision as it is at a multiple of I with the same trace.
func addMetricPrior(sum dense.Matrix, first int, p *Params, alpha float64) {
	d := float64(p.Dimension)
	size := 1 + trace(p.Matrix.Entries())/d
	precision := alpha / (size * size)
	for a := range p.Dimension {
		diagonal := first + below(a+1, 0) + a
		for b := range a {
			sum.Row(diagonal - a + b)[diagonal-a+b] += 2 * precision
			sum.Row(diagonal)[first+below(b+1, 0)+b] -= precision / d
		}
		sum.Row(diagonal)[diagonal] += precision * (1 - 1/d)
	}
}

// ofCoefficients returns the variance of a·β. The scores tell how much is added by not knowing the similarity.
func (v variances) ofCoefficients(a []float64) variance {
	x := slices.Concat(make([]float64, v.effects), a)
	result := v.sandwich(v.information, x)
	if v.held {
		return result
	}
	x = append(x, make([]float64, v.clustered.Rows-v.qualities)...)
	v.scores.forward(x)
	added := dense.Dot(x[v.qualities:], x[v.qualities:])
	result.model += added
	if result.clustered > 0 {
		result.clustered += added
	}
	return result
}

// ofSimilarity returns the variance of a times the similarity's parameters.
func (v variances) ofSimilarity(a []float64) variance {
	return v.sandwich(v.scores, slices.Concat(make([]float64, v.qualities), a))
}

// sandwich returns xᵀH⁻¹x, and xᵀH⁻¹CH⁻¹x for the clustered scores C.
func (v variances) sandwich(h factor, x []float64) variance {
	u := h.solve(x)
	result := variance{model: dense.Dot(x, u)}
	if v.clusters < leastClusters {
		return result
	}
	for i, ui := range u {
		row := v.clustered.Row(i)
		result.clustered += ui * (2*dense.Dot(row[:i], u[:i]) + row[i]*ui)
	}
	result.clustered *= v.clusters / (v.clusters - 1)
	return result
}
