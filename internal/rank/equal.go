package rank

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/score"
)

// equalCorrelations solves the problem of a kernel whose correlations are all ρ,
// up to signs, if it has a size k with 2 ≤ k ≤ n − 2. No certificate can, since
// ρ itself is invisible: each size has the uniform law.
//
// Permuting the items splits H into three parts. The mean diagonal and the mean
// correlation are null. What is left of the pairs after their items' effects is
// seen. Of the two effects of each item, on its own entry and on its pairs, a
// size sees one combination, and another size a different one.
func (p *problem) equalCorrelations() (solution, bool) {
	size := p.sizeFrom(2)
	if p.scale == 0 || size < 0 || size > p.N-2 {
		return solution{}, false
	}
	sign := func(x float64) float64 { return math.Copysign(1, x) }
	rho := p.C.At(1, 2) * sign(p.C.At(0, 1)) * sign(p.C.At(0, 2))
	flips := []float64{1}
	for i := 1; i < p.N; i++ {
		flips = append(flips, sign(p.C.At(0, i))*sign(rho))
		for j, c := range p.C.Row(i)[:i] {
			if !(math.Abs(c*flips[i]*flips[j]-rho) < 2*score.Rounding*math.Abs(rho)) {
				return solution{}, false
			}
		}
	}
	// effects returns H_ii = own·u_i and H_ij = u_i + u_j.
	effects := func(u []float64, own float64) (entries []Entry) {
		for i := range u {
			for j := range i {
				entries = append(entries, Entry{i, j, flips[i] * flips[j] * (u[i] + u[j])})
			}
			entries = append(entries, Entry{i, i, own * u[i]})
		}
		return slices.DeleteFunc(entries, func(e Entry) bool { return e.Value == 0 })
	}
	rank := score.Triangle(p.N) - 2
	if len(p.strata) == 1 {
		rank -= p.N - 1
	}
	return solution{lower: rank, upper: rank, method: Exact, further: func(yield func([]Entry) bool) {
		if !yield(effects(slices.Repeat([]float64{1}, p.N), 0)) || len(p.strata) > 1 {
			return
		}
		k := float64(size)
		for i := 1; i < p.N; i++ {
			u := make([]float64, p.N)
			u[0], u[i] = -1, 1
			if !yield(effects(u, 2*rho*(k-1)/(1+(k-2)*rho))) {
				return
			}
		}
	}}, true
}
