package structured

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/subset"
)

// Metric is the kernel L = Q corr(I + ΦMΦᵀ) Q, where Φ is as in [Features] and the
// metric M is learnt: it says along which directions of the features items repel.
// With M = w/(1 − w) I it is the features kernel of weight w.
type Metric struct {
	diagonal []float64
	features *embedding
	m        *spectral.Kernel

	// With M = RRᵀ and Ψ = ΦR, L = P (I + ΨΨᵀ) P for P_ii² = L_ii/(1 + |ψ_i|²). That is
	// a Features kernel of weight ½ and diagonal 2P², but for the lengths of its
	// rows, which its normalisers do not need to be one.
	plain *Features
}

// NewMetric returns the kernel with the features of k, that diagonal, and the metric m.
func NewMetric(work *core.Workspace, k *Features, diagonal []float64, m *spectral.Kernel) *Metric {
	return newMetric(work.Engine, k.embedding, diagonal, m)
}

func newMetric(e *dense.Engine, features *embedding, diagonal []float64, m *spectral.Kernel) *Metric {
	k := blankMetric(features)
	k.set(e, dense.New(m.Len(), m.Len()), diagonal, m)
	return k
}

func blankMetric(features *embedding) *Metric {
	n, d := features.phi.Rows, features.phi.Cols
	plain := &Features{point: point{diagonal: make([]float64, n), t: 0.5}, embedding: &embedding{phi: dense.New(n, d)}}
	return &Metric{features: features, plain: plain}
}

// set keeps the diagonal and m, and leaves R in root.
func (k *Metric) set(e *dense.Engine, root dense.Matrix, diagonal []float64, m *spectral.Kernel) {
	k.diagonal, k.m = diagonal, m
	psi := k.plain.phi
	m.RootTo(root)
	e.Mul(psi, 1, k.features.phi, dense.N, root, dense.N, 0)
	for i, l := range diagonal {
		k.plain.diagonal[i] = 2 * l / (1 + dense.Dot(psi.Row(i), psi.Row(i)))
	}
}

// With returns the kernel with the same features, and another diagonal and metric. It keeps both.
func (k *Metric) With(work *core.Workspace, diagonal []float64, m *spectral.Kernel) *Metric {
	return newMetric(work.Engine, k.features, diagonal, m)
}

// Matrix returns M, as a kernel with an item for each feature.
func (k *Metric) Matrix() *spectral.Kernel { return k.m }

// Weight returns the w at which the features kernel repels a typical item as much.
func (k *Metric) Weight() float64 {
	var length float64
	for i := range k.Len() {
		length += dense.Dot(k.plain.phi.Row(i), k.plain.phi.Row(i)) / float64(k.Len())
	}
	return length / (1 + length)
}

// Len implements core.Kernel.
func (k *Metric) Len() int { return len(k.diagonal) }

// At implements core.Kernel.
func (k *Metric) At(i, j int) float64 {
	if i == j {
		return k.diagonal[i]
	}
	return k.plain.At(i, j)
}

// Rank implements core.Kernel.
func (k *Metric) Rank() int { return k.plain.Rank() }

// LogDetPlusI implements core.Kernel.
func (k *Metric) LogDetPlusI() float64 { return k.plain.LogDetPlusI() }

// LogElementary implements core.Kernel.
func (k *Metric) LogElementary(dst []float64) { k.plain.LogElementary(dst) }

// Factors implements core.LowRank.
func (k *Metric) Factors() (d []float64, f dense.Matrix, err error) { return k.plain.Factors() }

// Scaled implements core.Kernel.
func (k *Metric) Scaled(c float64) core.Kernel {
	diagonal := slices.Clone(k.diagonal)
	dense.Scale(c, diagonal)
	return &Metric{diagonal, k.features, k.m, k.plain.Scaled(c).(*Features)}
}

// LogMinors implements core.Kernel.
func (k *Metric) LogMinors(dst []float64, t *subset.Table) {
	m := newMinor(k, t.MaxSize())
	for r := range t.Len() {
		dst[r] = m.invert(t.At(r))
	}
}

// A minor is the memory for I + Ψ_AΨ_Aᵀ, for one subset A after another.
type minor struct {
	*Metric
	engine              *dense.Engine
	rows, square, image dense.Matrix
}

func newMinor(k *Metric, largest int) *minor {
	d := k.features.phi.Cols
	return &minor{k, dense.NewEngine(1), dense.New(largest, d), dense.New(largest, largest), dense.New(largest, d)}
}

// invert returns log det L_A, and leaves the inverse in square.
func (m *minor) invert(items []int32) float64 {
	if len(items) == 0 {
		return 0
	}
	square := m.square.View(0, 0, len(items), len(items))
	var logP float64
	for a, i := range items {
		logP += math.Log(m.plain.diagonal[i] / 2)
		for b, j := range items[:a+1] {
			square.Set(a, b, m.plain.Overlap(int(i), int(j)))
		}
		square.Row(a)[a]++
	}
	logDet, _ := m.engine.InvertSPD(square)
	return logP + logDet
}

// addSlope adds c Φ_Aᵀ (I + Ψ_AΨ_Aᵀ)⁻¹ Φ_A to g, after invert.
func (m *minor) addSlope(g dense.Matrix, items []int32, c float64) {
	phi, image := m.rows.Gather(m.features.phi, items), m.image.View(0, 0, len(items), g.Cols)
	m.engine.Mul(image, c, m.square.View(0, 0, len(items), len(items)), dense.N, phi, dense.N, 0)
	m.engine.Mul(g, 1, phi, dense.T, image, dense.N, 1)
}

// Family implements core.Kernel.
func (*Metric) Family() string { return "metric" }

// Arrays implements core.Kernel. Those of M are beside the diagonal and the features.
func (k *Metric) Arrays() map[string][]float64 {
	arrays := map[string][]float64{"diagonal": k.diagonal, "features": k.features.phi.Flat()}
	maps.Copy(arrays, k.m.Arrays())
	return arrays
}

// MetricFromArrays is the inverse of Arrays, bit for bit. It keeps the arrays.
func MetricFromArrays(arrays map[string][]float64) (core.Kernel, error) {
	cosine, err := FeaturesFromArrays(map[string][]float64{"diagonal": arrays["diagonal"], "features": arrays["features"], "weight": {0}})
	if err != nil {
		return nil, err
	}
	m, err := spectral.FromArrays(arrays)
	if err != nil {
		return nil, err
	}
	k, matrix := cosine.(*Features), m.(*spectral.Kernel)
	if matrix.Len() != k.Dimension() || len(matrix.Block()) != k.Dimension() {
		return nil, errors.New("the kernel's metric does not match its features")
	}
	return newMetric(dense.NewEngine(1), k.embedding, k.diagonal, matrix), nil
}
