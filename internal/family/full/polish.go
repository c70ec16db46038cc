package full

import (
	"math"
	"slices"
	"sync"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/param"
)

// hiddenShare is the share of an item's quality that rounding hides in L.
const hiddenShare = 1e-13

// The shares below which eigenvalues, and the correlations below which links, are tried at zero: the boldest first.
var (
	smallShares       = []float64{1e-2, 1e-4, 1e-7, 1e-10}
	smallCorrelations = []float64{0.1, 0.02, 0.004, 1e-4}
)

// Polish makes exactly zero the eigenvalues and links that a fit was taking to
// zero when it stopped, wherever that does not raise the loss. The kernel's rank
// and the Fisher rank then describe the optimum, and not the stopping rule.
// A fit that has not converged loses only the eigenvalues that rounding hides in L.
func (Family) Polish(p family.Problem, last kernel.Kernel, loss kernel.Loss, converged bool) kernel.Kernel {
	k := last.(*spectral.Kernel)
	if visible := truncated(p.Work, k, hiddenShare); visible != nil && family.Value(p.Work, loss, visible) < math.Inf(1) {
		k = visible
	}
	if converged {
		k = simplest(p.Work, loss, k, truncated, smallShares)
		k = simplest(p.Work, loss, k, cut, smallCorrelations)
	}
	gauges := kernel.GaugesOf(loss)
	if gauges.Has(kernel.Sign) {
		k = param.FixSigns(k)
	}
	if gauges.Has(kernel.Scale) {
		return param.FixScale(k, family.MeanSize(p.Data))
	}
	return k
}

// A simplification returns k without what is below a threshold, or nil if nothing is.
type simplification func(work *core.Workspace, k *spectral.Kernel, threshold float64) *spectral.Kernel

// simplest returns the first simplification of k that is no worse, or else k.
func simplest(work *core.Workspace, loss kernel.Loss, k *spectral.Kernel, simplify simplification, thresholds []float64) *spectral.Kernel {
	value := sync.OnceValue(func() float64 { return family.Value(work, loss, k) })
	for _, threshold := range thresholds {
		simpler := simplify(work, k, threshold)
		if simpler != nil && family.NoWorse(family.Value(work, loss, simpler), value()) {
			return simpler
		}
	}
	return k
}

// truncated returns k without the eigenvalues that give no item that share of
// its quality, or nil if there are none.
func truncated(work *core.Workspace, k *spectral.Kernel, share float64) *spectral.Kernel {
	block, lambda := k.Block(), slices.Clone(k.Lambda())
	for b, largest := range k.LargestShares() {
		if i := block[b]; largest < share {
			lambda[i] = 0
		}
	}
	if slices.Equal(lambda, k.Lambda()) {
		return nil
	}
	return spectral.FromSpectrum(work, lambda, block, k.Vectors())
}

// cut returns k without the links between groups of items that no correlation
// of that size joins, or nil if all are in one group.
func cut(work *core.Workspace, k *spectral.Kernel, corr float64) *spectral.Kernel {
	l := k.Entries()
	group, groups := make([]int, l.Rows), 0
	for first := range group {
		if group[first] != 0 {
			continue
		}
		groups++
		group[first] = groups
		for queue := []int{first}; len(queue) > 0; queue = queue[1:] {
			a := queue[0]
			for b, entry := range l.Row(a) {
				if group[b] == 0 && entry*entry > corr*corr*l.At(a, a)*l.At(b, b) {
					group[b], queue = groups, append(queue, b)
				}
			}
		}
	}
	if groups < 2 {
		return nil
	}
	l = l.Clone()
	for a := range group {
		for b := range group {
			if group[a] != group[b] {
				l.Set(a, b, 0)
			}
		}
	}
	parted, _ := spectral.FromBlock(work, k.Lambda(), k.Block(), l) // nil if rounding made it indefinite
	return parted
}
