package dense

import "math"

// Exp sets dst to the exponentials of x, which it may be, and returns their sum.
// Each is within two units of its last place, except that those under e^−708 are 0.
func Exp(dst, x []float64) (sum float64) {
	mustMatch(len(dst), len(x))
	return exps(dst, x, 0)
}

// Log sets dst to the logarithms of x, which it may be. Each is within three units of its last place.
func Log(dst, x []float64) {
	mustMatch(len(dst), len(x))
	logs(dst, x)
}

// Softmax overwrites x with exp(x)/Σ exp(x), and returns log Σ exp(x).
// If that is −Inf, x becomes zero.
func Softmax(x []float64) (logSum float64) {
	top := largest(x)
	if math.IsInf(top, -1) {
		clear(x)
		return top
	}
	sum := exps(x, x, top)
	scale(x, 1/sum)
	return top + math.Log(sum)
}

// largest returns the largest of x, where NaN may count as anything but is above −Inf.
// It compares integers, which takes no branch and a fraction of the time.
func largest(x []float64) float64 {
	ordered := func(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) } // its own inverse
	top := int64(math.MinInt64)
	for _, v := range x {
		top = max(top, ordered(int64(math.Float64bits(v))))
	}
	value := math.Float64frombits(uint64(ordered(top)))
	if math.IsInf(value, -1) {
		return total(x) // which shows a NaN with the sign bit
	}
	return value
}
