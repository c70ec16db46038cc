package learn

import (
	"cmp"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/guard"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/param"
	"github.com/dppfit/dppfit/subset"
)

// finish turns the last centre into the result: its zeros exact, its gauges
// fixed, and its components in order of weight.
func (l *learner) finish() {
	m, training := l.state.Model, l.training()
	components, shares := slices.Clone(m.Components), []*subset.Table{l.all}
	if l.state.Components > 1 {
		components, shares = l.dropEmpty(components)
	}
	for c, share := range shares {
		k, loss := components[c].Kernel, l.loss()
		if l.state.Components > 1 {
			components[c].Weight, loss = share.Total()/l.all.Total(), l.componentLoss(share)
		}
		if s, ok := k.(*kernel.Spectral); ok {
			k = polish(l.work, s, loss, training.Converged)
		} else if s, ok := k.(kernel.Structured); ok && training.Converged {
			k = snap(l.work, s, loss)
		}
		components[c].Kernel = fixGauges(k, kernel.GaugesOf(loss), meanSize(share))
	}
	slices.SortStableFunc(components, func(a, b model.Component) int { return cmp.Compare(b.Weight, a.Weight) })
	centres := m.Components
	m.Components = components
	if l.all == nil {
		return
	}
	if training.LogLikelihood = l.logLikelihood(l.all); training.LogLikelihood == -math.MaxFloat64 && l.Loss == nil {
		// An exact fit can end so near the boundary that rounding a new scale crosses it.
		m.Components = centres
		training.LogLikelihood = l.logLikelihood(l.all)
	}
	if l.state.Components == 1 && (training.Independent || l.Family == Family(Diagonal{})) {
		training.IndependentLogLikelihood = training.LogLikelihood
	}
	training.Independent = training.Independent && l.Family.traits().dense
}

func fixGauges(k kernel.Kernel, gauges kernel.Gauges, meanSize float64) kernel.Kernel {
	if s, ok := k.(*kernel.Spectral); ok && gauges.Has(kernel.Sign) {
		k = param.FixSigns(s)
	}
	if gauges.Has(kernel.Scale) {
		k = param.FixScale(k, meanSize)
	}
	return k
}

func meanSize(t *subset.Table) (mean float64) {
	if t != nil {
		for size, w := range t.Sizes() {
			mean += float64(size) * w / t.Total()
		}
	}
	return mean
}

// polish makes exactly zero the eigenvalues and links that a fit was taking to
// zero when it stopped, wherever that does not raise the loss. The kernel's rank
// and the Fisher rank then describe the optimum, and not the stopping rule.
// A fit that has not converged loses only the eigenvalues that rounding hides in L.
func polish(work *kernel.Workspace, k *kernel.Spectral, loss kernel.Loss, converged bool) *kernel.Spectral {
	value := func(k *kernel.Spectral) float64 {
		v, err := work.Value(guard.Loss(loss), k)
		if err != nil {
			return math.Inf(1)
		}
		return v
	}
	if visible := truncated(work, k, 1e-13); visible != nil && value(visible) < math.Inf(1) {
		k = visible
	}
	if !converged {
		return k
	}
	least := math.NaN()
	keeps := func(simpler *kernel.Spectral) bool {
		if simpler == nil {
			return false
		}
		if math.IsNaN(least) {
			least = value(k)
		}
		v := value(simpler)
		if v > least+1e-13*(1+math.Abs(least)) {
			return false
		}
		k, least = simpler, v
		return true
	}
	_ = slices.ContainsFunc([]float64{1e-2, 1e-4, 1e-7, 1e-10}, func(share float64) bool { return keeps(truncated(work, k, share)) })
	_ = slices.ContainsFunc([]float64{0.1, 0.02, 0.004, 1e-4}, func(corr float64) bool { return keeps(cut(work, k, corr)) })
	return k
}

// truncated returns k without the eigenvalues that give no item that share of
// its quality, or nil if there are none.
func truncated(work *kernel.Workspace, k *kernel.Spectral, share float64) *kernel.Spectral {
	block, lambda := k.Block(), slices.Clone(k.Lambda())
	most := make([]float64, len(block))
	for a := range block {
		for b, u := range k.Vectors().Row(a) {
			most[b] = max(most[b], u*u/k.Entries().At(a, a))
		}
	}
	for b, i := range block {
		if most[b]*lambda[i] < share {
			lambda[i] = 0
		}
	}
	if slices.Equal(lambda, k.Lambda()) {
		return nil
	}
	return work.FromSpectrum(lambda, block, k.Vectors())
}

// cut returns k without the links between groups of items that no correlation
// of that size joins, or nil if all are in one group.
func cut(work *kernel.Workspace, k *kernel.Spectral, corr float64) *kernel.Spectral {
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
	parted, _ := work.FromBlock(k.Lambda(), k.Block(), l) // nil if rounding made it indefinite
	return parted
}
