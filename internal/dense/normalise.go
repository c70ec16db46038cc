package dense

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Normalise scales a vector to unit length, or says why it cannot.
func Normalise(x []float64) (reason string) {
	largest := floats.Norm(x, math.Inf(1))
	switch {
	case floats.HasNaN(x) || math.IsInf(largest, 0):
		return "hold a value that is not a finite number"
	case largest == 0:
		return "are all zero, and so have no direction"
	}
	for a := range x {
		x[a] /= largest // so that the squares neither overflow nor vanish
	}
	Scale(1/math.Sqrt(Dot(x, x)), x)
	return ""
}
