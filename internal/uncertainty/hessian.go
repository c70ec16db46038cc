package uncertainty

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/score"
	"github.com/dppfit/dppfit/likelihood"
)

// A hessian is the second derivative of a sample's negative log-likelihood and
// prior, as a linear map.
//
// The block moves by H = U √Λ Z √Λ Uᵀ for a symmetric Z, and an independent
// item by its θ. In Z both the normaliser and the prior's log det L are nearly
// diagonal. A vector is Z's lower triangle and then those θ, each divided by
// its unit, which is the preconditioner.
type hessian struct {
	k       estimator
	b, size int   // the items of the block, and the entries in its triangle
	outside []int // the independent items

	f      dense.Matrix // F Z Fᵀ is H, scaled as corr(L) is
	lambda []float64    // the block's, and then the others'
	trace  float64
	unit   []float64 // zero for what is held fixed

	minors inverses
	choice score.Choice
	own    []float64 // the curvature that each coordinate has by itself
	ofDiag []float64 // the curvature along each H_ii/L_ii of the block
	ofSum  float64   // the curvature along tr H / tr L
}

func newHessian(engine *dense.Engine, k estimator, s Sample) (*hessian, error) {
	b := len(k.Block())
	h := &hessian{k: k, b: b, size: score.Triangle(b), trace: k.trace()}
	g := score.NewGraph(score.Correlations(k.Spectral))
	ok := h.decompose(engine, g)
	if !ok {
		return nil, onBoundary
	}
	h.minors, ok = newInverses(k, s.Subsets)
	if !ok {
		return nil, impossible
	}
	for i, l := range k.Lambda() {
		if k.Slot(i) < 0 {
			h.outside, h.lambda = append(h.outside, i), append(h.lambda, l)
		}
	}
	h.choice = score.NewChoice(s.Law, h.lambda, s.Subsets.Sizes())

	prior := s.Prior.Logarithms(k.Len())
	for _, i := range k.Block() {
		h.ofDiag = append(h.ofDiag, -prior.Diagonal[i])
	}
	total, alpha := prior.Trace, -prior.Det
	h.ofSum = -total

	mu, both := h.choice.Mean(), h.choice.Together(b)
	add := func(own, guess float64, free bool) {
		h.own, h.unit = append(h.own, own), append(h.unit, 0)
		if free && guess > 0 {
			h.unit[len(h.unit)-1] = 1 / math.Sqrt(guess)
		}
	}
	for a := range b {
		for c, pi := range both.Row(a)[:a] { // each is in Z twice
			add(2*(alpha-pi), 2*(alpha+surplus*pi), g.Distance(a, c) != score.Apart)
		}
		add(alpha-mu[a], alpha+mu[a], true)
	}
	for a := b; a < len(mu); a++ {
		own := total * h.lambda[a] / h.trace
		add(own, own+mu[a], true)
	}
	if s.Law == likelihood.KDPP {
		// Any curvature along the scale fixes that gauge, and changes no invariant's variance.
		h.ofSum += total
		for _, m := range mu {
			h.ofSum += m / 2
		}
	}
	return h, nil
}

// surplus is a guess at the share of the normaliser's curvature, which is
// negative, by which the minors' exceeds it. It affects only the speed.
const surplus = 0.3

// decompose finds F and λ for each connected part by itself, with eigenvalue a
// in the part of item a, so that the entries between parts can be held at zero.
func (h *hessian) decompose(engine *dense.Engine, g score.Graph) bool {
	h.f, h.lambda = dense.New(h.b, h.b), make([]float64, h.b)
	root := score.Roots(h.k.Spectral)
	for first := range h.b {
		if h.lambda[first] > 0 {
			continue
		}
		part := slices.DeleteFunc(score.UpTo(h.b), func(a int) bool { return g.Distance(first, a) == score.Apart })
		values, vectors, ok := h.k.spectrumOf(engine, part)
		if !ok || slices.Min(values) <= 0 {
			return false
		}
		for x, a := range part {
			h.lambda[a] = values[x]
			for y, c := range part {
				h.f.Set(a, c, vectors.At(x, y)*math.Sqrt(values[y])/root[a])
			}
		}
	}
	return true
}

// spectrumOf returns the eigenvalues and eigenvectors of some places of the block.
func (k estimator) spectrumOf(engine *dense.Engine, places []int) (values []float64, vectors dense.Matrix, ok bool) {
	if len(places) == len(k.Block()) {
		for _, i := range k.Block() {
			values = append(values, k.Lambda()[i])
		}
		return values, k.Vectors(), true
	}
	l := dense.New(len(places), len(places))
	for x, a := range places {
		for y, c := range places {
			l.Set(x, y, k.Entries().At(a, c))
		}
	}
	return engine.EigenPSD(l)
}

// onDiagonal returns the coordinate that moves eigenvalue a.
func (h *hessian) onDiagonal(a int) int {
	if a < h.b {
		return score.Triangle(a) + a
	}
	return h.size + a - h.b
}

// addEntry adds c times the gradient of H_ij/√(L_ii L_jj), for two places in the block.
func (h *hessian) addEntry(gradient []float64, i, j int, c float64) {
	fi, fj := h.f.Row(i), h.f.Row(j)
	for a := range h.b {
		row := gradient[score.Triangle(a):][:a+1]
		dense.Axpy(c*fi[a], fj[:a+1], row)
		dense.Axpy(c*fj[a], fi[:a], row[:a])
	}
}

// logShare sets a zero vector to the gradient of log(L_ii / tr L).
func (h *hessian) logShare(gradient []float64, item int) {
	if a := h.k.Slot(item); a >= 0 {
		h.addEntry(gradient, a, a, 1)
	} else {
		place, _ := slices.BinarySearch(h.outside, item)
		gradient[h.size+place] = 1
	}
	for a, l := range h.lambda {
		gradient[h.onDiagonal(a)] -= l / h.trace
	}
	dense.MulTo(gradient, gradient, h.unit)
}

// squaredCorrelation sets a zero vector to the gradient of L_ij² / (L_ii L_jj).
func (h *hessian) squaredCorrelation(gradient []float64, pair [2]int) {
	i, j := h.k.Slot(pair[0]), h.k.Slot(pair[1])
	c := dense.Dot(h.f.Row(i), h.f.Row(j))
	h.addEntry(gradient, i, j, 2*c)
	h.addEntry(gradient, i, i, -c*c)
	h.addEntry(gradient, j, j, -c*c)
	dense.MulTo(gradient, gradient, h.unit)
}
