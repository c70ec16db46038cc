package conditional

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/objective"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
)

const (
	// separatingPrior keeps the coefficient of a column that separates the choices
	// finite, even with no prior: it is a standard deviation of 10 nats.
	separatingPrior = 0.01
	// levelShare gives a category of two equal halves the prior that a number would have.
	levelShare = 0.5
)

// A prior is the negative log of a density, in nats.
type prior struct {
	// beta is the precision of β, in full. The other parameters have the strength α.
	beta  dense.Matrix
	alpha float64
}

// newPrior returns the prior of strength α. Effects and matrices are many and may
// need a strong one, which must not flatten the few coefficients beside them.
func newPrior(p *Params, alpha float64) prior {
	strength := alpha
	if p.Effects != nil || p.Matrix != nil {
		strength = min(alpha, family.DefaultPrior)
	}
	precision := dense.New(p.columns(), p.columns())
	for column := p.firstNumber(); column < p.firstLevel(0); column++ {
		precision.Set(column, column, strength)
	}
	for j, levels := range p.Levels { // it draws levels to their mean, so it is the same whichever is the reference
		n := levels.Len()
		block := precision.View(p.firstLevel(j), p.firstLevel(j), n, n)
		for a := range n {
			floats.AddConst(-levelShare*strength/float64(n), block.Row(a))
		}
		addDiagonal(block, levelShare*strength)
	}
	for column, role := range p.Roles {
		if role == Separating && strength < separatingPrior {
			precision.Row(column)[column] += separatingPrior
		}
	}
	return prior{precision, alpha}
}

// addQualities returns the prior on β and the effects, and adds its derivative to d.
func (pr prior) addQualities(d derivative, p *Params) float64 {
	value := pr.alpha / 2 * dense.Dot(p.Effects, p.Effects)
	dense.Axpy(pr.alpha, p.Effects, d.effects)
	for column, beta := range p.Beta {
		slope := dense.Dot(pr.beta.Row(column), p.Beta)
		d.beta[column] += slope
		value += beta * slope / 2
	}
	return value
}

// matrix returns the prior on a similarity's matrix.
func (pr prior) matrix(s Similarity) kernel.Loss {
	if s == Learned {
		return objective.MetricPrior(pr.alpha)
	}
	return kernel.Sum{{Weight: pr.alpha, Loss: likelihood.Correlations{}}, {Weight: pr.alpha, Loss: kernel.LossFunc(evenDiagonal)}}
}

// evenDiagonal is the prior on effects, for those that a kernel holds in log K_ii.
func evenDiagonal(k kernel.Kernel, g kernel.Gradient) (value float64, _ error) {
	mean := meanLogDiagonal(k.(*spectral.Kernel))
	for i := range k.Len() {
		effect := math.Log(k.At(i, i)) - mean
		value += effect * effect / 2
		g.AddEntry(i, i, effect/k.At(i, i))
	}
	return value, nil
}

func meanLogDiagonal(k *spectral.Kernel) (mean float64) {
	for i := range k.Len() {
		mean += math.Log(k.At(i, i)) / float64(k.Len())
	}
	return mean
}
