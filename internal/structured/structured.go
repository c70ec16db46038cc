// Package structured holds the kernels whose pattern of similarities is fixed:
// those from features, and those of networks.
package structured

import (
	"math"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/lowrank"
	"github.com/dppfit/dppfit/subset"
)

// A Kernel is L = Q (I + tB) Q. The overlaps B between items are
// fixed, and zero on the diagonal. What is learnt is the qualities Q and the
// strength t: the weight w of [Features], or the ρ of a [Network].
type Kernel interface {
	core.LowRank
	// Diagonal returns each item's L_ii or, if the items share a quality, that one
	// value. The caller must not change it.
	Diagonal() []float64
	// Strength returns t, and the largest t that keeps L semidefinite.
	Strength() (t, most float64)
	// With returns the kernel with the same overlaps and other parameters, which
	// must be in range. It keeps the slice.
	With(diagonal []float64, t float64) Kernel
	// Overlap returns B_ij for two different items.
	Overlap(i, j int) float64

	parameters() *point
	// spectra returns the eigenvalues of B_A for each subset A.
	spectra(e *dense.Engine, rows *subset.Rows) *spectra
	// logDetPlusI and logElementary, which is Σ_k weights[k] log e_k, also add their derivative to d.
	logDetPlusI(e *dense.Engine, d *derivative) float64
	logElementary(e *dense.Engine, weights []float64, d *derivative) float64
}

// A point holds the parameters of a Kernel.
type point struct {
	diagonal []float64
	t        float64
	work     *core.Workspace // set while on a tape
}

// A derivative is with respect to a point's log diagonal and its strength.
type derivative struct {
	theta []float64
	t     float64
	// stretch, unless it is empty, is the lower triangle of the derivative in E, where ΦΦᵀ becomes Φ(I + E)Φᵀ.
	stretch dense.Matrix
}

// addStretch adds the real part of weight · (I − M⁻¹), where a normaliser's M⁻¹ is turn times inverse.
func (d *derivative) addStretch(weight, turn complex128, inverse lowrank.Split) {
	for a := range d.stretch.Rows {
		row := d.stretch.Row(a)[:a+1]
		row[a] += real(weight)
		dense.Axpy(-real(weight*turn), inverse.Re.Row(a)[:a+1], row)
		if inverse.Im.Rows > 0 {
			dense.Axpy(imag(weight*turn), inverse.Im.Row(a)[:a+1], row)
		}
	}
}

func (p *point) parameters() *point { return p }

// Diagonal implements Kernel.
func (p *point) Diagonal() []float64 { return p.diagonal }

// slot returns the place of an item's L_ii in the diagonal.
func (p *point) slot(item int) int { return min(item, len(p.diagonal)-1) }

// engine returns the tape's engine or a new one, and the call that releases it.
func (p *point) engine() (e *dense.Engine, release func()) {
	if p.work != nil {
		return p.work.Engine, func() {}
	}
	e = dense.NewEngine(0)
	return e, e.Close
}

// scale returns q_i q_j.
func (p *point) scale(i, j int) float64 {
	return math.Sqrt(p.diagonal[p.slot(i)]) * math.Sqrt(p.diagonal[p.slot(j)])
}

func structuredAt(k Kernel, i, j int) float64 {
	p := k.parameters()
	if i == j {
		return p.diagonal[p.slot(i)]
	}
	return p.t * p.scale(i, j) * k.Overlap(i, j)
}

func structuredScaled(k Kernel, c float64) core.Kernel {
	p := k.parameters()
	diagonal := make([]float64, len(p.diagonal))
	dense.Axpy(c, p.diagonal, diagonal)
	return k.With(diagonal, p.t)
}

// StrengthSlopes sets dst[r] to the derivative of log det L_A in the strength, for
// the subset A in each row r of the table. It means nothing for a singular minor.
func StrengthSlopes(dst []float64, k Kernel, table *subset.Table) {
	p := k.parameters()
	e, release := p.engine()
	defer release()
	s := k.spectra(e, table.Rows)
	for r := range table.Len() {
		_, dst[r] = logDetAlong(s.at(r), p.t)
	}
}

// structuredMinors uses det L_A = det(I + tB_A) Π L_ii.
func structuredMinors(e *dense.Engine, dst []float64, k Kernel, table *subset.Table) {
	core.MustMatch(k, table)
	p := k.parameters()
	theta := make([]float64, len(p.diagonal))
	for i, l := range p.diagonal {
		theta[i] = math.Log(l)
	}
	clear(dst)
	if p.t > 0 {
		s := k.spectra(e, table.Rows)
		for r := range table.Len() {
			dst[r], _ = logDetAlong(s.at(r), p.t)
		}
	}
	for r := range table.Len() {
		if len(theta) == 1 && len(table.At(r)) > 0 { // a product rounds less than a long sum
			dst[r] += float64(len(table.At(r))) * theta[0]
			continue
		}
		for _, i := range table.At(r) {
			dst[r] += theta[i]
		}
	}
}
