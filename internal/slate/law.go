package slate

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
)

const (
	// maxSampled is the most candidates of a Law, whose five matrices then take 700 MB.
	maxSampled = 4096
	// leastLogQuality stands for the log of zero. It is far below the log of any other quality.
	leastLogQuality = -800
	// widestShift is the most by which log-odds are shifted once the spectrum is
	// known. That magnifies its rounding e^9 times, and leaves twelve digits.
	widestShift = 9
	// mostRounds of such shifts span far more than the ridge can ask for.
	mostRounds = 20
)

var errIndefinite = errors.New("the candidates' similarities are not positive semidefinite, so slates have no probabilities")

// A Law is the k-DPP of a Problem, given that the slate holds the included
// candidates. The zero value is ready for Reset, and reuses its memory.
//
// A k-DPP is the full DPP of zL, at any scale z, given that its size is k. Take
// a z that makes this size likely, and let p_i = zq_i²/(1 + zq_i²), or 1 for an
// included candidate. With P = diag(p), the full DPP has
//
//	P(A) = det S_A Π_{i∈A} p_i Π_{i∉A} (1 − p_i) / det M      M = P^½ S P^½ + I − P,
//
// and the marginal kernel K with I − K = (I − P)^½ M⁻¹ (I − P)^½. No entry of
// these is large, so qualities of any range lose nothing to rounding.
type Law struct {
	Problem
	engine *dense.Engine
	solver dense.Eigensolver

	order       []int        // 0, 1, 2, …
	s, m        dense.Matrix // lower triangles
	logOdds     []float64    // of p
	vectors     dense.Matrix // of K, as columns
	chances     []float64    // that each eigenvector is chosen, at a scale where k of them are likely
	logConstant float64      // log det M + log P(the size is k)

	buffers       [2][]float64
	in, out, work []float64
	chosen        []int
}

// Reset finds the law of a problem, whose Window must be 0.
func (l *Law) Reset(p Problem) error {
	n := len(p.Qualities)
	if n > maxSampled {
		return fmt.Errorf("there are %d candidates, and the limit for random slates is %d: keep the best of them", n, maxSampled)
	}
	if l.engine == nil {
		l.engine = dense.NewEngine(1) // which starts no goroutine, and so needs no Close
	}
	l.Problem = p
	if err := l.readKernel(); err != nil {
		return err
	}
	shift, _ := centre(l.logOdds, p.Size, -4*leastLogQuality)
	for range mostRounds {
		for i := range l.logOdds {
			l.logOdds[i] += shift
		}
		logDet, ok := l.decompose()
		if !ok {
			break
		}
		shift, ok = centre(l.chances, p.Size, widestShift)
		if ok {
			l.logConstant = logDet + l.shiftChances(shift)
			return nil
		}
	}
	return errIndefinite
}

func (l *Law) readKernel() error {
	n := len(l.Qualities)
	l.order, l.logOdds = dense.Resized(l.order, n), dense.Resized(l.logOdds, n)
	l.s = dense.Carve(&l.buffers[0], n, n)
	for i, q := range l.Qualities {
		l.order[i], l.logOdds[i] = i, 2*max(math.Log(q), leastLogQuality)
		if err := l.similarities(l.s.Row(i)[:i], i, l.order[:i]); err != nil {
			return err
		}
		l.s.Set(i, i, 1)
	}
	for _, i := range l.Include {
		l.logOdds[i] = math.Inf(1)
	}
	return nil
}

// decompose leaves K's eigenvectors, and the log-odds of its eigenvalues in chances. It returns log det M.
func (l *Law) decompose() (logDet float64, ok bool) {
	n := len(l.logOdds)
	l.in, l.out, l.m = dense.Resized(l.in, n), dense.Resized(l.out, n), dense.Carve(&l.buffers[1], n, n)
	for i, x := range l.logOdds {
		l.in[i], l.out[i] = math.Sqrt(logistic(x)), math.Sqrt(logistic(-x))
		row := l.m.Row(i)[:i]
		dense.MulTo(row, l.s.Row(i)[:i], l.in[:i])
		dense.Scale(l.in[i], row)
		l.m.Set(i, i, 1)
	}
	logDet, ok = l.engine.InvertSPD(l.m)
	if !ok {
		return 0, false
	}
	for i, scale := range l.out {
		dense.MulTo(l.m.Row(i), l.m.Row(i), l.out)
		dense.Scale(scale, l.m.Row(i))
	}
	l.chances, l.vectors = l.solver.Solve(l.engine, l.m)
	for a, missed := range l.chances {
		missed = min(max(missed, 0), 1)
		l.chances[a] = math.Log1p(-missed) - math.Log(missed)
	}
	return logDet, true
}

// shiftChances turns log-odds into the chances at e^shift times the scale. It
// returns the log-probability of the slate's size at the scale itself.
func (l *Law) shiftChances(shift float64) float64 {
	l.work = dense.Resized(l.work, l.Size+1)
	sizes := l.work // the law of the number chosen so far
	clear(sizes)
	sizes[0] = 1
	logRatio := -shift * float64(l.Size)
	for a, x := range l.chances {
		chance := logistic(x + shift)
		for k := l.Size; k > 0; k-- {
			sizes[k] += chance * (sizes[k-1] - sizes[k])
		}
		sizes[0] *= 1 - chance
		l.chances[a] = chance
		logRatio += math.Log(logistic(-x) + math.Exp(shift)*logistic(x))
	}
	return logRatio + math.Log(sizes[l.Size])
}

// LogProbability returns the log-probability of Size distinct candidates, in any order.
func (l *Law) LogProbability(slate []int) float64 {
	minor := dense.Carve(&l.buffers[1], len(slate), len(slate))
	for a, i := range slate {
		for b, j := range slate[:a+1] {
			minor.Set(a, b, l.s.At(max(i, j), min(i, j)))
		}
	}
	sum, _ := l.engine.LogDetSPD(minor)
	for i, x := range l.logOdds {
		if !slices.Contains(slate, i) {
			x = -x
		}
		sum += min(x, 0) - math.Log1p(math.Exp(-math.Abs(x))) // log logistic(x)
	}
	return min(sum-l.logConstant, 0)
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// centre returns a shift of independent events' log-odds, between −limit and
// limit, after which about size of them are expected. It reports whether there is one.
func centre(logOdds []float64, size int, limit float64) (shift float64, ok bool) {
	const (
		slack    = 0.25 // so near to the mean, a size is the likeliest one or beside it
		halvings = 40
	)
	low, high := -limit, limit
	for range halvings {
		shift = (low + high) / 2
		excess := -float64(size)
		for _, x := range logOdds {
			excess += logistic(x + shift)
		}
		switch {
		case excess > slack:
			high = shift
		case excess < -slack:
			low = shift
		default:
			return shift, true
		}
	}
	return shift, false
}
