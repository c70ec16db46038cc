package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/infer"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

// The most items of an exported matrix, and of one whose spectrum must be found.
const (
	maxExported   = 50_000
	maxFactorised = 10_000
)

// A Form is a way to write a kernel as a matrix with a row for each item.
type Form string

// The forms.
const (
	// FormL is the kernel itself.
	FormL Form = "L"
	// FormK is K = L(L + I)⁻¹, whose minors are the full DPP's inclusion probabilities.
	FormK Form = "K"
	// FormFactor has each item's quality q_i and then its unit vector of
	// features φ_i, so that L_ij = q_i φ_iᵀφ_j q_j.
	FormFactor Form = "factor"
)

// ParseForm returns the form with that name, in any case.
func ParseForm(name string) (Form, error) {
	for _, form := range []Form{FormL, FormK, FormFactor} {
		if strings.EqualFold(name, string(form)) {
			return form, nil
		}
	}
	return "", fmt.Errorf("there is no matrix %q: choose L, K or factor", name)
}

// A Matrix is computed a row at a time, so that independent items take no N×N memory.
type Matrix struct {
	// Labels name the rows, and the columns too unless the form is FormFactor.
	Labels []string
	Cols   int
	// Row sets dst, of length Cols, to row i. One goroutine calls it at a time.
	Row func(i int, dst []float64)
}

// Export returns a component's kernel in one of the forms. The items are
// in the catalogue's order or, if all their labels are whole numbers, in the
// order of those: item 10 is then row 10 of a file that has no place for labels.
func (m *Model) Export(component int, form Form) (Matrix, error) {
	k, err := m.kernelOf(component)
	if err != nil {
		return Matrix{}, err
	}
	if k.Len() > maxExported {
		return Matrix{}, fmt.Errorf("the kernel has %d items, and a matrix of more than %d rows is too large to export", k.Len(), maxExported)
	}
	form, err = ParseForm(string(form))
	if err != nil {
		return Matrix{}, err
	}
	own, err := inForm(k, form, m.Threads)
	if err != nil {
		return Matrix{}, err
	}
	order, row := exportOrder(m.Catalogue), make([]float64, own.cols)
	return Matrix{m.Catalogue.Labels(order), own.cols, func(i int, dst []float64) {
		if form == FormFactor {
			own.row(dst, int(order[i]))
			return
		}
		own.row(row, int(order[i]))
		for column, j := range order {
			dst[column] = row[j]
		}
	}}, nil
}

func exportOrder(c subset.Catalogue) []int32 {
	order, numbers, numbered := make([]int32, c.Len()), make([]int64, c.Len()), true
	for i := range order {
		number, err := strconv.ParseInt(c.Label(i), 10, 64)
		order[i], numbers[i], numbered = int32(i), number, numbered && err == nil
	}
	if numbered {
		slices.SortStableFunc(order, func(i, j int32) int { return cmp.Compare(numbers[i], numbers[j]) })
	}
	return order
}

// rows is a Matrix in the kernel's own order.
type rows struct {
	cols int
	row  func(dst []float64, i int)
}

func inForm(k kernel.Kernel, form Form, threads int) (rows, error) {
	if form == FormL {
		return rows{k.Len(), func(dst []float64, i int) {
			for j := range dst {
				dst[j] = k.At(i, j)
			}
		}}, nil
	}
	work := core.NewWorkspace(threads)
	defer work.Close()
	if k, ok := k.(core.LowRank); ok {
		return lowRankInForm(work.Engine, k, form)
	}
	s, err := withSpectrum(work, k)
	switch {
	case err != nil:
		return rows{}, err
	case form == FormK:
		return exportK(work.Engine, s), nil
	}
	return exportFactor(work.Engine, s)
}

// withSpectrum returns a kernel of any family with its eigenvectors.
func withSpectrum(work *core.Workspace, k kernel.Kernel) (core.Decomposed, error) {
	if s, ok := k.(core.Decomposed); ok {
		return s, nil
	}
	n := k.Len()
	if n > maxFactorised {
		return nil, fmt.Errorf("the kernel has %d interacting items, and the limit for this matrix is %d", n, maxFactorised)
	}
	return spectral.Restricted(work, k, infer.Complement(nil, n))
}

// exportK uses K = U diag(λ/(1 + λ)) Uᵀ.
func exportK(e *dense.Engine, k core.Decomposed) rows {
	block, lambda := k.Block(), k.Lambda()
	root, inner := k.Vectors().Clone(), dense.New(len(block), len(block))
	scale := make([]float64, len(block))
	for a, i := range block {
		scale[a] = math.Sqrt(lambda[i] / (1 + lambda[i]))
	}
	for a := range block {
		dense.MulTo(root.Row(a), root.Row(a), scale)
	}
	if len(block) > 0 {
		e.MulLower(inner, 1, root, dense.N, root, dense.T, 0)
	}
	return rows{k.Len(), func(dst []float64, i int) {
		clear(dst)
		a := k.Slot(i)
		if a < 0 {
			dst[i] = lambda[i] / (1 + lambda[i])
			return
		}
		for b, j := range block {
			dst[j] = inner.At(max(a, b), min(a, b))
		}
	}}
}

// exportFactor takes the features of the block from the spectrum of corr(L),
// which stays accurate for an item of tiny quality, with the principal ones
// first. Each independent item then has a feature of its own.
func exportFactor(e *dense.Engine, k core.Decomposed) (rows, error) {
	block := k.Block()
	correlations := dense.New(len(block), len(block))
	for a, i := range block {
		for b, j := range block {
			correlations.Set(a, b, kernel.Correlation(k, int(max(i, j)), int(min(i, j))))
		}
	}
	values, vectors, ok := e.EigenPSD(correlations)
	if !ok {
		return rows{}, kernel.ErrIndefinite
	}
	var principal []int
	for a, v := range values {
		if v > 0 {
			principal = append(principal, a)
		}
	}
	slices.SortStableFunc(principal, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return rows{1 + len(principal) + k.Len() - len(block), func(dst []float64, i int) {
		clear(dst)
		dst[0] = math.Sqrt(k.At(i, i))
		features := dst[1:]
		a, interacts := slices.BinarySearch(block, int32(i))
		if !interacts { // then a items of the block come before it
			features[len(principal)+i-a] = 1
			return
		}
		for f, column := range principal {
			features[f] = vectors.At(a, column) * math.Sqrt(values[column])
		}
	}}, nil
}
