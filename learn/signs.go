package learn

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

const maxTrialEpochs = 100

// signPatience returns how many flips to try in vain before the search among
// signs ends, or 0 if it would not pay. The likelihood has local optima that differ
// in the signs of cycles in L. They lie far apart in a small block, and where a few
// subsets recur very often, as chords do. Both are also cheap to fit again.
func (l *learner) signPatience() int {
	k, ok := l.state.Model.Kernel().(*kernel.Spectral)
	if !ok || l.state.Phase != checkpoints.Final {
		return 0
	}
	switch n := len(k.Block()); {
	case n >= 4 && n <= 12 && (l.all == nil || l.training().Prior <= 1e-4*l.all.Total()):
		return 2 * n * (n - 1) // four tries a pair, since this much data tells close optima apart
	case n >= 3 && n <= 12:
		return n * (n - 1) / 2
	case n > 12 && n <= 64 && l.all != nil && l.all.Len() <= 4096 && l.all.Total() >= 20*float64(l.all.Len()):
		return 30
	}
	return 0
}

// flipSign flips the sign of the next pair, fits again, and keeps any gain. Once
// no single pair helps, it flips two or three at random.
func (l *learner) flipSign(ctx context.Context) error {
	k, loss, patience := l.state.Model.Kernel().(*kernel.Spectral), l.loss(), l.signPatience()
	pairs := l.rng(signStream).Perm(len(k.Block()) * (len(k.Block()) - 1) / 2)
	toBeat := l.lastLoss() - max(1e-10, 10*l.tolerance(len(pairs)+len(k.Block())))

	flips := pairs[l.state.Step%len(pairs):][:1]
	if l.state.Idle >= len(pairs) {
		flips = rand.New(rand.NewPCG(l.Seed, uint64(l.state.Step))).Perm(len(pairs))[:2+l.state.Step%2]
	}

	e, total := epoch{kernel: flipped(l.work, k, flips)}, tally{}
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
	l.meter.fraction = float64(l.state.Idle) / float64(patience)
	if total.loss = e.after; e.after < toBeat {
		l.commit(single(e.kernel), total)
		l.state.Idle = 0
		return nil
	}
	l.commit(single(k), tally{loss: l.lastLoss(), evaluations: total.evaluations})
	if l.state.Idle++; l.state.Idle == patience {
		l.enter(checkpoints.Done)
	}
	return nil
}

// flipped returns k with the other sign for some pairs of the block. Its
// correlations are shrunk as far as it takes to keep it positive definite.
func flipped(work *kernel.Workspace, k *kernel.Spectral, pairs []int) *kernel.Spectral {
	block, l := k.Block(), k.Entries().Clone()
	for _, pair := range pairs {
		a, b := subset.Ends(pair)
		l.Set(a, b, -l.At(a, b))
		l.Set(b, a, l.At(a, b))
	}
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
