package score

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
)

// Coordinates are a way to number the parameters of a kernel. Eigenvalues are
// in the order of the kernel's Theta.
type Coordinates int

// The coordinates, as package fisher describes them.
const (
	Entries Coordinates = iota
	ThetaU
	Theta
	MinimalTheta
)

// The limits of Matrix.
const (
	maxCoordinates = 6000
	maxSubsets     = 1 << 22
	maxProducts    = 1e13 // subsets × coordinates²
)

// batchRows is how many scores go into one product: enough for it to run at full speed.
const batchRows = 256

// Matrix returns the covariance of the score, as fisher.Matrix describes it.
func Matrix(ctx context.Context, engine *dense.Engine, k *kernel.Spectral, law likelihood.Law, sizes []float64, in Coordinates) (*mat.SymDense, error) {
	shares, err := sharesOf(k, law, sizes)
	if err != nil {
		return nil, err
	}
	n, m := k.Len(), k.Len()
	if in == Entries || in == ThetaU {
		m = Triangle(n)
	}
	if m > maxCoordinates || m == 0 || in == MinimalTheta && m == 1 {
		return nil, fmt.Errorf("a Fisher matrix has from 1 to %d coordinates, which a kernel of %s does not give", maxCoordinates, prose.Counted(n, "item"))
	}
	g := dense.New(m, m)
	if len(k.Block()) == 0 && m == n && in != Entries {
		add, unit := NewChoice(law, k.Lambda(), shares).Covariance(), make([]float64, n)
		for i := range n {
			unit[i] = 1
			add(g.Row(i), unit)
			unit[i] = 0
		}
	} else {
		err = addCovariances(ctx, engine, g, k, law, shares, in)
	}
	if err != nil {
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
func addCovariances(ctx context.Context, engine *dense.Engine, g dense.Matrix, k *kernel.Spectral, law likelihood.Law, shares []float64, in Coordinates) error {
	n, m := k.Len(), g.Rows
	type stratum struct{ lo, hi int } // sizes that share a normaliser
	strata, subsets := make([]stratum, len(shares)), 0.0
	for size, share := range shares {
		strata[size] = stratum{size, size}
		if share > 0 {
			subsets += Binomial(n, size)
		}
	}
	if law != likelihood.KDPP {
		strata[0], subsets = stratum{0, n}, math.Ldexp(1, n)
	}
	if subsets > maxSubsets || subsets*float64(m*m) > maxProducts {
		return fmt.Errorf("the Fisher matrix would sum over %.3g subsets, which is too many: Rank and Errors need no such sum", subsets)
	}
	logZ := make([]float64, n+1)
	law.LogNormalisers(logZ, k)
	minors, batch, filled := NewBlockMinors(k), dense.New(batchRows, m), 0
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
			for chosen := range Combinations(n, size) {
				for a, i := range chosen {
					items[a] = int32(i)
				}
				ok := minors.Load(items)
				if !ok {
					return errSingular
				}
				p, row := math.Exp(minors.logDet()-logZ[size]), batch.Row(filled)
				minors.addScores(row, in)
				dense.Axpy(p, row, mean)
				dense.Scale(math.Sqrt(shares[s]*p), row)
				filled++
				if filled == batch.Rows {
					flush(1)
					if ctx.Err() != nil {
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
func (m *BlockMinors) addScores(row []float64, in Coordinates) {
	lambda := m.k.Lambda()
	for at, x := range m.inverse {
		i, j := at[0], at[1]
		if in == Entries {
			row[Triangle(max(i, j))+min(i, j)] += x
			continue
		}
		for b, ujb := range vectorRow(m.k, j) {
			for a, uia := range vectorRow(m.k, i) {
				switch y := uia * x * ujb; {
				case a == b:
					row[a] += lambda[a] * y
				case a < b && in == ThetaU:
					row[len(lambda)+Triangle(b-1)+a] += 2 * (lambda[b] - lambda[a]) * y
				}
			}
		}
	}
}

// vectorRow yields the entries of U in an item's row, by the places of their eigenvalues.
func vectorRow(k *kernel.Spectral, item int) func(func(int, float64) bool) {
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
