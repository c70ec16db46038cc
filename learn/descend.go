package learn

import (
	"context"
	"errors"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

// descend is one step of a single kernel's fit: it fixes the gauges, builds the
// chart, minimises for an epoch, and moves the centre to the result.
func (l *learner) descend(ctx context.Context) error {
	planned := epochLength(l.state.Step)
	allowed := l.allow(planned)
	e, err := l.epoch(ctx, l.state.Model.Kernel(), l.loss(), allowed)
	if errors.Is(err, errInfiniteStart) && l.state.Step > 0 {
		// The fit is so near the boundary that the rounding of a new centre crosses it.
		l.training().Stalled = true
		l.enter(checkpoints.Done)
		return nil
	}
	done := tally{e.after, e.iterations, e.evaluations}
	if err != nil || e.iterations == allowed && allowed < planned {
		if e.iterations > 0 || err == nil {
			l.partial = &partial{single(e.kernel), done}
		}
		return err
	}
	if l.state.Step > 0 { // centring may have cost a little, and winning that back is no gain
		e.before = l.lastLoss()
	}
	l.commit(single(e.kernel), done)
	tolerance := l.tolerance(e.coordinates)
	l.meter.update(e.pace(planned), tolerance)
	if e.pace(planned) < tolerance {
		l.training().Stalled = e.stalled()
		l.enter(checkpoints.Done)
		if !e.stalled() && l.signPatience() > 0 {
			l.enter(checkpoints.Signs)
		}
	}
	return nil
}

// epochLength grows with the epochs. Far from the optimum the chart's scaling
// soon goes stale; near it, the optimiser's history is worth more.
func epochLength(epochs int) int {
	return min(4+epochs, 25)
}

// allow cuts a number of iterations to what the limit leaves. The fit of
// independent items is cheap and is the yardstick of the result, so it is exempt.
func (l *learner) allow(iterations int) int {
	limit := l.MaxIterations
	if l.state.Phase == checkpoints.Baseline {
		limit = max(limit, DefaultMaxIterations)
	}
	return max(0, min(iterations, limit-l.training().Iterations))
}

// loss returns the loss of the fit under way, for a single kernel.
func (l *learner) loss() kernel.Loss {
	if l.fixedLoss != nil {
		return l.fixedLoss
	}
	t := l.subsets()
	var fit kernel.Loss = likelihood.Loss{Law: l.Law, Subsets: t}
	if l.Loss != nil {
		fit = l.Loss(t)
	}
	alpha := l.training().Prior
	switch dense := l.Family.traits().dense && !l.training().Independent; {
	case alpha == 0 && !dense:
		return fit
	case alpha == 0:
		return kernel.Sum{{Weight: 1, Loss: fit}, {Weight: 1, Loss: newResolution(t)}}
	case !dense:
		return kernel.Sum{{Weight: 1, Loss: fit}, {Weight: alpha / 4 / t.Total(), Loss: likelihood.Qualities{}}}
	}
	return kernel.Sum{{Weight: 1, Loss: fit}, {Weight: 1, Loss: likelihood.Prior(alpha, t.Total())}, {Weight: 1, Loss: conditioning{}}}
}

func single(k kernel.Kernel) []model.Component { return []model.Component{{Kernel: k, Weight: 1}} }
