package learn

import (
	"cmp"
	"context"
	"errors"

	"github.com/dppfit/dppfit/internal/descent"
	"github.com/dppfit/dppfit/internal/family"
)

// descend is the method. Each epoch fixes the gauges at the centre, builds a
// chart there, minimises over the chart, moves the centre to the result, and saves.
func descend(ctx context.Context, r *family.Run, chart family.Chart) error {
	r.Optimiser.Report = func(e descent.Epoch) {
		r.Report(family.Step{Loss: e.After, Iterations: e.Iterations, Evaluations: e.Evaluations})
	}
	for r.Stage == family.Descent {
		planned := descent.Length(r.Step)
		allowed := r.Allow(planned)

		centre, err := chart.Centre(r.Params)
		if err != nil {
			return err
		}
		epoch, err := r.Optimiser.Minimise(ctx, chart, centre, allowed)
		step := family.Step{Params: r.Params, Loss: epoch.After, Iterations: epoch.Iterations, Evaluations: epoch.Evaluations}
		if epoch.X != nil {
			step.Params = chart.Params(epoch.X)
		}

		switch {
		case errors.Is(err, descent.ErrInfiniteStart) && r.Step > 0:
			// The fit is so near the boundary that the rounding of a new centre crosses it.
			r.Stalled = true
			r.Enter(family.Done)
		case err != nil && epoch.X == nil:
			return err
		case err != nil, epoch.Iterations == allowed && allowed < planned:
			r.Cut(step)
			return cmp.Or(err, family.ErrLimit)
		default:
			endEpoch(r, step, epoch, planned)
		}
		if err := r.Save(); err != nil {
			return err
		}
	}
	return nil
}

// endEpoch moves the centre, and ends the descent if the epoch gained less than the tolerance.
func endEpoch(r *family.Run, step family.Step, epoch descent.Epoch, planned int) {
	if r.Step > 0 { // centring may have cost a little, and winning that back is no gain
		epoch.Before = r.Loss()
	}
	r.Take(step)
	if r.Judge != nil {
		r.HeldBack = append(r.HeldBack, r.Judge(r.Params))
	}
	pace, tolerance := epoch.Pace(planned), r.Tolerance(epoch.Coordinates)
	r.Estimate(pace, tolerance)
	switch {
	case pace < tolerance && epoch.Stalled():
		r.Stalled = true
		r.Enter(family.Done)
	case pace < tolerance:
		r.Enter(family.Escape)
	case paysNoMore(r, epoch):
		r.Early = true
		r.Enter(family.Done)
	}
}
