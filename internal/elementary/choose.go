package elementary

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

// Bernoulli trials choose each eigenvalue independently, with probability λ/(1 + λ). They
// hold the running sum of log(1 + λ), so a draw skips from one choice to the next.
type Bernoulli []float64

// NewBernoulli returns the trials of the eigenvalues scale·λ.
func NewBernoulli(lambda []float64, scale float64) Bernoulli {
	b := make(Bernoulli, len(lambda)+1)
	for i, l := range lambda {
		b[i+1] = b[i] + math.Log1p(scale*l)
	}
	return b
}

// Draw appends the chosen indices to dst. With nonEmpty, the draw is
// conditional on there being some, however unlikely that is.
func (b Bernoulli) Draw(dst []int32, rng *rand.Rand, nonEmpty bool) []int32 {
	total := b[len(b)-1]
	at := rng.ExpFloat64()
	for nonEmpty && at >= total {
		at = -math.Log1p(rng.Float64() * math.Expm1(-total)) // the exponential law, cut at total
	}
	for at < total {
		i := Search(b, at)
		dst = append(dst, int32(i))
		at = b[i+1] + rng.ExpFloat64()
	}
	return dst
}

// Search returns the i with sums[i] ≤ x < sums[i+1], for running sums whose
// first is at most x and whose last is above it.
func Search(sums []float64, x float64) int {
	// Numbers that are not negative sort as their bits, which lets the loop go without a branch.
	bits, i := int64(math.Float64bits(x)), 0
	for n := len(sums) - 1; n > 1; n -= n / 2 {
		above := (bits - int64(math.Float64bits(sums[i+n/2]))) >> 63
		i += n / 2 &^ int(above)
	}
	return i
}

// maxTable is the most numbers in a Table.
const maxTable = 1 << 21

// leastEntry keeps the entries of a Table clear of underflow, with their precision.
const leastEntry = 1e-280

// A Table chooses k eigenvalues with probability Πλ/e_k(λ), in k binary searches.
type Table struct {
	order []int32     // the positive eigenvalues, largest first
	rows  [][]float64 // rows[k][i] is in proportion to e_k of the first i of them
}

// NewTable returns a table for the sizes up to largest, or for as many of them
// as memory and the range of a float allow.
func NewTable(lambda []float64, largest int) *Table {
	t := new(Table)
	for i, l := range lambda {
		if l > 0 {
			t.order = append(t.order, int32(i))
		}
	}
	slices.SortStableFunc(t.order, func(i, j int32) int { return cmp.Compare(lambda[j], lambda[i]) })
	n := len(t.order)
	t.rows = [][]float64{slices.Repeat([]float64{1}, n+1)}
	for k := 1; k <= min(largest, n) && k*n <= maxTable; k++ {
		row := make([]float64, n+1)
		for i, before := range t.rows[k-1][:n] {
			row[i+1] = row[i] + lambda[t.order[i]]/lambda[t.order[0]]*before
		}
		if row[k] < leastEntry {
			break
		}
		dense.Scale(1/row[n], row)
		t.rows = append(t.rows, row)
	}
	return t
}

// Largest returns the largest size that the table can choose.
func (t *Table) Largest() int { return len(t.rows) - 1 }

// Choose appends the indices of size eigenvalues to dst.
func (t *Table) Choose(dst []int32, rng *rand.Rand, size int) []int32 {
	end := len(t.order)
	for k := size; k > 0; k-- {
		row := t.rows[k][:end+1]
		end = Search(row, rng.Float64()*row[end])
		dst = append(dst, t.order[end])
	}
	return dst
}
