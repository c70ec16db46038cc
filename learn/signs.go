package learn

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

// The cost of the search grows with the pairs, while each pair's sign matters less.
const (
	maxSignBlock   = 12 // the largest block whose signs are searched
	maxTrialEpochs = 100
)

// hasSignOptima reports whether the search among signs is worth making.
// The likelihood has local optima that differ in the signs of cycles in L.
func hasSignOptima(k kernel.Kernel) bool {
	s, ok := k.(*kernel.Spectral)
	return ok && len(s.Block()) >= 3 && len(s.Block()) <= maxSignBlock
}

// flipSign flips the sign of the next pair, fits again, and keeps any gain.
// The stage ends once every pair has been tried in vain.
func (l *learner) flipSign(ctx context.Context) error {
	k, loss := l.state.Model.Kernel().(*kernel.Spectral), l.loss()
	pairs := len(k.Block()) * (len(k.Block()) - 1) / 2
	toBeat := l.lastLoss() - max(1e-10, 10*l.Tolerance)

	e, total := epoch{kernel: flipped(l.work, k, l.state.Step%pairs)}, tally{}
	for epochs := 0; epochs < maxTrialEpochs; epochs++ {
		planned := epochLength(epochs + 4)
		previous := e.after
		var err error
		if e, err = l.epoch(ctx, e.kernel, loss, planned); errors.Is(err, errInfiniteStart) {
			break
		} else if err != nil {
			return err
		}
		if epochs > 0 {
			e.before = previous
		}
		total.evaluations += e.evaluations
		// A fit that gains too slowly to catch up is on its way back, or somewhere worse.
		if pace := e.pace(planned); pace < l.tolerance(e.coordinates) || 20*pace < e.after-toBeat {
			break
		}
	}
	l.meter.fraction = float64(l.state.Idle) / float64(pairs)
	if total.loss = e.after; e.after < toBeat {
		l.commit(single(e.kernel), total)
		l.state.Idle = 0
		return nil
	}
	l.commit(single(k), tally{loss: l.lastLoss(), evaluations: total.evaluations})
	if l.state.Idle++; l.state.Idle == pairs {
		l.enter(checkpoints.Done)
	}
	return nil
}

// flipped returns k with the other sign for one pair of the block. Its
// correlations are shrunk as far as it takes to keep it positive definite.
func flipped(work *kernel.Workspace, k *kernel.Spectral, pair int) *kernel.Spectral {
	block, l := k.Block(), k.Entries().Clone()
	a, b := subset.Ends(pair)
	l.Set(a, b, -l.At(a, b))
	l.Set(b, a, l.At(a, b))
	corr := dense.New(l.Rows, l.Rows)
	for a := range block {
		for b := range block {
			corr.Set(a, b, l.At(a, b)/math.Sqrt(l.At(a, a))/math.Sqrt(l.At(b, b)))
		}
	}
	const least = 0.01
	shrink := (1 - least) / (1 - min(least, slices.Min(work.Engine.Eigenvalues(corr))))
	for a := range block {
		diagonal := l.At(a, a)
		dense.Scale(shrink, l.Row(a))
		l.Set(a, a, diagonal)
	}
	return withBlock(work, k.Lambda(), block, l)
}
