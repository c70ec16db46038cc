package fisher

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
)

// Coordinates are a way to number the parameters of a kernel. Eigenvalues are
// in the order of the kernel's Theta.
type Coordinates int

// The coordinates of Matrix.
const (
	// Entries are L_ij for j ≤ i, at i(i+1)/2 + j. L_ji moves with L_ij.
	Entries Coordinates = iota
	// ThetaU is θ, and then x_ab for a < b, at N + b(b−1)/2 + a. These turn U into
	// U (I + S)(I − S)⁻¹, where S is skew-symmetric and S_ab = x_ab/2.
	ThetaU
	// Theta is θ alone, with U held fixed.
	Theta
	// MinimalTheta is θ_i − θ_N for i < N, with U and θ_N held fixed.
	MinimalTheta
)

// The limits of Matrix.
const (
	maxCoordinates = 6000
	maxSubsets     = 1 << 22
	maxProducts    = 1e13 // subsets × coordinates²
)

// Matrix returns the model's Fisher information for one subset, the covariance
// of its score. Under kdpp, sizes[k] is in proportion to the chance of size k;
// the other laws ignore it.
//
// It sums over all subsets, of which there may be up to 4 million, for up to
// 6,000 coordinates. A diagonal kernel in θ needs no such sum.
func Matrix(ctx context.Context, k *kernel.Spectral, law likelihood.Law, sizes []float64, in Coordinates) (*mat.SymDense, error) {
	shares, err := sharesOf(k, law, sizes)
	if err != nil {
		return nil, err
	}
	n, m := k.Len(), k.Len()
	if in == Entries || in == ThetaU {
		m = triangle(n)
	}
	if m > maxCoordinates || m == 0 || in == MinimalTheta && m == 1 {
		return nil, fmt.Errorf("a Fisher matrix has from 1 to %d coordinates, which a kernel of %s does not give", maxCoordinates, count(n, "item"))
	}
	g := dense.New(m, m)
	if len(k.Block()) == 0 && m == n && in != Entries {
		add, unit := newChoice(law, k.Lambda(), shares).covariance(), make([]float64, n)
		for i := range n {
			unit[i] = 1
			add(g.Row(i), unit)
			unit[i] = 0
		}
	} else if err := (spectralFamily{k}).addCovariances(ctx, g, law, shares, in); err != nil {
		return nil, err
	}
	if in == MinimalTheta {
		m--
	}
	sym := mat.NewSymDense(m, nil)
	for i := range m {
		for j, v := range g.Row(i)[:i+1] {
			sym.SetSym(i, j, v)
		}
	}
	return sym, nil
}

// sharesOf returns the chance of each size.
func sharesOf(k *kernel.Spectral, law likelihood.Law, sizes []float64) ([]float64, error) {
	if err := law.Check(); err != nil {
		return nil, err
	}
	if k.Rank() < k.Len() {
		return nil, errSingular
	}
	if law != likelihood.KDPP {
		return []float64{1}, nil
	}
	total := floats.Sum(sizes)
	if !(total > 0) || math.IsInf(total, 0) || slices.Min(sizes) < 0 || len(sizes) > k.Len()+1 {
		return nil, errors.New("the model kdpp needs weights for sizes up to the number of items, none negative and not all zero")
	}
	return floats.ScaleTo(make([]float64, len(sizes)), 1/total, sizes), nil
}

// addCovariances adds the covariance of the score within each stratum to g's lower triangle.
func (k spectralFamily) addCovariances(ctx context.Context, g dense.Matrix, law likelihood.Law, shares []float64, in Coordinates) error {
	n, m := k.Len(), g.Rows
	strata, subsets := make([]stratum, len(shares)), 0.0
	for size, share := range shares {
		strata[size] = stratum{size, size}
		if share > 0 {
			subsets += binomial(n, size)
		}
	}
	if law != likelihood.KDPP {
		strata[0], subsets = stratum{0, n}, math.Ldexp(1, n)
	}
	if subsets > maxSubsets || subsets*float64(m*m) > maxProducts {
		return fmt.Errorf("the Fisher matrix would sum over %.3g subsets, which is too many: Rank and Errors need no such sum", subsets)
	}
	engine := dense.NewEngine(0)
	defer engine.Close()
	logZ := make([]float64, n+1)
	law.LogNormalisers(logZ, k)
	minors, batch, filled := newBlockMinors(k), dense.New(256, m), 0
	flush := func(sign float64) {
		rows := batch.View(0, 0, filled, m)
		engine.MulLower(g, sign, rows, dense.T, rows, dense.N, 1)
		rows.Zero()
		filled = 0
	}
	for s, stratum := range strata {
		mean := make([]float64, m)
		for size := stratum.lo; size <= stratum.hi && shares[s] > 0; size++ {
			items := make([]int32, size)
			for chosen := range combinations(n, size) {
				for a, i := range chosen {
					items[a] = int32(i)
				}
				if !minors.load(items) {
					return errSingular
				}
				p, row := math.Exp(minors.logDet()-logZ[size]), batch.Row(filled)
				minors.addScores(row, in)
				dense.Axpy(p, row, mean)
				dense.Scale(math.Sqrt(shares[s]*p), row)
				if filled++; filled == batch.Rows {
					if flush(1); ctx.Err() != nil {
						return ctx.Err()
					}
				}
			}
		}
		flush(1)
		dense.Axpy(math.Sqrt(shares[s]), mean, batch.Row(0))
		filled = 1
		flush(-1)
	}
	return nil
}

// addScores adds the derivative of log det L_A in each coordinate.
func (m *blockMinors) addScores(row []float64, in Coordinates) {
	lambda := m.k.Lambda()
	for at, x := range m.inverse {
		i, j := at[0], at[1]
		if in == Entries {
			row[triangle(max(i, j))+min(i, j)] += x
			continue
		}
		for b, ujb := range m.k.vectorRow(j) {
			for a, uia := range m.k.vectorRow(i) {
				switch y := uia * x * ujb; {
				case a == b:
					row[a] += lambda[a] * y
				case a < b && in == ThetaU:
					row[len(lambda)+triangle(b-1)+a] += 2 * (lambda[b] - lambda[a]) * y
				}
			}
		}
	}
}

// vectorRow yields the entries of U in an item's row, by the places of their eigenvalues.
func (k spectralFamily) vectorRow(item int) func(func(int, float64) bool) {
	return func(yield func(int, float64) bool) {
		if k.Slot(item) < 0 {
			yield(item, 1)
			return
		}
		for a, u := range k.Vectors().Row(k.Slot(item)) {
			if !yield(int(k.Block()[a]), u) {
				return
			}
		}
	}
}
