package kernel

import (
	"errors"
	"fmt"
	"math"

	"github.com/dppfit/dppfit/internal/dense"
)

// A Record is a kernel as files store it: the name of its family, and named
// arrays of numbers. Matrices are laid out row by row.
type Record struct {
	Family string
	Arrays map[string][]float64
}

// FromRecord returns the kernel that was recorded, bit for bit.
// It keeps the record's arrays.
func FromRecord(r Record) (Kernel, error) {
	for name, values := range r.Arrays {
		for _, v := range values {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return nil, fmt.Errorf("the kernel's array %q holds %g", name, v)
			}
		}
	}
	switch r.Family {
	case "spectral":
		return spectralFromRecord(r.Arrays)
	case "features":
		return featuresFromRecord(r.Arrays)
	case "network":
		return networkFromRecord(r.Arrays)
	default:
		return nil, fmt.Errorf("kernels of the family %q are unknown to this version", r.Family)
	}
}

// Record implements Kernel. The entries are what the kernel is, since exact
// zeros would not survive as U and λ. The spectrum spares a reader from finding it.
func (k *Spectral) Record() Record {
	block := make([]float64, len(k.block))
	for a, i := range k.block {
		block[a] = float64(i)
	}
	return Record{"spectral", map[string][]float64{
		"block":        block,
		"entries":      flatten(k.l),
		"eigenvalues":  k.lambda,
		"eigenvectors": flatten(k.u),
	}}
}

func spectralFromRecord(arrays map[string][]float64) (Kernel, error) {
	lambda, b := arrays["eigenvalues"], len(arrays["block"])
	if len(arrays["entries"]) != b*b || len(arrays["eigenvectors"]) != b*b {
		return nil, errors.New("the kernel's matrices do not match its block")
	}
	block, previous := make([]int32, b), -1.0
	for a, i := range arrays["block"] {
		if i <= previous || i >= float64(len(lambda)) || i != math.Trunc(i) {
			return nil, errors.New("the kernel's block is not an increasing list of its items")
		}
		block[a], previous = int32(i), i
	}
	for _, l := range lambda {
		if l < 0 {
			return nil, ErrIndefinite
		}
	}
	k := layOut(len(lambda), block)
	k.setLambda(lambda)
	k.l, k.u = dense.FromSlice(b, b, arrays["entries"]), dense.FromSlice(b, b, arrays["eigenvectors"])
	return k, nil
}

func flatten(m dense.Matrix) []float64 {
	values := make([]float64, 0, m.Rows*m.Cols)
	for i := range m.Rows {
		values = append(values, m.Row(i)...)
	}
	return values
}
