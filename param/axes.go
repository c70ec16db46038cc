package param

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/kernel"
)

const (
	// tiny keeps a sum of chances from being zero.
	tiny = 1e-100
	// The curvature in θ is μ(1 − μ). This stands in for 1 − μ where an eigenvalue is nearly always chosen.
	leastVariance = 0.1
	// Damping is a share of the mean μ, in proportion to the gradient's length and between
	// these bounds. They took the fewest evaluations on baskets, and affect only the speed.
	leastDamping, mostDamping, dampingPerSlope = 1e-6, 0.15, 10
	// Past crowdedBlock items the upper bound grows with their square, as the squared gaps between eigenvalues fall.
	crowdedBlock = 300
)

// A Curved loss reads a matrix by its entries, and can say how it curves.
type Curved interface {
	// Curvature returns the sum over θ of the second derivatives, roughly, at the last evaluation.
	Curvature() float64
}

// inclusions returns μ, the chance that each eigenvalue is chosen, as the loss's
// normalisers gave it. The curvature of a likelihood follows from μ. A loss with
// no normaliser gets the μ of the kernel at a mean eigenvalue of one, in the units of ‖L‖².
func (c *cayley) inclusions() []float64 {
	mu := make([]float64, len(c.lambda0))
	for i, m := range c.tape.Mu {
		mu[i] = math.Abs(m)
	}
	if floats.Sum(mu) == 0 {
		mean := floats.Sum(c.lambda0) / float64(len(mu))
		for i, l := range c.lambda0 {
			mu[i] = l / (l + mean) * max(1, mean*mean)
		}
		if curved, ok := c.loss.(Curved); ok {
			floats.Scale(max(curved.Curvature(), tiny)/floats.Sum(mu), mu)
		}
	}
	return mu
}

// priorCurvature returns Σ_i pull · U_ia²/L_ii for each eigenvector a. A prior curves
// most along the rotations that move the qualities of rare items.
func (c *cayley) priorCurvature(k kernel.Kernel) []float64 {
	prior, squares := make([]float64, len(c.block)), make([]float64, len(c.block))
	for a, i := range c.block {
		if pull := c.tape.Pull[i]; pull > 0 {
			dense.MulTo(squares, c.u0.Row(a), c.u0.Row(a))
			dense.Axpy(pull/k.At(int(i), int(i)), squares, prior)
		}
	}
	return prior
}

// spectrumAxes maps the first part of the vector to steps t in log-qualities.
// Each is scaled by h^(−1/2), where h is the curvature to expect.
type spectrumAxes struct {
	dim    int
	free   []int     // those that are not zero, and so can move
	unit   []float64 // h^(−1/2)
	mirror []float64 // the Householder vector that turns the scale gauge into the first axis, or nil
	z      []float64
}

func (s *spectrumAxes) build(mu, pull, lambda []float64, dropScale bool) {
	s.free, s.unit, s.mirror = s.free[:0], s.unit[:0], nil
	most := max(1, floats.Max(mu))
	for i, l := range lambda {
		if h := mu[i]*max(1-mu[i]/most, leastVariance) + pull[i]; l > 0 && h > 0 {
			s.free, s.unit = append(s.free, i), append(s.unit, 1/math.Sqrt(h))
		}
	}
	s.dim, s.z = len(s.free), resized(s.z, len(s.free))
	if dropScale && s.dim > 0 {
		// The gauge θ + c·1 points along √h in the scaled coordinates.
		s.mirror = make([]float64, s.dim)
		for a, unit := range s.unit {
			s.mirror[a] = 1 / unit
		}
		s.mirror[0] += floats.Norm(s.mirror, 2)
		floats.Scale(math.Sqrt2/floats.Norm(s.mirror, 2), s.mirror)
		s.dim--
	}
}

func (s *spectrumAxes) reflect() {
	if s.mirror != nil {
		dense.Axpy(-dense.Dot(s.mirror, s.z), s.mirror, s.z)
	}
}

// spread sets the steps t from the coordinates x.
func (s *spectrumAxes) spread(t, x []float64) {
	dropped := len(s.z) - s.dim
	clear(s.z[:dropped])
	copy(s.z[dropped:], x)
	s.reflect()
	for a, i := range s.free {
		t[i] = s.z[a] * s.unit[a]
	}
}

// moveDiagonal sets a diagonal from that of the centre and the coordinates x, and reports whether it is in range.
func (s *spectrumAxes) moveDiagonal(diagonal, centre, x []float64) bool {
	clear(diagonal)
	s.spread(diagonal, x)
	for i, step := range diagonal {
		diagonal[i] = centre[i] * math.Exp(step)
		if !(diagonal[i] < maxLambda) || step < 0 && diagonal[i] < 1/maxLambda {
			return false
		}
	}
	return true
}

// collect is the transpose of spread.
func (s *spectrumAxes) collect(grad, dt []float64) {
	for a, i := range s.free {
		s.z[a] = dt[i] * s.unit[a]
	}
	s.reflect()
	copy(grad, s.z[len(s.z)-s.dim:])
}

// rotationAxes maps the rest of the vector to the angles x_ab, for b < a. The
// eigenvalues are sorted, so those tied with a come just before it, and dropping
// them only shortens the row.
type rotationAxes struct {
	dim    int
	starts []int     // row a has the coordinates starts[a] to starts[a+1]
	unit   []float64 // h^(−1/2)/2, the entry of S for a unit step
}

func (r *rotationAxes) build(lambda, mu, prior []float64, g dense.Matrix, ties []run) {
	r.starts, r.dim = append(r.starts[:0], 0), 0
	for _, tie := range ties {
		for range tie.end - tie.start {
			r.dim += tie.start
			r.starts = append(r.starts, r.dim)
		}
	}
	r.unit = resized(r.unit, r.dim)
	floor := damping(lambda, mu, g)
	for a, la := range lambda {
		unit := r.unit[r.starts[a]:r.starts[a+1]]
		for b := range unit {
			gap := lambda[b] - la
			h := floor + 4*gap*(math.Abs(mu[a]-mu[b])/(la+lambda[b])+math.Abs(prior[a]-prior[b]))
			unit[b] = 0.5 / math.Sqrt(h)
		}
	}
}

// damping returns the least curvature to assume for an angle. Between close
// eigenvalues a loss is nearly flat in it, and a full step would leave the range
// where the chart is nearly linear. Near the optimum steps are small anyway, and
// damping only slows them, so it fades with the gradient G̃.
func damping(lambda, mu []float64, g dense.Matrix) float64 {
	var steepness float64
	for a, la := range lambda {
		for b, entry := range g.Row(a)[:a] {
			entry *= la + lambda[b]
			steepness += entry * entry / (mu[a] + mu[b] + tiny)
		}
	}
	total := floats.Sum(mu) + tiny
	crowding := max(1, float64(len(mu))/crowdedBlock)
	most := mostDamping * crowding * crowding
	return total / float64(len(mu)) * max(leastDamping, min(most, dampingPerSlope*math.Sqrt(steepness/total)))
}

// spread sets the lower triangle of m to that of I − S.
func (r *rotationAxes) spread(m dense.Matrix, x []float64) {
	for a := range m.Rows {
		from, to, row := r.starts[a], r.starts[a+1], m.Row(a)
		dense.MulTo(row[:to-from], x[from:to], r.unit[from:to])
		clear(row[to-from : a])
		row[a] = 1
	}
}

// collect sets grad from the lower triangle of M Ω Mᵀ.
func (r *rotationAxes) collect(grad []float64, omega dense.Matrix) {
	for a := range omega.Rows {
		from, to := r.starts[a], r.starts[a+1]
		dense.MulTo(grad[from:to], omega.Row(a)[:to-from], r.unit[from:to])
		dense.Scale(-4, grad[from:to]) // spread wrote −S, and the unit is halved
	}
}
