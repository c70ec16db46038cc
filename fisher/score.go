package fisher

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/score"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

// Score returns S_H(A) = tr(L_A⁻¹H_A) − E[tr(L_S⁻¹H_S)] for each row A of the
// table: the derivative of log P(A) as L moves along H. Under kdpp the
// expectation is over the subsets of A's size.
func Score(k *kernel.Spectral, law likelihood.Law, h mat.Symmetric, t *subset.Table) ([]float64, error) {
	return score.Along(k, law, h, t)
}

// Coordinates are a way to number the parameters of a kernel, with eigenvalues in the order of its Theta.
type Coordinates = score.Coordinates

// The coordinates of Matrix.
const (
	// Entries are L_ij for j ≤ i, at i(i+1)/2 + j. L_ji moves with L_ij.
	Entries = score.Entries
	// ThetaU is θ, and then x_ab for a < b, at N + b(b−1)/2 + a. These turn U into
	// U (I + S)(I − S)⁻¹, where S is skew-symmetric and S_ab = x_ab/2.
	ThetaU = score.ThetaU
	// Theta is θ alone, with U held fixed.
	Theta = score.Theta
	// MinimalTheta is θ_i − θ_N for i < N, with U and θ_N held fixed.
	MinimalTheta = score.MinimalTheta
)

// Matrix returns the model's Fisher information for one subset, the covariance
// of its score. Under kdpp, sizes[k] is in proportion to the chance of size k;
// the other laws ignore it.
//
// It sums over all subsets, of which there may be up to 4 million, for up to
// 6,000 coordinates. A diagonal kernel in θ needs no such sum.
func Matrix(ctx context.Context, k *kernel.Spectral, law likelihood.Law, sizes []float64, in Coordinates, opts ...Option) (*mat.SymDense, error) {
	engine := dense.NewEngine(optionsOf(opts).threads)
	defer engine.Close()
	return score.Matrix(ctx, engine, k, law, sizes, in)
}
