package param

import (
	"math"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
)

// With all but r eigenvalues held at their floor ε, L = U_r (Λ_r − ε) U_rᵀ + εI.
// Only r columns of U and of the Cayley map are needed, at a cost of about 3B²r + 15Br² in place of 11B³.
// Let P be the first r rows and columns of I − S, C the rows below them, and U₀ = [U₀_r, H]. Then
//
//	Z = (P + CᵀC)⁻¹    T = (U₀_r − HC) Z    U_r = 2T − U₀_r
//
// The held eigenvalues are tied, so H may be any basis of their space. One made of reflections is quick to apply.

// thinSpace is the memory of thin evaluations.
type thinSpace struct {
	held  dense.NullBasis // H
	trial *spectral.Tape  // for withoutFaded
	z, t  dense.Matrix
}

func (c *cayley) isThin() bool { return c.rank < len(c.block) }

// hold prepares a thin epoch, and sets the gradient at its centre.
func (c *cayley) hold() {
	n, r := len(c.block), c.rank
	if c.thin.t.Rows == 0 {
		c.thin.z, c.thin.t = dense.New(n, n), dense.New(n, n)
	}
	c.thin.held.Reset(c.engine, c.u0.View(0, 0, n, r))
	c.tape.U.CopyFrom(c.u0)
	c.thin.t.CopyFrom(c.u0)
	c.m.Zero()
	c.thin.z.SetIdentity()
	c.pullBackThin(c.gradient)
}

// move is the tape's Move, which skips any last columns that are at the floor.
func (c *cayley) move(t *spectral.Tape) kernel.Kernel {
	r := len(c.block)
	for c.mayHold && r > 0 && t.Lambda[c.block[r-1]] == c.floor {
		r--
	}
	if r == len(c.block) {
		return t.Move()
	}
	return t.MoveThin(r, c.floor)
}

func (c *cayley) evaluateThin(grad, x []float64) (float64, error) {
	inRange := c.place(x) && c.rotateThin()
	if !inRange {
		return math.Inf(1), nil
	}
	value, err := c.loss.Evaluate(c.tape.MoveThin(c.rank, c.floor), kernel.NewGradient(c.tape))
	if err == nil && finite(value) {
		c.pullBackThin(grad)
	}
	return value, err
}

// thinParts names the scratch space. The first r columns of c.m hold I − S.
func (c *cayley) thinParts() (z, below, t, u dense.Matrix) {
	n, r := len(c.block), c.rank
	return c.thin.z.View(0, 0, r, r), c.m.View(r, 0, n-r, r), c.thin.t.View(0, 0, n, r), c.tape.U.View(0, 0, n, r)
}

// rotateThin sets U_r, and reports whether that was possible.
func (c *cayley) rotateThin() bool {
	n, r := len(c.block), c.rank
	z, below, t, u := c.thinParts()
	z.CopyFrom(c.m.View(0, 0, r, r))
	c.engine.Mirror(z, -1)
	c.engine.Mul(z, 1, below, dense.T, below, dense.N, 1)
	invertible := c.engine.Invert(z)
	if !invertible {
		return false
	}
	u0 := c.u0.View(0, 0, n, r)
	u.CopyFrom(u0)
	c.thin.held.Subtract(c.engine, u, below)
	c.engine.Mul(t, 1, u, dense.N, z, dense.N, 0)
	for a := range n {
		copy(u.Row(a), t.Row(a))
		dense.Scale(2, u.Row(a))
		dense.Axpy(-1, u0.Row(a), u.Row(a))
	}
	return true
}

// rotateHeld follows rotateThin, and sets the other columns of U to H + 2TCᵀ.
func (c *cayley) rotateHeld() {
	n, r := len(c.block), c.rank
	_, below, t, _ := c.thinParts()
	held := c.tape.U.View(0, r, n, n-r)
	c.thin.held.Basis(c.engine, held)
	c.engine.Mul(held, 2, t, dense.N, below, dense.T, 1)
}

// pullBackThin is pullBack from r columns. With X = G U_r (Λ_r − ε) Zᵀ and W = TᵀX, the
// first r columns of M Ω Mᵀ are W − Wᵀ, and below that HᵀX + C(W + Wᵀ).
func (c *cayley) pullBackThin(grad []float64) {
	n, r := len(c.block), c.rank
	z, below, t, u := c.thinParts()
	gu, x := c.b.View(0, 0, n, r), c.a.View(0, 0, n, r)
	c.engine.Mirror(c.tape.G, 1)
	c.engine.Mul(gu, 1, c.tape.G, dense.N, u, dense.N, 0)

	diagonal, excess := c.diagonal[:r], c.spectrum[:r]
	clear(diagonal)
	for a := range excess {
		excess[a] = c.tape.Lambda[c.block[a]] - c.floor
	}
	for a := range n {
		dense.MulAdd(diagonal, gu.Row(a), u.Row(a))
		dense.MulTo(gu.Row(a), gu.Row(a), excess)
	}
	c.engine.Mul(x, 1, gu, dense.N, z, dense.T, 0)

	w, omega := c.m.View(0, 0, r, r), c.b.View(r, 0, n-r, r) // P is no longer needed
	c.engine.Mul(w, 1, t, dense.T, x, dense.N, 0)
	for a := range r {
		row, skew := w.Row(a), c.b.Row(a)
		for b, entry := range row[:a+1] {
			across := w.At(b, a)
			skew[b], row[b] = entry-across, entry+across
		}
	}
	c.engine.Mirror(w, 1)
	c.thin.held.Coordinates(c.engine, omega, x)
	c.engine.Mul(omega, 1, below, dense.N, w, dense.N, 1)
	c.collectGradient(grad, diagonal)
}
