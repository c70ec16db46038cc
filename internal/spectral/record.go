package spectral

import (
	"errors"
	"math"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
)

// Family implements core.Kernel.
func (*Kernel) Family() string { return "spectral" }

// Arrays implements core.Kernel. The entries are what the kernel is, since exact
// zeros would not survive as U and λ. The spectrum spares a reader from finding it.
func (k *Kernel) Arrays() map[string][]float64 {
	block := make([]float64, len(k.block))
	for a, i := range k.block {
		block[a] = float64(i)
	}
	return map[string][]float64{
		"block":        block,
		"entries":      k.l.Flat(),
		"eigenvalues":  k.lambda,
		"eigenvectors": k.u.Flat(),
	}
}

// FromArrays is the inverse of Arrays, bit for bit. It keeps the arrays.
func FromArrays(arrays map[string][]float64) (core.Kernel, error) {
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
			return nil, core.ErrIndefinite
		}
	}
	k := layOut(len(lambda), block)
	k.setLambda(lambda)
	k.l, k.u = dense.FromSlice(b, b, arrays["entries"]), dense.FromSlice(b, b, arrays["eigenvectors"])
	return k, nil
}
