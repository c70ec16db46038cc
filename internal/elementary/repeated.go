package elementary

import (
	"math"
	"sort"
)

// Repeated is a spectrum with three distinct eigenvalues, the first of which
// occurs at most once. The others may occur billions of times: e_k takes about
// as many steps as the square root of the smaller count.
type Repeated struct {
	Values [3]float64
	Counts [3]int
}

// Log returns log e_k, which is −Inf past the number of positive eigenvalues.
func (s Repeated) Log(k int) float64 {
	without := s.logPair(k)
	if s.Counts[0] == 0 || s.Values[0] == 0 || k < 1 {
		return without
	}
	with := math.Log(s.Values[0]) + s.logPair(k-1)
	if top := max(with, without); !math.IsInf(top, -1) {
		return top + math.Log1p(math.Exp(min(with, without)-top))
	}
	return without
}

// Gradient returns log e_k and its derivative in each of the Values.
func (s Repeated) Gradient(k int) (value float64, slopes [3]float64) {
	value = s.Log(k)
	for a, count := range s.Counts {
		if count > 0 && !math.IsInf(value, -1) {
			rest := s
			rest.Counts[a]--
			slopes[a] = float64(count) * math.Exp(rest.Log(k-1)-value)
		}
	}
	return value, slopes
}

// logPair returns log e_k of the two repeated eigenvalues: the log of
// Σ_j C(m, j) x^j C(n, k−j) y^(k−j). The terms rise and then fall, so the sum
// goes outwards from the largest.
func (s Repeated) logPair(k int) float64 {
	x, y, m, n := s.Values[1], s.Values[2], s.Counts[1], s.Counts[2]
	if x == 0 {
		m = 0
	}
	if y == 0 {
		n = 0
	}
	low, high := max(0, k-n), min(k, m)
	if low > high {
		return math.Inf(-1)
	}
	ratio := func(j int) float64 { // of term j+1 to term j
		return float64(m-j) * float64(k-j) / (float64(j+1) * float64(n-k+j+1)) * (x / y)
	}
	mode := low + sort.Search(high-low, func(a int) bool { return ratio(low+a) < 1 })
	const negligible = 1e-20
	sum := 1.0
	for j, term := mode, 1.0; j < high && term > negligible; j++ {
		term *= ratio(j)
		sum += term
	}
	for j, term := mode, 1.0; j > low && term > negligible; j-- {
		term /= ratio(j - 1)
		sum += term
	}
	return logTerm(m, mode, x) + logTerm(n, k-mode, y) + math.Log(sum)
}

// logTerm returns log(C(n, k) x^k). Differences of log-factorials would lose
// nine digits at n = 10⁹, so Stirling's formula cancels their large parts first.
func logTerm(n, k int, x float64) float64 {
	if k == 0 {
		return 0
	}
	power := float64(k) * math.Log(x)
	if k == n {
		return power
	}
	all, few := float64(n), float64(min(k, n-k))
	rest := all - few
	return power + few*math.Log(all/few) - rest*math.Log1p(-few/all) + math.Log(all/(2*math.Pi*few*rest))/2 +
		stirlingError(all) - stirlingError(few) - stirlingError(rest)
}

// stirlingError returns log n! less Stirling's approximation of it.
func stirlingError(n float64) float64 {
	if n < 16 {
		logFactorial, _ := math.Lgamma(n + 1)
		return logFactorial - n*math.Log(n) + n - math.Log(2*math.Pi*n)/2
	}
	u := 1 / (n * n)
	return (1.0/12 - (1.0/360-(1.0/1260-(1.0/1680-u/1188)*u)*u)*u) / n
}
