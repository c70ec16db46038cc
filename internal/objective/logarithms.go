package objective

import "slices"

// Logarithms are the coefficients of a prior's loss, without its barrier:
//
//	Det · log det L + Σ Diagonal[i] · log L_ii + Trace · log tr L.
//
// Its curvature follows from them.
type Logarithms struct {
	Det, Trace float64
	Diagonal   []float64
}

// Logarithms returns the coefficients for a kernel of n items.
func (p Prior) Logarithms(n int) (l Logarithms) {
	if p.Correlations {
		l.Det = -p.Strength
	}
	counts := p.Counts
	if counts == nil || p.Strength == 0 {
		counts = slices.Repeat([]float64{p.Strength / 4}, n)
	}
	for _, c := range counts {
		l.Diagonal, l.Trace = append(l.Diagonal, -l.Det-c), l.Trace+c
	}
	return l
}
