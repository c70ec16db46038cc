package full

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/descent"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/param"
	"github.com/dppfit/dppfit/subset"
)

const (
	// Every pair of a block of up to smallBlock items is flipped: each refit takes milliseconds.
	smallBlock = 12
	// With plentifulData subsets for each unit of the prior, close optima can be told apart.
	plentifulData = 1e4
	// A block of up to mediumBlock items gets someFlips, if at most fewSubsets
	// distinct subsets occur oftenEach times on average.
	mediumBlock, someFlips = 64, 30
	fewSubsets, oftenEach  = 4096, 20

	// A flipped kernel is near an optimum, so its refit skips the shortest epochs.
	skippedEpochs, maxRefitEpochs = 4, 100
	// A refit is given up once it would need more than catchUp epochs' pace to win.
	catchUp = 20
	// A refit wins by clearGain tolerances, and by more than rounding.
	clearGain, roundingGain = 10, 1e-10
	// leastAfterFlip is the smallest eigenvalue of corr(L) that a refit starts from.
	leastAfterFlip = 0.01
)

// patience returns how many flips to try in vain, or 0 if a search would not pay.
// Optima lie far apart in a small block, and where a few subsets recur very often,
// as chords do. Both are also cheap to fit again.
func patience(p family.Problem, block int) int {
	t, pairs := p.Subsets(), block*(block-1)/2
	switch {
	case p.Phase != family.Final || block < 3: // there is no cycle among fewer
		return 0
	case block > 3 && block <= smallBlock && (t == nil || p.Prior*plentifulData <= t.Total()):
		return 4 * pairs
	case block <= smallBlock:
		return pairs
	case block <= mediumBlock && t != nil && t.Len() <= fewSubsets && t.Total() >= oftenEach*float64(t.Len()):
		return someFlips
	}
	return 0
}

// Escape searches the local optima that differ in the signs of cycles in L. It
// flips the sign of each pair in turn, fits again, and keeps any gain. Once no
// single pair helps, it flips two or three at random.
func (f Family) Escape(ctx context.Context, r *family.Run, loss kernel.Loss) error {
	first := family.KernelOf(r.Params).(*spectral.Kernel)
	n := len(first.Block())
	most := patience(r.Problem, n)
	if most == 0 {
		return nil
	}
	chart, pairs := f.Coordinates(first, r.Work), r.Rand(family.EscapeStream).Perm(n*(n-1)/2)
	// A refit's own loss would only confuse the user.
	r.Optimiser.Report = func(e descent.Epoch) { r.Report(family.Step{Loss: r.Loss(), Evaluations: e.Evaluations}) }
	return r.Repeat(ctx, family.Escape, func(ctx context.Context) error {
		flips := pairs[r.Step%len(pairs):][:1]
		if r.Idle >= len(pairs) {
			flips = r.Rand(r.Step).Perm(len(pairs))[:2+r.Step%2]
		}
		toBeat := r.Loss() - max(roundingGain, clearGain*r.Tolerance(len(pairs)+n))
		step, err := refit(ctx, r, chart, flipped(r.Work, family.KernelOf(r.Params).(*spectral.Kernel), flips), loss, toBeat)
		if err != nil {
			return err
		}
		if step.Loss < toBeat {
			r.Idle = 0
		} else {
			step.Params, step.Loss = r.Params, r.Loss()
			r.Idle++
		}
		r.Take(step)
		r.Fraction = float64(r.Idle) / float64(most)
		if r.Idle >= most {
			r.Enter(family.Done)
		}
		return nil
	})
}

// refit descends from k until it converges, or gains too slowly to beat a loss.
func refit(ctx context.Context, r *family.Run, chart param.Chart, k kernel.Kernel, loss kernel.Loss, toBeat float64) (family.Step, error) {
	var step family.Step
	for epochs := range maxRefitEpochs {
		planned := descent.Length(epochs + skippedEpochs)
		next, e, err := r.Optimiser.Improve(ctx, chart, k, loss, planned)
		if errors.Is(err, descent.ErrInfiniteStart) {
			return family.Step{Loss: math.Inf(1), Evaluations: step.Evaluations}, nil
		} else if err != nil {
			return step, err
		}
		if epochs > 0 {
			e.Before = step.Loss
		}
		k, step = next, family.Step{Params: family.One(next), Loss: e.After, Evaluations: step.Evaluations + e.Evaluations}
		if pace := e.Pace(planned); pace < r.Tolerance(e.Coordinates) || catchUp*pace < e.After-toBeat {
			break
		}
	}
	return step, nil
}

// flipped returns k with the other sign for some pairs of the block. Its
// correlations are shrunk as far as it takes to keep it positive definite.
func flipped(work *core.Workspace, k *spectral.Kernel, pairs []int) *spectral.Kernel {
	block, l := k.Block(), k.Entries().Clone()
	for _, pair := range pairs {
		a, b := subset.Ends(pair)
		l.Set(a, b, -l.At(a, b))
		l.Set(b, a, l.At(a, b))
	}
	shrink := (1 - leastAfterFlip) / (1 - min(leastAfterFlip, slices.Min(work.Engine.Eigenvalues(l.Correlations()))))
	for a := range block {
		diagonal := l.At(a, a)
		dense.Scale(shrink, l.Row(a))
		l.Set(a, a, diagonal)
	}
	return withBlock(work, k.Lambda(), block, l)
}
