// Package fisher tells which parts of a kernel mean anything: the rank of the
// model's Fisher information and the directions that no amount of data would
// see, and the standard errors that one sample leaves.
//
// All of it follows from the score of a subset A along a symmetric matrix H,
//
//	S_H(A) = tr(L_A⁻¹H_A) − E[tr(L_S⁻¹H_S)].
package fisher

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
)

// An Option changes what Rank assumes, or how hard it works.
type Option func(*options)

type options struct {
	interacting int // negative for all items
	thorough    bool
}

// Interacting gives the size of the dense block in the family that was fitted:
// 0 for diagonal kernels. The kernel cannot tell, since a fit may cut items
// loose. With a block of B items the family's dimension is B(B+1)/2 + N − B.
// Without this option all N items may interact.
func Interacting(items int) Option { return func(o *options) { o.interacting = items } }

// Thorough lets Rank work for seconds before it settles for bounds.
func Thorough() Option { return func(o *options) { o.thorough = true } }

// Rank returns the rank of the model's Fisher information at k: the number of
// directions in the kernel's family that change some subset's probability.
// Under kdpp the model has the given sizes. The other laws ignore them.
func Rank(ctx context.Context, k kernel.Kernel, law likelihood.Law, sizes []int, opts ...Option) (Result, error) {
	o := options{interacting: -1}
	for _, set := range opts {
		set(&o)
	}
	sizes, err := checkSizes(k, law, sizes)
	if err != nil {
		return Result{}, err
	}
	f, err := familyOf(k)
	if err != nil {
		return Result{}, err
	}
	r := f.rank(ctx, law, sizes, o)
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	r.Law, r.Sizes = law, sizes
	if r.Method != Bounds {
		r.Rank = new(r.Lower)
	}
	return r, nil
}

// checkSizes returns the sizes in order and without repeats, or none unless the law is kdpp.
func checkSizes(k kernel.Kernel, law likelihood.Law, sizes []int) ([]int, error) {
	if err := law.Check(); err != nil || law != likelihood.KDPP {
		return nil, err
	}
	if len(sizes) == 0 {
		return nil, errors.New("the model kdpp needs at least one size")
	}
	sizes = slices.Compact(slices.Sorted(slices.Values(sizes)))
	for _, size := range []int{sizes[0], sizes[len(sizes)-1]} {
		if size < 0 || size > k.Rank() {
			return nil, fmt.Errorf("a subset of size %d is impossible: the kernel's rank is %d", size, k.Rank())
		}
	}
	return sizes, nil
}
