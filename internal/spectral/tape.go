package spectral

import (
	"math"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/subset"
)

// A Tape is a Kernel that a chart moves, together with the
// derivative that a loss leaves on it:
//
//	d loss = tr(G dL) + DTheta · dθ
type Tape struct {
	// Lambda and U are the point. Move takes up changes to them.
	Lambda []float64
	U      dense.Matrix

	G      dense.Matrix // for the entries of the block; lower triangle
	DTheta []float64

	// Mu is the part of DTheta that came from normalisers, and Pull the size of
	// the part that came from AddTheta. They tell a chart how the loss curves.
	Mu, Pull []float64

	k      *Kernel
	factor dense.Matrix
	root   []float64
	mu     []float64
}

// NewTape returns a tape for kernels with the same items and block as like.
func NewTape(like *Kernel, work *core.Workspace) *Tape {
	n, b := like.Len(), len(like.block)
	k := like.clone()
	k.work = work
	return &Tape{
		Lambda: k.lambda, U: k.u, G: dense.New(b, b),
		DTheta: make([]float64, n), Mu: make([]float64, n), Pull: make([]float64, n),
		k: k, factor: dense.New(b, b), root: make([]float64, b), mu: make([]float64, n),
	}
}

// Move sets L = U Λ Uᵀ, clears the derivative, and returns the kernel for a loss to read.
func (t *Tape) Move() core.Kernel {
	t.k.compose(t.k.work.Engine, t.factor, t.root)
	return t.start()
}

// MoveThin is Move for a block whose eigenvalues past the first r all equal ε.
// It reads only r columns of U, since L = U_r (Λ_r − ε) U_rᵀ + εI.
func (t *Tape) MoveThin(r int, epsilon float64) core.Kernel {
	k, n := t.k, len(t.k.block)
	u, scaled, excess := k.u.View(0, 0, n, r), t.factor.View(0, 0, n, r), t.root[:r]
	for a := range excess {
		excess[a] = k.lambda[k.block[a]] - epsilon
	}
	for a := range n {
		dense.MulTo(scaled.Row(a), u.Row(a), excess)
	}
	k.work.Engine.MulLower(k.l, 1, scaled, dense.N, u, dense.T, 0)
	for a := range n {
		k.l.Row(a)[a] += epsilon
	}
	return t.start()
}

// LargestShares is that of the kernel as Move left it.
func (t *Tape) LargestShares() []float64 { return t.k.LargestShares() }

// start brings θ up to date, and clears the derivative.
func (t *Tape) start() core.Kernel {
	k := t.k
	for i, l := range k.lambda {
		k.theta[i] = math.Log(l)
	}
	for a := range k.block {
		clear(t.G.Row(a)[:a+1])
	}
	clear(t.DTheta)
	clear(t.Mu)
	clear(t.Pull)
	return k
}

// Snapshot returns a lasting copy of the kernel as Move left it.
func (t *Tape) Snapshot() *Kernel {
	k := t.k.clone()
	t.k.work.Engine.Mirror(k.l, 1)
	return k
}

// AddLogMinors implements kernel.Tape.
func (t *Tape) AddLogMinors(table *subset.Table, c float64) float64 {
	k := t.k
	core.MustMatch(k, table)
	var sum float64
	if len(k.block) > 0 {
		sum = k.work.Engine.AddInverses(k.plan(k.work, table.Rows), k.l, table.Weights(), c, t.G)
	}
	if len(k.block) < k.Len() {
		for i, f := range table.Frequencies() {
			if f != 0 && k.slot[i] < 0 {
				sum += f * k.theta[i]
				t.DTheta[i] += c * f
			}
		}
	}
	return sum
}

// AddLogDetPlusI implements kernel.Tape.
func (t *Tape) AddLogDetPlusI(c float64) float64 {
	for i, l := range t.Lambda {
		t.mu[i] = l / (1 + l)
	}
	t.addNormaliser(c)
	return t.k.LogDetPlusI()
}

// AddLogElementary implements kernel.Tape.
func (t *Tape) AddLogElementary(weights []float64, c float64) float64 {
	value := t.k.work.Recurrence.Gradient(t.mu, t.Lambda, weights)
	t.addNormaliser(c)
	return value
}

func (t *Tape) addNormaliser(c float64) {
	dense.Axpy(c, t.mu, t.DTheta)
	dense.Axpy(c, t.mu, t.Mu)
}

// AddEntry implements kernel.Tape.
func (t *Tape) AddEntry(i, j int, c float64) {
	a, b := int(t.k.slot[i]), int(t.k.slot[j])
	switch {
	case i == j && a < 0:
		t.DTheta[i] += c * t.Lambda[i]
	case i == j:
		t.G.Row(a)[a] += c
	case a >= 0 && b >= 0:
		t.G.Row(max(a, b))[min(a, b)] += c / 2 // tr(G dL) counts the pair twice
	}
}

// AddTheta adds c to the derivative in θ_i.
func (t *Tape) AddTheta(i int, c float64) {
	t.DTheta[i] += c
	t.Pull[i] += math.Abs(c)
}
