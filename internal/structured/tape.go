package structured

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/subset"
)

// A Tape is a Kernel that a chart moves, together with the
// derivative that a loss leaves on it. With θ the log of the kernel's Diagonal,
//
//	d loss = DTheta · dθ + DStrength · dt
type Tape struct {
	// Diagonal and Strength are the point. Move takes up changes to them.
	Diagonal []float64
	Strength float64

	DTheta    []float64
	DStrength float64

	// Mu is the part of DTheta that came from normalisers, and Spread the variance
	// of the minors' own derivatives in t. They tell a chart how the loss curves.
	Mu     []float64
	Spread float64

	k          Kernel
	engine     *dense.Engine
	normaliser derivative
}

// NewTape returns a tape for kernels with the same overlaps as like, which is its first point.
func NewTape(like Kernel, work *core.Workspace) *Tape {
	diagonal := slices.Clone(like.Diagonal())
	strength, _ := like.Strength()
	k, n := like.With(diagonal, strength), len(diagonal)
	k.parameters().work = work
	return &Tape{
		Diagonal: diagonal, Strength: strength, DTheta: make([]float64, n), Mu: make([]float64, n),
		k: k, engine: work.Engine, normaliser: derivative{theta: make([]float64, n)},
	}
}

// Move clears the derivative, and returns the kernel for a loss to read.
func (t *Tape) Move() core.Kernel {
	t.k.parameters().t = t.Strength
	clear(t.DTheta)
	clear(t.Mu)
	t.DStrength, t.Spread = 0, 0
	return t.k
}

// Snapshot returns a lasting copy of the kernel at the point.
func (t *Tape) Snapshot() Kernel { return t.k.With(slices.Clone(t.Diagonal), t.Strength) }

// AddLogMinors implements kernel.Tape.
func (t *Tape) AddLogMinors(table *subset.Table, c float64) (sum float64) {
	core.MustMatch(t.k, table)
	var counts []float64
	if len(t.Diagonal) > 1 {
		counts = table.Frequencies()
	} else {
		counts = []float64{table.Members()}
	}
	for i, count := range counts {
		if count != 0 {
			sum += count * math.Log(t.Diagonal[i])
			t.DTheta[i] += c * count
		}
	}
	if t.Strength == 0 { // B_A has no trace, so the derivative is zero too
		return sum
	}
	var total, first, second float64
	spectra := t.k.spectra(t.engine, table.Rows)
	for r, w := range table.Weights() {
		if w == 0 {
			continue
		}
		value, slope := logDetAlong(spectra.at(r), t.Strength)
		if math.IsInf(value, -1) {
			return value
		}
		sum += w * value
		t.DStrength += c * w * slope
		w = math.Abs(w)
		total, first, second = total+w, first+w*slope, second+w*slope*slope
	}
	if total > 0 {
		t.Spread += math.Abs(c) * max(0, second-first*first/total)
	}
	return sum
}

// AddLogDetPlusI implements kernel.Tape.
func (t *Tape) AddLogDetPlusI(c float64) float64 {
	defer t.addNormaliser(c)
	return t.k.logDetPlusI(t.engine, &t.normaliser)
}

// AddLogElementary implements kernel.Tape.
func (t *Tape) AddLogElementary(weights []float64, c float64) float64 {
	defer t.addNormaliser(c)
	return t.k.logElementary(t.engine, weights, &t.normaliser)
}

func (t *Tape) addNormaliser(c float64) {
	dense.Axpy(c, t.normaliser.theta, t.DTheta)
	dense.Axpy(c, t.normaliser.theta, t.Mu)
	t.DStrength += c * t.normaliser.t
	clear(t.normaliser.theta)
	t.normaliser.t = 0
}

// AddEntry implements kernel.Tape.
func (t *Tape) AddEntry(i, j int, c float64) {
	p := t.k.parameters()
	if i == j {
		t.DTheta[p.slot(i)] += c * t.Diagonal[p.slot(i)]
		return
	}
	slope := c * p.scale(i, j) * t.k.Overlap(i, j)
	t.DStrength += slope
	t.DTheta[p.slot(i)] += slope * p.t / 2
	t.DTheta[p.slot(j)] += slope * p.t / 2
}
