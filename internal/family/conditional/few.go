package conditional

import (
	"math"

	"github.com/dppfit/dppfit/internal/dense"
)

// Within these limits on the size, on each eigenvalue and on the result, e_k neither
// overflows nor loses a term that matters. It can then be summed without a division.
const mostFew, mostFewEigenvalue, leastFewSum = 12, 1e6, 1e-150

// inclusionsOfFew is inclusions under kdpp, and several times faster. It reports false outside its limits.
func (o *offer) inclusionsOfFew(mu, lambda []float64, size int) (logZ float64, ok bool) {
	if size > mostFew {
		return 0, false
	}
	// Row j of before has e_j of the eigenvalues before each one.
	n := len(lambda)
	o.before = dense.Resized(o.before, (size+1)*n)
	previous := o.before[:n]
	for a, l := range lambda {
		if l > mostFewEigenvalue {
			return 0, false
		}
		previous[a] = 1
	}
	var e float64
	for j := 1; j <= size; j++ {
		row := o.before[j*n:][:n]
		e = 0
		for a, l := range lambda {
			row[a] = e
			e += l * previous[a]
		}
		previous = row
	}
	if !(e > leastFewSum) {
		return 0, false
	}
	// after has e_j of those after each one. It takes the last row's memory, which is not needed.
	after := previous
	copy(after, o.before[:n])
	copy(mu, o.before[(size-1)*n:size*n])
	for j := 1; j < size; j++ {
		var sum float64
		for a := n - 1; a >= 0; a-- {
			after[a], sum = sum, sum+lambda[a]*after[a]
		}
		dense.MulAdd(mu, after, o.before[(size-1-j)*n:][:n])
	}
	dense.MulTo(mu, mu, lambda)
	dense.Scale(1/e, mu)
	return math.Log(e), true
}
