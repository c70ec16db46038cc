package param

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
)

// cayley is the chart of a spectral kernel. Around the centre (λ₀, U₀),
//
//	M = (I − S)⁻¹    U = U₀ (2M − I)    S_ab = −S_ba = x_ab/2
//
// and each eigenvalue moves by a coordinate t, with dθ = dt at the centre:
//
//	λ = λ₀ exp t outside the block    λ = λ₀ (1 + t/2)² in it
//
// The second is linear in √λ, so a maximum on the boundary, which θ would put
// infinitely far away, is an ordinary point. The vector holds t, then x.
type cayley struct {
	work   *core.Workspace
	engine *dense.Engine
	tape   *spectral.Tape
	block  []int32
	inside []bool // by item
	loss   kernel.Loss

	lambda0 []float64
	u0      dense.Matrix
	floor   float64 // the least eigenvalue at the centre
	rank    int     // how many eigenvalues move; the rest are held at the floor
	mayHold bool
	spectrumAxes
	rotationAxes

	t, dt    []float64 // by item
	spectrum []float64 // the block's λ
	diagonal []float64 // of G̃
	m        dense.Matrix
	a, b     dense.Matrix // scratch
	eigen    dense.Eigensolver
	thin     thinSpace
	gradient []float64
}

// Cayley returns the chart for kernels with the same items and block as like.
func Cayley(like *kernel.Spectral, work *core.Workspace) Chart {
	n, b := like.Len(), len(like.Block())
	c := &cayley{
		work: work, engine: work.Engine, tape: spectral.NewTape(like, work), block: like.Block(), inside: make([]bool, n),
		lambda0: make([]float64, n), t: make([]float64, n), dt: make([]float64, n), spectrum: make([]float64, b), diagonal: make([]float64, b),
		u0: dense.New(b, b), m: dense.New(b, b), a: dense.New(b, b), b: dense.New(b, b),
	}
	for _, i := range c.block {
		c.inside[i] = true
	}
	return c
}

func (c *cayley) Centre(centre kernel.Kernel, loss kernel.Loss) (Point, error) {
	k := centre.(*kernel.Spectral)
	c.loss = loss
	value, err := c.evaluateCentre(k)
	if err != nil || !finite(value) {
		return Point{Loss: value}, err
	}
	if simpler := c.withoutFaded(value); simpler != nil {
		return c.Centre(simpler, loss)
	}
	ties := tiedRuns(c.spectrum)
	c.rank = c.turnTies(ties)
	free, mu := slices.Clone(c.lambda0), c.inclusions()
	for _, i := range c.block[c.rank:] {
		free[i] = 0
	}
	c.spectrumAxes.build(mu, c.tape.Pull, free, kernel.GaugesOf(loss).Has(kernel.Scale))
	c.rotationAxes.build(c.spectrum, gather(mu, c.block), c.priorCurvature(k), c.b, ties)

	c.gradient = resized(c.gradient, c.spectrumAxes.dim+c.rotationAxes.dim)
	if c.isThin() {
		c.hold()
	} else {
		c.pullBack(c.gradient, false)
	}
	return Point{value, c.gradient}, nil
}

// evaluateCentre takes k as the centre, and returns its loss. If that is finite, it leaves G̃ at hand.
func (c *cayley) evaluateCentre(k *kernel.Spectral) (float64, error) {
	c.setCentre(k, kernel.GaugesOf(c.loss).Has(kernel.Sign))
	copy(c.tape.Lambda, c.lambda0)
	c.tape.U.CopyFrom(c.u0)
	clear(c.t)
	value, err := c.loss.Evaluate(c.move(c.tape), kernel.NewGradient(c.tape))
	if err == nil && finite(value) {
		c.toEigenbasis()
	}
	return value, err
}

func (c *cayley) Evaluate(grad, x []float64) (float64, error) {
	if c.isThin() {
		return c.evaluateThin(grad, x)
	}
	inRange := c.place(x) && c.rotate()
	if !inRange {
		return math.Inf(1), nil
	}
	value, err := c.loss.Evaluate(c.tape.Move(), kernel.NewGradient(c.tape))
	if err == nil && finite(value) {
		c.toEigenbasis()
		c.pullBack(grad, true)
	}
	return value, err
}

func (c *cayley) Kernel(x []float64) kernel.Kernel {
	c.place(x)
	if c.isThin() {
		c.rotateThin()
		c.rotateHeld()
	} else {
		c.rotate()
	}
	c.move(c.tape)
	return c.tape.Snapshot()
}

// place puts the eigenvalues of the point x on the tape, and the lower triangle of
// I − S in c.m. It reports whether the numbers are in range.
func (c *cayley) place(x []float64) bool {
	c.spectrumAxes.spread(c.t, x[:c.spectrumAxes.dim])
	for i, t := range c.t {
		l := c.lambda0[i]
		if c.inside[i] {
			l *= (1 + t/2) * (1 + t/2)
		} else {
			l *= math.Exp(t)
		}
		if !(l < maxLambda) || l > 0 && l < 1/maxLambda {
			return false
		}
		c.tape.Lambda[i] = l
	}
	c.rotationAxes.spread(c.m, x[c.spectrumAxes.dim:])
	return true
}

// rotate sets M and U, and reports whether that was possible.
func (c *cayley) rotate() bool {
	c.engine.Mirror(c.m, -1)
	invertible := c.engine.Invert(c.m)
	if !invertible {
		return false
	}
	c.tape.U.CopyFrom(c.u0)
	c.engine.Mul(c.tape.U, 2, c.u0, dense.N, c.m, dense.N, -1)
	return true
}

// maxLambda keeps products of a few eigenvalues within the range of a float64.
const maxLambda = 1e100

// toEigenbasis sets the lower triangle of c.b to G̃ = Uᵀ G U.
func (c *cayley) toEigenbasis() {
	g, u := c.tape.G, c.tape.U
	for a, i := range c.block {
		c.spectrum[a] = c.tape.Lambda[i]
	}
	c.engine.Mirror(g, 1)
	c.engine.Mul(c.a, 1, g, dense.N, u, dense.N, 0)
	c.engine.MulLower(c.b, 1, u, dense.T, c.a, dense.N, 0)
}

// pullBack turns G̃ into the gradient:
//
//	∂/∂θ_a = λ_a G̃_aa + DTheta_a    Ω_ab = G̃_ab (λ_b − λ_a)    ∂/∂x_ab = 2 (M Ω Mᵀ)_ab
//
// M is the identity unless the point has moved from the centre.
func (c *cayley) pullBack(grad []float64, moved bool) {
	omega := c.b
	for a, la := range c.spectrum {
		row := omega.Row(a)[:a+1]
		c.diagonal[a] = row[a]
		for b, lb := range c.spectrum[:len(row)] {
			row[b] *= lb - la
		}
	}
	if moved {
		c.engine.Mirror(omega, -1)
		c.engine.Mul(c.a, 1, c.m, dense.N, omega, dense.N, 0)
		c.engine.MulLower(omega, 1, c.a, dense.N, c.m, dense.T, 0)
	}
	c.collectGradient(grad, c.diagonal)
}

// collectGradient sets the gradient from the diagonal of G̃, and from M Ω Mᵀ in c.b.
func (c *cayley) collectGradient(grad, diagonal []float64) {
	copy(c.dt, c.tape.DTheta)
	for a, g := range diagonal {
		i := c.block[a]
		if l := c.tape.Lambda[i]; l > 0 {
			c.dt[i] = (c.dt[i] + l*g) / (1 + c.t[i]/2)
		}
	}
	c.spectrumAxes.collect(grad[:c.spectrumAxes.dim], c.dt)
	c.rotationAxes.collect(grad[c.spectrumAxes.dim:], c.b)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func resized(x []float64, n int) []float64 {
	if cap(x) < n {
		return make([]float64, n)
	}
	return x[:n]
}

func gather(x []float64, indices []int32) []float64 {
	y := make([]float64, len(indices))
	for a, i := range indices {
		y[a] = x[i]
	}
	return y
}
