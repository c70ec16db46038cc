package model

import (
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/likelihood"
)

// FromMatrix returns the model of a kernel matrix L whose row and column i belong to
// labels[i]. The labels may be in any order. The law and the sizes are as for [New].
func FromMatrix(labels []string, law likelihood.Law, l mat.Matrix, sizes ...int) (*Model, error) {
	c, k, err := Import(labels, l)
	if err != nil {
		return nil, err
	}
	return New(c, law, k, sizes...)
}
