package descent

import "math"

const (
	// Far from the optimum a chart's scaling soon goes stale; near it, the
	// optimiser's history is worth more. So epochs grow between these lengths.
	shortestEpoch = 4
	longestEpoch  = 25
	// paceIterations is the number of iterations that a tolerance refers to.
	paceIterations = 20
	// An epoch has stalled if its gradient is above steepSlope and its gain below
	// noGain, both relative to the loss. A true gradient that steep always gains more.
	steepSlope = 1e-2
	noGain     = 1e-9
)

// Length returns the iterations of an epoch that follows so many others.
func Length(epochs int) int { return min(shortestEpoch+epochs, longestEpoch) }

// Pace returns the fall in the loss for each 20 iterations of an epoch of that planned length.
func (e Epoch) Pace(planned int) float64 {
	return (e.Before - e.After) * paceIterations / float64(planned)
}

// Stalled reports whether the optimiser found no way down although the gradient
// shows one. The gradient is then wrong, or the loss is not smooth.
func (e Epoch) Stalled() bool {
	size := max(1, math.Abs(e.Before))
	return e.Slope > steepSlope*size && e.Before-e.After < noGain*size
}
