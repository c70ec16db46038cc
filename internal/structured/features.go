package structured

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/subset"
)

// maxFeatures is the most features that an item may have, unless there are no
// more items than that. An evaluation takes time in the square of their number.
const maxFeatures = 4096

const (
	// gramRounding is the share of a Gram matrix's largest eigenvalue that rounding can give a zero one.
	gramRounding = 1e-14
	// unitSlack is far above the rounding in the length of a stored vector.
	unitSlack = 1e-9
)

// Features is the kernel L = Q S Q with S = (1 − w) I + w ΦΦᵀ, where row i of Φ
// is item i's feature vector, scaled to unit length. The weight w trades quality
// for diversity: at 0 the items are independent.
type Features struct {
	point // q² and w
	*embedding
	kept *normaliser // set while on a tape
}

// An embedding is the part of a Features kernel that a fit leaves as it is.
type embedding struct {
	phi   dense.Matrix
	rank  func() int // of Φ
	cache spectraCache
}

// A FeatureError tells why an item's features have no direction.
type FeatureError struct {
	Item   int
	Reason string
}

func (e *FeatureError) Error() string {
	return fmt.Sprintf("the features in row %d %s", e.Item+1, e.Reason)
}

// NewFeatures returns the kernel of items with a row of features each, the
// qualities q_i = √L_ii, and the weight w. Nil qualities are all 1.
func NewFeatures(features mat.Matrix, qualities []float64, w float64) (*Features, error) {
	n, d := features.Dims()
	if min(n, d) > maxFeatures {
		return nil, fmt.Errorf("each item has %d features, and the limit is %d: keep their principal components", d, maxFeatures)
	}
	phi := dense.New(n, d)
	for i := range n {
		reason := dense.Normalise(mat.Row(phi.Row(i), i, features))
		if reason != "" {
			return nil, &FeatureError{i, reason}
		}
	}
	if d > n && n > 0 {
		phi = narrowed(phi)
	}
	diagonal := slices.Repeat([]float64{1}, n)
	if qualities != nil {
		diagonal = make([]float64, len(qualities))
		for i, q := range qualities {
			diagonal[i] = q * math.Abs(q) // keeps a wrong sign for the check
		}
	}
	return newFeatures(phi, diagonal, w)
}

func newFeatures(phi dense.Matrix, diagonal []float64, w float64) (*Features, error) {
	switch {
	case len(diagonal) != phi.Rows || phi.Rows == 0:
		return nil, fmt.Errorf("there are %d qualities for the features of %d items", len(diagonal), phi.Rows)
	case slices.ContainsFunc(diagonal, func(l float64) bool { return !(l >= 0) || math.IsInf(l, 1) }):
		return nil, errors.New("a quality is negative or not finite")
	case !(w >= 0 && w <= 1):
		return nil, fmt.Errorf("the weight of the features is %g, and must be from 0 to 1", w)
	}
	shared := &embedding{phi: phi, rank: sync.OnceValue(func() int { return rankOf(phi) })}
	return &Features{point: point{diagonal: diagonal, t: w}, embedding: shared}, nil
}

// narrowed returns as many features as there are items, with the same inner products.
func narrowed(phi dense.Matrix) dense.Matrix {
	e := dense.NewEngine(0)
	defer e.Close()
	values, vectors := e.Eigen(smallerGram(e, phi))
	for a, v := range dropRounding(values) {
		values[a] = math.Sqrt(v)
	}
	for i := range vectors.Rows {
		dense.MulTo(vectors.Row(i), vectors.Row(i), values)
		dense.Normalise(vectors.Row(i))
	}
	return vectors
}

// smallerGram returns the lower triangle of XXᵀ or of XᵀX, which have the same non-zero eigenvalues.
func smallerGram(e *dense.Engine, x dense.Matrix) dense.Matrix {
	tall := dense.Op(x.Rows > x.Cols)
	gram := dense.New(min(x.Rows, x.Cols), min(x.Rows, x.Cols))
	e.MulLower(gram, 1, x, tall, x, !tall, 0)
	return gram
}

// dropRounding zeroes those of a Gram matrix's descending eigenvalues that are only rounding.
func dropRounding(values []float64) []float64 {
	for a, v := range values {
		if v < gramRounding*values[0] {
			values[a] = 0
		}
	}
	return values
}

func rankOf(x dense.Matrix) int {
	e := dense.NewEngine(0)
	defer e.Close()
	return floats.Count(isPositive, dropRounding(e.Eigenvalues(smallerGram(e, x))))
}

func isPositive(x float64) bool { return x > 0 }

func (m *embedding) spectra(e *dense.Engine, rows *subset.Rows) *spectra {
	return m.cache.get(e, rows, m)
}

// solve implements solver.
func (m *embedding) solve(s *solverSpace, dst []float64, items []int32) {
	const few = 64 // items whose products repay no copy of their features
	k := len(items)
	clear(dst)
	if k < 2 {
		return
	}
	var gram dense.Matrix
	if k <= min(few, m.phi.Cols) {
		var rows [few][]float64
		gram = dense.Carve(&s.buffer, k, k)
		for a, i := range items {
			rows[a] = m.phi.Row(int(i))
			dense.Dots(gram.Row(a)[:a], rows[a], rows[:a])
			gram.Set(a, a, 1)
		}
	} else {
		gram = smallerGram(s.engine, dense.Carve(&s.buffer, k, m.phi.Cols).Gather(m.phi, items))
	}
	copy(dst, dropRounding(s.Values(gram)))
	floats.AddConst(-1, dst)
}

// Overlap implements Kernel: it is the cosine between two items' features.
func (m *embedding) Overlap(i, j int) float64 { return dense.Dot(m.phi.Row(i), m.phi.Row(j)) }

// Dimension returns the number of features, which is at most that of the items.
func (m *embedding) Dimension() int { return m.phi.Cols }

// Weight returns w.
func (k *Features) Weight() float64 { return k.t }

// Strength implements Kernel.
func (k *Features) Strength() (t, most float64) { return k.t, 1 }

// With implements Kernel.
func (k *Features) With(diagonal []float64, t float64) Kernel {
	return &Features{point: point{diagonal: diagonal, t: t}, embedding: k.embedding}
}

// Len implements core.Kernel.
func (k *Features) Len() int { return len(k.diagonal) }

// At implements core.Kernel.
func (k *Features) At(i, j int) float64 { return structuredAt(k, i, j) }

// Scaled implements core.Kernel.
func (k *Features) Scaled(c float64) core.Kernel { return structuredScaled(k, c) }

// present returns the items of positive quality, in the memory of items if that has room.
func (k *Features) present(items []int32) []int32 {
	items = slices.Grow(items[:0], k.Len())
	for i, l := range k.diagonal {
		if l > 0 {
			items = append(items, int32(i))
		}
	}
	return items
}

// Rank implements core.Kernel.
func (k *Features) Rank() int { return k.rankAmong(k.present(nil)) }

// rankAmong returns the rank, given the present items.
func (k *Features) rankAmong(items []int32) int {
	switch {
	case k.t < 1 || len(items) == 0:
		return len(items)
	case len(items) == k.Len():
		return k.rank()
	default:
		return rankOf(dense.New(len(items), k.phi.Cols).Gather(k.phi, items))
	}
}

// LogMinors implements core.Kernel.
func (k *Features) LogMinors(dst []float64, t *subset.Table) {
	e, release := k.engine()
	defer release()
	structuredMinors(e, dst, k, t)
}

// LogMinorsOn is LogMinors on a workspace.
func (k *Features) LogMinorsOn(work *core.Workspace, dst []float64, t *subset.Table) {
	structuredMinors(work.Engine, dst, k, t)
}

// Factors implements LowRank, with a column of F for each feature.
func (k *Features) Factors() (d []float64, f dense.Matrix, err error) {
	d, f = make([]float64, k.Len()), k.phi.Clone()
	for i, l := range k.diagonal {
		d[i] = (1 - k.t) * l
		dense.Scale(math.Sqrt(k.t*l), f.Row(i))
	}
	return d, f, nil
}

// Family implements core.Kernel.
func (*Features) Family() string { return "features" }

// Arrays implements core.Kernel.
func (k *Features) Arrays() map[string][]float64 {
	return map[string][]float64{"diagonal": k.diagonal, "features": k.phi.Flat(), "weight": {k.t}}
}

// FeaturesFromArrays is the inverse of Arrays, bit for bit. It keeps the arrays.
func FeaturesFromArrays(arrays map[string][]float64) (core.Kernel, error) {
	diagonal, features, weight := arrays["diagonal"], arrays["features"], arrays["weight"]
	n := len(diagonal)
	if n == 0 || len(features)%n != 0 || len(features)/n > maxFeatures || len(weight) != 1 {
		return nil, errors.New("the kernel's features do not match its items")
	}
	phi := dense.FromSlice(n, len(features)/n, features)
	for i := range n {
		if math.Abs(dense.Dot(phi.Row(i), phi.Row(i))-1) > unitSlack {
			return nil, &FeatureError{i, "do not have unit length"}
		}
	}
	k, err := newFeatures(phi, diagonal, weight[0])
	if err != nil {
		return nil, err
	}
	return k, nil
}
