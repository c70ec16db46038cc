package param

import (
	"cmp"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/kernel"
)

const (
	// tieGap is the relative gap below which two eigenvalues count as tied.
	tieGap = 1e-10
	// vanished is the share of the least L_ii below which an eigenvalue is as good as zero.
	vanished = 1e-10
	// The floor moves with the least L_ii, by less than floorDrift in an epoch.
	floorDrift = 2
	// maxDrift is how far U may stray from orthogonal before it is mended.
	maxDrift = 1e-14

	// No finite scale gives a mean size within fullSlack of the rank. Otherwise one is
	// found to sizeAccuracy, in far fewer than maxScaleSteps.
	fullSlack, sizeAccuracy, maxScaleSteps = 1e-12, 1e-14, 1000
)

// setCentre takes k as the centre, with its eigenvalues in decreasing order, its
// eigenvectors orthogonal and, if asked, its signs fixed.
func (c *cayley) setCentre(k *kernel.Spectral, fixSigns bool) {
	lambda := gather(k.Lambda(), c.block)
	order := make([]int, len(lambda))
	for a := range order {
		order[a] = a
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(lambda[b], lambda[a]) })

	// Eigenvalues that have all but vanished are raised to one floor. There they
	// are tied, so the turn finds the direction in which one should grow again.
	c.floor = math.Inf(1)
	for _, i := range c.block {
		c.floor = min(c.floor, vanished*k.At(int(i), int(i)))
	}
	copy(c.lambda0, k.Lambda())
	for a, i := range c.block {
		c.lambda0[i] = lambda[order[a]]
		if c.lambda0[i] < floorDrift*c.floor {
			c.lambda0[i] = c.floor
		}
		from, to := k.Vectors().Row(a), c.u0.Row(a)
		for b, source := range order {
			to[b] = from[source]
		}
	}
	if fixSigns {
		for a, sign := range forestSigns(k.Entries()) {
			dense.Scale(sign, c.u0.Row(a))
		}
	}
	c.orthogonalise()
}

// orthogonalise makes one Newton step U ← U (3I − UᵀU)/2, if a probe shows the need.
func (c *cayley) orthogonalise() {
	n := len(c.block)
	probe, image, back := make([]float64, n), make([]float64, n), make([]float64, n)
	for a := range probe {
		probe[a] = math.Sin(float64(a + 1))
	}
	c.engine.MulVec(image, c.u0, dense.N, probe)
	c.engine.MulVec(back, c.u0, dense.T, image)
	dense.Axpy(-1, probe, back)
	if dense.Dot(back, back) <= maxDrift*maxDrift*float64(n) {
		return
	}
	c.engine.MulLower(c.a, 1, c.u0, dense.T, c.u0, dense.N, 0)
	c.engine.Mirror(c.a, 1)
	c.b.CopyFrom(c.u0)
	c.engine.Mul(c.u0, -0.5, c.b, dense.N, c.a, dense.N, 1.5)
}

// A run is a range of eigenvalues that are tied.
type run struct{ start, end int }

// tiedRuns splits decreasing eigenvalues into runs, most of them of one.
func tiedRuns(lambda []float64) []run {
	var runs []run
	for a := 0; a < len(lambda); {
		start := a
		for a < len(lambda) && lambda[a] >= lambda[start]*(1-tieGap) {
			a++
		}
		runs = append(runs, run{start, a})
	}
	return runs
}

// turn spends the rotation gauge: it turns the eigenvectors of each tie so that
// their block of G̃ is diagonal. The angles within a tie can then be dropped, for
// all the descent that the block offers is along its θ. The lower triangle of G̃ turns with them.
func (c *cayley) turn(ties []run) {
	n := len(c.block)
	for _, tie := range ties {
		size := tie.end - tie.start
		if size == 1 {
			continue
		}
		g := c.b.View(tie.start, tie.start, size, size)
		values, q := c.eigen.Solve(c.engine, g)
		for a := range size { // those that would grow come first
			slices.Reverse(q.Row(a))
			clear(g.Row(a))
			g.Set(a, a, values[size-1-a])
		}
		c.turnColumns(c.u0.View(0, tie.start, n, size), q)
		c.turnColumns(c.b.View(tie.end, tie.start, n-tie.end, size), q)
		before, turned := c.b.View(tie.start, 0, size, tie.start), c.a.View(0, 0, size, tie.start)
		c.engine.Mul(turned, 1, q, dense.T, before, dense.N, 0)
		before.CopyFrom(turned)
	}
}

// turnColumns sets m to m q.
func (c *cayley) turnColumns(m, q dense.Matrix) {
	turned := c.a.View(0, 0, m.Rows, m.Cols)
	c.engine.Mul(turned, 1, m, dense.N, q, dense.N, 0)
	m.CopyFrom(turned)
}

// FixSigns returns the copy DLD of a kernel whose entries are positive on a
// maximum spanning forest of |corr(L)|. All copies give the same one.
func FixSigns(k *kernel.Spectral) *kernel.Spectral {
	return k.Flipped(forestSigns(k.Entries()))
}

// forestSigns finds the diagonal of that D by Prim's algorithm.
func forestSigns(l dense.Matrix) []float64 {
	signs, link, unit := make([]float64, l.Rows), make([]float64, l.Rows), make([]float64, l.Rows)
	waiting := make([]int, l.Rows)
	for a := range waiting {
		waiting[a], unit[a] = a, 1/math.Sqrt(l.At(a, a))
	}
	// link[b] is b's strongest correlation with the forest, in the forest's new signs.
	for next := 0; len(waiting) > 0; {
		a := waiting[next]
		waiting = slices.Delete(waiting, next, next+1)
		signs[a], next = 1, 0
		if link[a] < 0 {
			signs[a] = -1
		}
		row, scale, strongest := l.Row(a), signs[a]*unit[a], 0.0
		for place, b := range waiting {
			if corr := row[b] * scale * unit[b]; math.Abs(corr) > math.Abs(link[b]) {
				link[b] = corr
			}
			if math.Abs(link[b]) > strongest {
				next, strongest = place, math.Abs(link[b])
			}
		}
	}
	return signs
}

// FixScale returns the multiple of a kernel under which the full DPP has the
// given mean size or, where none has, the one whose diagonal averages 1.
func FixScale(k *kernel.Spectral, meanSize float64) kernel.Kernel {
	var trace float64
	for i := range k.Len() {
		trace += k.At(i, i)
	}
	if meanSize <= 0 || meanSize >= float64(k.Rank())*(1-fullSlack) {
		if trace == 0 {
			return k
		}
		return k.Scaled(float64(k.Len()) / trace)
	}
	// The mean size Σ cλ/(1 + cλ) is concave in c, so Newton's steps rise to the root.
	c := meanSize / trace
	for range maxScaleSteps {
		var size, slope float64
		for _, l := range k.Lambda() {
			size += c * l / (1 + c*l)
			slope += l / ((1 + c*l) * (1 + c*l))
		}
		if meanSize-size <= sizeAccuracy*meanSize {
			break
		}
		c += (meanSize - size) / slope
	}
	return k.Scaled(c)
}
