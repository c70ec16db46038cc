package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/machine"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

// Import returns the catalogue and the kernel of a matrix L, whose rows and
// columns have the labels, in any order. See [kernel.FromMatrix] for what L must be.
func Import(labels []string, l mat.Matrix) (subset.Catalogue, kernel.Kernel, error) {
	n := len(labels)
	if height, width := l.Dims(); height != n || width != n || n == 0 {
		return subset.Catalogue{}, nil, fmt.Errorf("a matrix of %d rows and %d columns is no kernel of %d items", height, width, n)
	}
	if n > maxFactorised {
		return subset.Catalogue{}, nil, fmt.Errorf("the matrix has %d items, and the limit is %d", n, maxFactorised)
	}
	const entryBytes = 88 // the sorted matrix, its eigenvectors, and the work of finding them
	if err := machine.Require(fmt.Sprintf("a kernel of %d items", n), entryBytes*float64(n)*float64(n)); err != nil {
		return subset.Catalogue{}, nil, err
	}
	labels = slices.Clone(labels)
	for row := range labels {
		labels[row] = subset.Clean(labels[row])
		if labels[row] == "" {
			return subset.Catalogue{}, nil, fmt.Errorf("row %d has no label", row+1)
		}
	}
	c, items, seen := subset.NewCatalogue(labels), make([]int, n), make([]bool, n)
	for row, label := range labels {
		items[row], _ = c.Index(label)
		if seen[items[row]] {
			return c, nil, fmt.Errorf("the label %q stands for two items", label)
		}
		seen[items[row]] = true
	}
	sorted := mat.NewDense(n, n, nil)
	for row, i := range items {
		for column, j := range items {
			sorted.Set(i, j, l.At(row, column))
		}
	}
	k, err := kernel.FromMatrix(sorted)
	if err == nil {
		return c, k, nil
	}
	if !errors.Is(err, kernel.ErrIndefinite) { // it names an entry, which the user knows by its place in l
		_, inPlace := kernel.FromMatrix(l)
		err = cmp.Or(inPlace, err)
	}
	return c, nil, err
}
