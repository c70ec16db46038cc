package fisher

import (
	"context"
	"fmt"

	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
)

// An analyst answers for one family of kernels, in that family's own parameters.
type analyst interface {
	// rank fills in a Result, but for its Rank, Law and Sizes. The sizes are
	// valid and in order. It may stop short once ctx is done.
	rank(ctx context.Context, law likelihood.Law, sizes []int, o options) Result
	// errors fills in the estimates of u and its Method, or else its Withheld.
	// The sample is valid, and r is the rank for its sizes.
	errors(ctx context.Context, s Sample, r Result, u *Uncertainty) error
}

func familyOf(k kernel.Kernel) (analyst, error) {
	switch k := k.(type) {
	case *kernel.Spectral:
		return spectralFamily{k}, nil
	case structured.Kernel:
		return structuredFamily{k}, nil
	default:
		return nil, fmt.Errorf("the Fisher information of a kernel of type %T is not known", k)
	}
}
