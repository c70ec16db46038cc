package dense

import (
	"cmp"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/parallel"
)

// strip is the width of the parts of a basis that are transformed on their own,
// each within one core's cache.
const strip = 32

// Eigen returns the eigenvalues of a symmetric matrix in descending order, and
// its eigenvectors as columns. It reads only the lower triangle of a. If that
// is not finite, the eigenvalues are NaN.
func (e *Engine) Eigen(a Matrix) (values []float64, vectors Matrix) {
	return new(Eigensolver).Solve(e, a)
}

// Eigenvalues returns the eigenvalues of Eigen, in less time.
func (e *Engine) Eigenvalues(a Matrix) []float64 { return new(Eigensolver).Values(a) }

// An Eigensolver is memory for spectra, so that repeated ones allocate nothing.
// Each result lasts until the next call. The zero value is ready for use.
type Eigensolver struct {
	tridiagonal
	basis   basis
	sorter  sorter
	vectors []float64
}

// Solve is Engine.Eigen.
func (s *Eigensolver) Solve(e *Engine, a Matrix) (values []float64, vectors Matrix) {
	n, z := a.Rows, &s.basis
	s.reduce(a)
	z.reset(e.poolIf(n > 2*strip), s.reflectors)
	values = s.diagonalise(z)
	z.flush()

	order := s.sorter.descending(values)
	vectors = Carve(&s.vectors, n, n)
	for i := range z.strips.Rows {
		part, sorted := z.strips.Row(i), grow(&e.blocks, n*strip)
		for to, from := range order {
			copy(sorted[to*strip:][:strip], part[from*strip:])
		}
		transposeBlock(vectors.Data[i*strip*vectors.Stride:], sorted, vectors.Stride, strip, n, min(strip, n-i*strip), 1)
	}
	return values, vectors
}

// Values is Engine.Eigenvalues.
func (s *Eigensolver) Values(a Matrix) []float64 {
	s.reduce(a)
	values := s.diagonalise(nil)
	slices.Sort(values)
	slices.Reverse(values)
	return values
}

// A sorter is the memory of a sort.
type sorter struct {
	old   []float64
	order []int
}

// descending sorts values, and returns the place that each came from.
func (s *sorter) descending(values []float64) []int {
	s.old, s.order = append(s.old[:0], values...), Resized(s.order, len(values))
	for i := range s.order {
		s.order[i] = i
	}
	slices.SortStableFunc(s.order, func(i, j int) int { return cmp.Compare(s.old[j], s.old[i]) })
	for to, from := range s.order {
		values[to] = s.old[from]
	}
	return s.order
}

// A tridiagonal matrix is Qᵀ A Q / 2^exponent, with Q = H_{n−1} ⋯ H_1.
type tridiagonal struct {
	diagonal, beside []float64 // beside[i] joins i and i+1
	exponent         int
	reflectors       Matrix // H_i = I − v vᵀ, for the v before the diagonal in row i

	entries, work, turns []float64 // buffers
}

// reduce makes one pass over the matrix for each row, from the last up.
// The pass finishes one reflection, A −= v wᵀ + w vᵀ, and forms the product
// p = A u that the next one needs.
func (t *tridiagonal) reduce(source Matrix) {
	n := source.Rows
	a, work := Carve(&t.entries, n, n), Carve(&t.work, 3, n)
	t.exponent, t.reflectors = normalise(a, source), a
	t.diagonal, t.beside = Resized(t.diagonal, n), Resized(t.beside, n)
	clear(t.beside)
	work.Zero()
	v, w, p := work.Row(0), work.Row(1), work.Row(2)
	for i := n - 1; i >= 0; i-- {
		row := a.Row(i)[:i+1]
		axpy(w[:i+1], row, -v[i])
		axpy(v[:i+1], row, -w[i])
		t.diagonal[i] = row[i]
		if i == 0 {
			break
		}
		u := row[:i]
		t.beside[i-1] = householder(u)
		clear(p)
		for j, uj := range u {
			r := a.Row(j)
			r[j] -= 2 * v[j] * w[j]
			p[j] = reduceRow(r[:j], v, w, u, p, v[j], w[j], uj) + r[j]*uj
		}
		axpy(u, p, -dot(u, p)/2)
		v, w, p = u, p, w
	}
}

// normalise sets scaled to a's lower triangle over the power of two that brings its largest entry near 1.
func normalise(scaled, a Matrix) (exponent int) {
	a.mustBe(a.Rows, a.Rows)
	largest := 0.0
	for i := range a.Rows {
		for _, x := range a.Row(i)[:i+1] {
			largest = max(largest, math.Abs(x))
		}
	}
	_, exponent = math.Frexp(largest)
	exponent = max(exponent, -1000)
	f := math.Ldexp(1, -exponent)
	if !(largest <= math.MaxFloat64) {
		f = math.NaN()
	}
	scaled.Zero()
	for i := range a.Rows {
		axpy(a.Row(i)[:i+1], scaled.Row(i), f)
	}
	return exponent
}

// householder overwrites x with a v for which (I − v vᵀ) x is zero but for its
// last entry, and returns that entry.
func householder(x []float64) float64 {
	end := len(x) - 1
	last, rest := x[end], dot(x[:end], x[:end])
	if rest < 0x1p-900 {
		clear(x)
		return last
	}
	norm := math.Copysign(math.Sqrt(rest+last*last), last)
	x[end] += norm
	scale(x, 1/math.Sqrt(norm*x[end]))
	return -norm
}

// subtractAlong multiplies the first len(v) entries of x by I − v vᵀ.
func subtractAlong(x, v []float64) { axpy(v, x, -dot(v, x)) }

// diagonalise returns the eigenvalues, by the QL method with Wilkinson's shift.
// It applies the rotations to z, unless that is nil.
func (t *tridiagonal) diagonalise(z *basis) []float64 {
	d, e := t.diagonal, t.beside
	t.turns = Resized(t.turns, 2*len(d))
	for top := 0; top < len(d); {
		end := top
		for end < len(d)-1 && math.Abs(e[end]) > eps/4*(math.Abs(d[end])+math.Abs(d[end+1])+1.0/16) {
			end++
		}
		if end == top { // NaN ends here too
			d[top] = math.Ldexp(d[top], t.exponent)
			top++
			continue
		}
		turns := chase(d[top:end+1], e[top:end+1], t.turns[:0])
		if z != nil {
			z.rotate(top, turns)
		}
	}
	return d
}

// chase makes one implicit QL step on an unreduced block, and appends the
// cosine and sine of each rotation to turns, from the last pair of rows up.
func chase(d, e, turns []float64) []float64 {
	end := len(d) - 1
	g := (d[1] - d[0]) / (2 * e[0])
	g = d[end] - d[0] + e[0]/(g+math.Copysign(math.Sqrt(g*g+1), g))
	c, s, p := 1.0, 1.0, 0.0
	for i := end - 1; i >= 0; i-- {
		f, b := s*e[i], c*e[i]
		r := math.Sqrt(f*f + g*g)
		if r < 0x1p-450 { // the squares lost digits
			r = math.Hypot(f, g)
		}
		if c, s = 1, 0; r > 0 {
			c, s = g/r, f/r
		}
		e[i+1] = r
		g = d[i+1] - p
		r = (d[i]-g)*s + 2*c*b
		p = s * r
		d[i+1] = g + p
		g = c*r - b
		turns = append(turns, c, s)
	}
	d[0] -= p
	e[0], e[end] = g, 0
	return turns
}

// A basis is a matrix whose rows become the eigenvectors. Rotations are saved
// up, so that a strip takes many of them while it is in the cache.
type basis struct {
	pool   *parallel.Pool
	strips Matrix // each row is one strip, of n rows
	turns  []float64
	steps  []step

	reflectors Matrix
	buffer     []float64
}

// A step is the rotations turns[from:to], on the rows from top on.
type step struct{ top, from, to int }

// reset makes the basis Qᵀ.
func (z *basis) reset(pool *parallel.Pool, reflectors Matrix) {
	const sweeps = 32 // of rotations to save up
	n := reflectors.Rows
	z.pool, z.reflectors, z.strips = pool, reflectors, Carve(&z.buffer, ceilDiv(n, strip), n*strip)
	z.turns = slices.Grow(z.turns[:0], 2*sweeps*n)
	pool.Run(z.strips.Rows, (*reflection)(z))
}

// A reflection fills one strip of Qᵀ in each piece.
type reflection basis

func (z *reflection) Do(s, _ int) {
	n, part := z.reflectors.Rows, z.strips.Row(s)
	clear(part)
	for j := range min(strip, n-s*strip) {
		part[(s*strip+j)*strip+j] = 1
	}
	for i := n - 1; i > 1; i-- {
		reflectStrip(part, z.reflectors.Row(i)[:i])
	}
}

func (z *basis) rotate(top int, turns []float64) {
	if len(z.turns)+len(turns) > cap(z.turns) {
		z.flush()
	}
	z.steps = append(z.steps, step{top, len(z.turns), len(z.turns) + len(turns)})
	z.turns = append(z.turns, turns...)
}

func (z *basis) flush() {
	z.pool.Run(z.strips.Rows, z)
	z.turns, z.steps = z.turns[:0], z.steps[:0]
}

func (z *basis) Do(s, _ int) {
	for _, step := range z.steps {
		rotateStrip(z.strips.Row(s)[step.top*strip:], z.turns[step.from:step.to])
	}
}
