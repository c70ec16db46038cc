package learn

import (
	"math"

	"github.com/dppfit/dppfit/checkpoints"
)

// pace returns the fall in the loss for each 20 iterations of an epoch.
func (e epoch) pace(planned int) float64 { return (e.before - e.after) * 20 / float64(planned) }

// stalled reports whether the optimiser found no way down although the gradient
// shows one. The gradient is then wrong, or the loss is not smooth.
func (e epoch) stalled() bool {
	return e.slope > 1e-2*max(1, math.Abs(e.before)) && e.before-e.after < 1e-9*max(1, math.Abs(e.before))
}

const (
	// usualTolerance is the default for 100 interacting items and up to 2 million subsets.
	usualTolerance = 1e-5
	// Candidates differ by far more than searchTolerance, so their fits stop there.
	searchTolerance = 1e-3
	// A problem of few coordinates is cheap, so it has a while to get down to rounding.
	fewCoordinates  = 100
	tightTolerance  = 1e-12
	tightIterations = 2000
)

// tolerance returns the pace below which a fit has converged.
func (l *learner) tolerance(coordinates int) float64 {
	tolerance, few := l.Tolerance, coordinates <= fewCoordinates
	if tolerance == 0 {
		tolerance = l.defaultTolerance(float64(coordinates))
	}
	switch {
	case l.state.Phase == checkpoints.Search && !few:
		return max(tolerance, min(searchTolerance, 100*tolerance))
	case l.state.Phase != checkpoints.Search && few && l.Tolerance == 0 &&
		(l.training().Iterations < tightIterations || l.state.Stage == checkpoints.Signs):
		return tightTolerance
	}
	return tolerance
}

// defaultTolerance lies far below the sampling error of a mean log-likelihood,
// which is about coordinates/(2n), and follows it at both extremes.
func (l *learner) defaultTolerance(coordinates float64) float64 {
	tolerance := usualTolerance * max(1, coordinates/50000)
	if l.all != nil {
		tolerance = min(tolerance, 0.01*coordinates/(2*l.all.Total()))
	}
	// A custom loss may be on its way to zero, and then only its relative fall tells.
	return max(tightTolerance, tolerance*min(1, math.Abs(l.lastLoss())))
}
