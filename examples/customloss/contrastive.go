package main

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

// Contrastive is the mean of log(1 + P(A)/Q(A)) over rejected subsets A, where P
// is the k-DPP and Q is uniform over subsets of A's size. It is the negative half
// of noise-contrastive estimation: it pushes hard on a rejected subset that is
// likelier than chance, and leaves alone one that is already far below.
type Contrastive struct {
	Rejected *subset.Table
}

// Evaluate implements kernel.Loss.
func (c Contrastive) Evaluate(k kernel.Kernel, g kernel.Gradient) (float64, error) {
	t := c.Rejected
	logMinors, logE := make([]float64, t.Len()), make([]float64, t.MaxSize()+1)
	k.LogMinors(logMinors, t)
	k.LogElementary(logE)

	var loss float64
	slopes := make([]float64, t.Len()) // of the loss, in each log P(A)
	for r, w := range t.Weights() {
		size := len(t.At(r))
		logQ := -combin.LogGeneralizedBinomial(float64(k.Len()), float64(size))
		odds := math.Exp(logMinors[r] - logE[size] - logQ)
		loss += w / t.Total() * math.Log1p(odds)
		slopes[r] = w / t.Total() * odds / (1 + odds)
	}

	// log P(A) = log det L_A − log e_|A|, so the slopes go back to both.
	sloped := t.Reweighted(slopes)
	g.AddLogMinors(sloped, 1)
	g.AddLogElementary(sloped.Sizes(), -1)
	return loss, nil
}

// Gauges lets the learner remove what P does not depend on.
func (Contrastive) Gauges() kernel.Gauges { return kernel.Scale | kernel.Sign }
