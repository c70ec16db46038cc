package structured

import (
	"math"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/lowrank"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/subset"
)

// leastAxis is the smallest eigenvalue of M that is divided by. Below it, the quotient is rounding.
const leastAxis = 1e-12

// A MetricTape is the derivative that a loss leaves on a [Metric]. After Settle, with θ the log of its diagonal,
//
//	d loss = DTheta · dθ + tr(G dM) + DAxes · d log λ(M)
type MetricTape struct {
	DTheta, DAxes []float64
	G             dense.Matrix
	// Mu is the part of DTheta that came from normalisers.
	Mu []float64

	k      *Metric
	engine *dense.Engine
	dP     []float64 // in log P_ii², with I + ΨΨᵀ held

	normaliser derivative
	minor      *minor
	sweep      lowrank.Sweep // over Φ
	present    []int32
	a, b       dense.Matrix // scratch
}

// NewMetricTape returns a tape for kernels with the same features as like.
func NewMetricTape(like *Metric, work *core.Workspace) *MetricTape {
	n, d := like.Len(), like.m.Len()
	t := &MetricTape{
		DTheta: make([]float64, n), DAxes: make([]float64, d), G: dense.New(d, d), Mu: make([]float64, n),
		k: blankMetric(like.features), engine: work.Engine, dP: make([]float64, n),
		normaliser: derivative{theta: make([]float64, n), stretch: dense.New(d, d)},
		sweep:      lowrank.NewSweep(work.Engine, like.features.phi), a: dense.New(d, d), b: dense.New(d, d),
	}
	t.k.plain.work = work
	return t
}

// Move clears the derivative, and returns the kernel with that diagonal and metric
// for a loss to read. It lasts until the next Move.
func (t *MetricTape) Move(diagonal []float64, m *spectral.Kernel) *Metric {
	t.k.set(t.engine, t.a, diagonal, m)
	clear(t.DTheta)
	clear(t.DAxes)
	clear(t.Mu)
	clear(t.dP)
	t.G.Zero()
	return t.k
}

// AddLogMinors implements kernel.Tape.
func (t *MetricTape) AddLogMinors(table *subset.Table, c float64) (sum float64) {
	if t.minor == nil || t.minor.square.Rows < table.MaxSize() {
		t.minor = newMinor(t.k, table.MaxSize())
	}
	m := t.minor
	for r, w := range table.Weights() {
		if items := table.At(r); w != 0 && len(items) > 0 {
			value := m.invert(items)
			if math.IsInf(value, -1) {
				return value
			}
			sum += w * value
			m.addSlope(t.G, items, c*w)
		}
	}
	dense.Axpy(c, table.Frequencies(), t.dP)
	return sum
}

// AddLogDetPlusI implements kernel.Tape.
func (t *MetricTape) AddLogDetPlusI(c float64) float64 {
	defer t.addNormaliser(c)
	return t.k.plain.logDetPlusI(t.engine, &t.normaliser)
}

// AddLogElementary implements kernel.Tape.
func (t *MetricTape) AddLogElementary(weights []float64, c float64) float64 {
	defer t.addNormaliser(c)
	return t.k.plain.logElementary(t.engine, weights, &t.normaliser)
}

// addNormaliser uses that a stretch E of Ψ is the change R E Rᵀ in M.
func (t *MetricTape) addNormaliser(c float64) {
	d := &t.normaliser
	dense.Axpy(c, d.theta, t.dP)
	dense.Axpy(c, d.theta, t.Mu)
	inverse, product := t.a, t.b // R⁻ᵀ
	inverse.CopyFrom(t.k.m.Vectors())
	for a := range inverse.Rows {
		for b, l := range t.k.m.Lambda() {
			inverse.Row(a)[b] /= math.Sqrt(max(l, leastAxis))
		}
	}
	t.engine.Mirror(d.stretch, 1)
	t.engine.Mul(product, c, inverse, dense.N, d.stretch, dense.N, 0)
	t.engine.Mul(t.G, 1, product, dense.N, inverse, dense.T, 1)
	clear(d.theta)
	d.stretch.Zero()
}

// AddEntry implements kernel.Tape.
func (t *MetricTape) AddEntry(i, j int, c float64) {
	half := c * t.k.At(i, j) / 2
	if i == j {
		t.DTheta[i] += 2 * half
		return
	}
	t.dP[i] += half
	t.dP[j] += half
	for a, x := range t.k.features.phi.Row(i) { // tr(G dM) does not mind that this is not symmetric
		dense.Axpy(c*t.k.plain.scale(i, j)/2*x, t.k.features.phi.Row(j), t.G.Row(a))
	}
}

// AddTheta adds c to the derivative in the log of one of M's eigenvalues.
func (t *MetricTape) AddTheta(a int, c float64) { t.DAxes[a] += c }

// Settle passes on the derivative in P_ii² = L_ii/(1 + φ_iᵀMφ_i), once a loss has added all its terms.
func (t *MetricTape) Settle() {
	dense.Axpy(1, t.dP, t.DTheta)
	sum := t.a
	sum.Zero()
	t.present = t.k.plain.present(t.present)
	t.sweep.AddGram(sum, t.present, func(i int32) float64 {
		return -t.dP[i] * t.k.plain.diagonal[i] / (2 * t.k.diagonal[i])
	})
	t.engine.Mirror(sum, 1)
	for a := range sum.Rows {
		dense.Axpy(1, sum.Row(a), t.G.Row(a))
	}
}
