package likelihood

import (
	"errors"
	"fmt"
	"math"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

// Loss is the mean negative log-likelihood of the subsets, in nats a subset.
//
// Its derivative along a direction H is the mean of the score
// tr(L_A⁻¹H_A) − E[tr(L_S⁻¹H_S)], negated: the minors give the first term and
// the normaliser the second.
type Loss struct {
	Law     Law
	Subsets *subset.Table
}

// Evaluate implements kernel.Loss. It gives +Inf if a subset is impossible.
func (l Loss) Evaluate(k kernel.Kernel, g kernel.Gradient) (float64, error) {
	if err := l.Check(); err != nil {
		return 0, err
	}
	if err := core.CheckCatalogue(k, l.Subsets); err != nil {
		return 0, err
	}
	n := l.Subsets.Total()
	minors := g.AddLogMinors(l.Subsets, -1/n)
	if math.IsInf(minors, -1) {
		return math.Inf(1), nil
	}
	normaliser := l.Law.AddLogNormaliser(k, g, l.Subsets.Sizes(), 1/n)
	if math.IsInf(normaliser, 0) {
		return math.Inf(1), nil
	}
	return (normaliser - minors) / n, nil
}

// Gauges implements kernel.Invariant.
func (l Loss) Gauges() kernel.Gauges { return l.Law.Gauges() }

// Check returns an error if no kernel could give the subsets a likelihood.
func (l Loss) Check() error {
	switch {
	case l.Subsets == nil || !(l.Subsets.Total() > 0):
		return errors.New("there are no subsets")
	case math.IsInf(1/l.Subsets.Total(), 0), math.IsInf(l.Subsets.Total(), 0):
		return fmt.Errorf("the weights add up to %.3g, which is too extreme to divide by: multiply them all by one number", l.Subsets.Total())
	case l.Law == NonEmpty && l.Subsets.Sizes()[0] != 0:
		return errors.New("the data has empty subsets, which the model nonempty cannot give: choose dpp or kdpp")
	}
	return l.Law.Check()
}
