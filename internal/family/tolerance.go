package family

import "math"

const (
	// usualTolerance is the default for 100 interacting items and up to 2 million subsets.
	usualTolerance = 1e-5
	// Past usualCoordinates the sampling error of a likelihood is so large that the default grows with it.
	usualCoordinates = 50_000
	// errorShare is the largest share of that sampling error that a default may be.
	errorShare = 0.01
	// Candidates differ by far more than a final fit resolves, so theirs stop at
	// searchFactor times its tolerance, and by searchTolerance at the latest.
	searchFactor    = 100
	searchTolerance = 1e-3
	// A problem of few coordinates is cheap, so it has a while to get down to rounding.
	fewCoordinates  = 100
	tightTolerance  = 1e-12
	tightIterations = 2000
)

// Tolerance returns the pace below which a descent has converged.
func (r *Run) Tolerance(coordinates int) float64 {
	tolerance := r.GivenTolerance
	if tolerance == 0 {
		tolerance = r.defaultTolerance(float64(coordinates))
	}
	few, trying := coordinates <= fewCoordinates, r.Phase == Trying
	hasTime := r.Iterations < tightIterations || r.Stage == Escape
	switch {
	case trying && !few:
		return max(tolerance, min(searchTolerance, searchFactor*tolerance))
	case !trying && few && hasTime && r.GivenTolerance == 0:
		return tightTolerance
	}
	return tolerance
}

// defaultTolerance lies far below the sampling error of a mean log-likelihood,
// which is about coordinates/(2n), and follows it at both extremes.
func (r *Run) defaultTolerance(coordinates float64) float64 {
	tolerance := usualTolerance * max(1, coordinates/usualCoordinates)
	if r.All != nil {
		tolerance = min(tolerance, errorShare*coordinates/(2*r.All.Total()))
	}
	// A custom loss may be on its way to zero, and then only its relative fall tells.
	return max(tightTolerance, tolerance*min(1, math.Abs(r.Loss())))
}
