package param

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/guard"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
)

// Without a prior, most eigenvalues of a large block vanish. While they would not grow, an
// epoch holds them at their floor ε, and then L = U_r (Λ_r − ε) U_rᵀ + εI for the r others.
// Only r columns of U and of the Cayley map are needed, at a cost of about 3B²r + 15Br² in place of 11B³.
// Let P be the first r rows and columns of I − S, C the rows below them, and U₀ = [U₀_r, H]. Then
//
//	Z = (P + CᵀC)⁻¹    T = (U₀_r − HC) Z    U_r = 2T − U₀_r
//
// The held eigenvalues are tied, so H may be any basis of their space. One made of reflections is quick to apply.

const (
	// A block below leastThinBlock takes microseconds as it is.
	leastThinBlock = 32
	// The thin products pay once at least 1/thinShare of the eigenvalues are held.
	thinShare = 4
	// Shrinking eigenvalues are tried at the floor once there are leastFaded: the trial costs an evaluation.
	leastFaded = 4
	// Up to 1/fewGrowing of a matrix's eigenvectors are quicker to find one by one.
	fewGrowing = 3
	// A loss that pulls on θ by more than mostPull has a prior, which lets none vanish.
	mostPull = 1e-9
)

// ThinCayley is Cayley for a loss that reads no eigenvectors: it may hold the vanished eigenvalues.
func ThinCayley(like *kernel.Spectral, work *core.Workspace) Chart {
	c := Cayley(like, work).(*cayley)
	c.mayHold = len(c.block) >= leastThinBlock
	return c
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

// fadedShares are the shares of any item's quality below which a shrinking eigenvalue is tried at the floor.
var fadedShares = []float64{1e-3, 1e-4}

// withoutFaded returns the centre without the small eigenvalues that are on their way to
// zero, if the loss is then no higher than value, and otherwise nil. G̃ must be at hand.
func (c *cayley) withoutFaded(value float64) *kernel.Spectral {
	if !c.mayHold || slices.Max(c.tape.Pull) > mostPull {
		return nil
	}
	shares := c.tape.LargestShares()
	for _, most := range fadedShares {
		lambda, count := slices.Clone(c.lambda0), 0
		for a, i := range c.block {
			if lambda[i] > c.floor && shares[a] < most && c.slope(a) > 0 {
				lambda[i] = c.floor
				count++
			}
		}
		if count < leastFaded {
			break
		}
		if c.trial == nil {
			c.trial = spectral.NewTape(c.tape.Snapshot(), c.work)
		}
		copy(c.trial.Lambda, lambda)
		c.trial.U.CopyFrom(c.u0)
		if lower, err := guard.Value(c.work, c.loss, c.move(c.trial)); err == nil && lower <= value {
			return c.trial.Snapshot()
		}
	}
	return nil
}

// slope returns the derivative of the loss in the block's θ_a, from the diagonal of G̃.
func (c *cayley) slope(a int) float64 { return c.spectrum[a]*c.b.At(a, a) + c.tape.DTheta[c.block[a]] }

// turnVanished is turn for the tie at the floor, if only a few of its directions would grow. It
// puts those first and returns r. The rest, which are held, need no turn and no basis of their own.
func (c *cayley) turnVanished(tie run) (r int, ok bool) {
	n, size := len(c.block), tie.end-tie.start
	if !c.mayHold || c.spectrum[tie.start] != c.floor || thinShare*size < n || tie.start == 0 {
		return 0, false
	}
	level := -c.tape.DTheta[c.block[tie.start]] / c.floor // of G̃, at which the slope is zero
	most := min(size/fewGrowing, size-(n+thinShare-1)/thinShare)
	growing, ok := c.eigen.Below(c.b.View(tie.start, tie.start, size, size), level, most)
	if !ok {
		return 0, false
	}
	turned := c.a.View(0, 0, n, growing.Rows)
	c.engine.Mul(turned, 1, c.u0.View(0, tie.start, n, size), dense.N, growing, dense.T, 0)
	c.u0.View(0, tie.start, n, growing.Rows).CopyFrom(turned)
	return tie.start + growing.Rows, true
}

// turnTies turns all the ties, and returns r.
func (c *cayley) turnTies(ties []run) int {
	if len(ties) > 0 {
		if r, ok := c.turnVanished(ties[len(ties)-1]); ok {
			c.turn(ties[:len(ties)-1])
			return r
		}
	}
	c.turn(ties)
	return c.moving()
}

// moving returns r, the number of eigenvalues that are not held. The turn has put first
// those of the floor that would grow.
func (c *cayley) moving() int {
	n := len(c.block)
	r := n
	for r > 1 && c.spectrum[r-1] == c.floor && c.slope(r-1) >= 0 {
		r--
	}
	if !c.mayHold || thinShare*(n-r) < n {
		return n
	}
	return r
}

func (c *cayley) isThin() bool { return c.rank < len(c.block) }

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

// thinSpace is the memory of thin evaluations.
type thinSpace struct {
	held          dense.NullBasis // H
	trial         *spectral.Tape  // for withoutFaded
	inverse, half dense.Matrix    // Z and T
}

// hold prepares a thin epoch, and sets the gradient at its centre.
func (c *cayley) hold() {
	n, r := len(c.block), c.rank
	if c.half.Rows == 0 {
		c.inverse, c.half = dense.New(n, n), dense.New(n, n)
	}
	c.held.Reset(c.engine, c.u0.View(0, 0, n, r))
	c.tape.U.CopyFrom(c.u0)
	c.half.CopyFrom(c.u0)
	c.m.Zero()
	c.inverse.SetIdentity()
	c.pullBackThin(c.gradient)
}

// thinParts names the scratch space. The first r columns of c.m hold I − S.
func (c *cayley) thinParts() (z, below, t, u dense.Matrix) {
	n, r := len(c.block), c.rank
	return c.inverse.View(0, 0, r, r), c.m.View(r, 0, n-r, r), c.half.View(0, 0, n, r), c.tape.U.View(0, 0, n, r)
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
	c.held.Subtract(c.engine, u, below)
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
	c.held.Basis(c.engine, held)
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
	c.held.Coordinates(c.engine, omega, x)
	c.engine.Mul(omega, 1, below, dense.N, w, dense.N, 1)
	c.collectGradient(grad, diagonal)
}
