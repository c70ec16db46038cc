package param

import (
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/guard"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
)

// Without a prior, most eigenvalues of a large block vanish. While they would not grow, an
// epoch holds them at their floor. This file finds them, and thin.go evaluates without them.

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
		if c.thin.trial == nil {
			c.thin.trial = spectral.NewTape(c.tape.Snapshot(), c.work)
		}
		copy(c.thin.trial.Lambda, lambda)
		c.thin.trial.U.CopyFrom(c.u0)
		if lower, err := guard.Value(c.work, c.loss, c.move(c.thin.trial)); err == nil && lower <= value {
			return c.thin.trial.Snapshot()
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
		r, turned := c.turnVanished(ties[len(ties)-1])
		if turned {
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
