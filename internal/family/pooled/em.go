package pooled

import (
	"context"
	"math"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/subset"
)

// em fits one member. Its counts and its objective are always those of that member.
type em struct {
	team    *team
	subsets *subset.Table
	sizes   []float64
	prior   *prior

	member    *member
	objective float64 // the mean log-likelihood, with the prior

	rows                *rows
	generator           *generator
	observed, expected  *counts
	bySize              dense.Matrix // the observed subsets of each size in each segment
	rounds, evaluations int
}

func newEM(t *team, subsets *subset.Table, m *member, p *prior) *em {
	e := &em{
		team: t, subsets: subsets, sizes: subsets.Sizes(), prior: p,
		rows: newRows(m, subsets), generator: newGenerator(m.root, nil), observed: newCounts(m.root), expected: newCounts(m.root),
	}
	e.observe(m)
	return e
}

// observe is the E step.
func (e *em) observe(m *member) {
	e.member = m
	e.generator.build(e.team, m.root)
	logBases := m.logBases(e.generator.logSizes(e.team, len(e.sizes), e.sizes))
	bases := make([]base, len(e.sizes))
	for k := range bases {
		bases[k] = newBase(logBases.Row(k))
	}
	e.rows.build(e.team, m.root)
	e.bySize = e.rows.observe(e.team, e.subsets, bases, e.observed)
	e.evaluations++
	e.setPrior(e.prior)
}

func (e *em) setPrior(p *prior) {
	e.prior = p
	e.objective = (dense.Dot(e.rows.weights, e.rows.logs) + p.log(e.team, e.member)) / e.subsets.Total()
}

// expectCounts finds what the member expects of as many subsets, of each size in each segment, as were observed.
func (e *em) expectCounts() {
	bySegment := dense.New(e.bySize.Cols, e.bySize.Rows)
	e.team.workers[0].engine.Transpose(bySegment, e.bySize)
	e.generator.expect(e.team, bySegment, e.expected)
}

// halvings is how often a step that lowers the objective is halved before it is given up.
const halvings = 4

// round is one round of EM. Given the size the M step has no closed form, so it takes a
// step uphill, and shortens that until the objective rises. If it will not, the member stays.
func (e *em) round(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	old, objective := e.member, e.objective
	e.expectCounts()
	root := old.root.clone()
	maximise(e.team, root, e.observed, e.expected, e.prior.root)
	e.rounds++
	if e.rounds%similarityRounds == 0 {
		if err := fitSimilarities(ctx, e.team, root, e.observed, e.expected); err != nil {
			return err
		}
	}
	weights := e.prior.weights(e.bySize)
	for range halvings {
		e.team.each(len(root.bundles), func(b int, _ *worker) { root.bundles[b].derive() })
		e.observe(old.with(root, weights))
		if e.objective >= objective {
			return nil
		}
		halve(root, old.root)
	}
	e.observe(old)
	return nil
}

// leastOdds keeps every subset possible, where there is no prior.
const leastOdds = 1e-12

// maximise multiplies each of a node's odds and levels by about its observed count over its expected one.
func maximise(t *team, n *node, observed, expected *counts, p *nodePrior) {
	seen, due := observed.states, expected.states
	scales := make([]float64, len(seen))
	for c := range scales {
		scales[c] = 1 / max(due[c], leastCoefficient)
	}
	// gain is the factor for something of that chance in the state c. Its logarithm has the
	// sign of the objective's slope, so a short enough step is uphill.
	gain := func(c int, chance, count, expectation, strength, centre float64) float64 {
		rate := expectation * scales[c]
		drift := (seen[c] - due[c]) * (rate - chance)
		up, down := count+strength*centre+leastCoefficient, seen[c]*rate+strength*chance+leastCoefficient
		if drift > 0 {
			return (up + drift) / down
		}
		return up / (down - drift)
	}
	t.each((n.own()+pieceRows-1)/pieceRows, func(piece int, _ *worker) {
		for i := piece * pieceRows; i < min((piece+1)*pieceRows, n.own()); i++ {
			odds, count, expectation, centres := n.odds.Row(i), observed.items.Row(i), expected.items.Row(i), p.items.Row(i)
			for c, q := range odds {
				q *= gain(c, q/(1+q), count[c], expectation[c], p.strength, centres[min(c, len(centres)-1)])
				odds[c] = bounded(q)
			}
		}
	})
	t.each(len(n.bundles), func(b int, w *worker) {
		levels, below := n.bundles[b].levels, p.bundles[b]
		for z := range levels.Rows {
			row, count, expectation := levels.Row(z), observed.bundles[b].levels.Row(z), expected.bundles[b].levels.Row(z)
			for c, chance := range row {
				row[c] = bounded(chance * gain(c, chance, count[c], expectation[c], below.levelStrength, below.levels[z]))
			}
		}
		normaliseColumns(levels)
		maximise(w.alone, n.bundles[b], observed.bundles[b], expected.bundles[b], below)
	})
}

func bounded(odds float64) float64 {
	switch {
	case odds < leastOdds:
		return leastOdds
	case odds > 1/leastOdds:
		return 1 / leastOdds
	}
	return odds
}

func normaliseColumns(m dense.Matrix) {
	sums := make([]float64, m.Cols)
	for z := range m.Rows {
		dense.Axpy(1, m.Row(z), sums)
	}
	for z := range m.Rows {
		dense.DivideBy(m.Row(z), sums, 0)
	}
}

// halve moves a node halfway back to an earlier one.
func halve(n, old *node) {
	for _, pair := range [][2]dense.Matrix{{n.odds, old.odds}, {n.levels, old.levels}} {
		for i := range pair[0].Rows {
			row := pair[0].Row(i)
			for c, v := range pair[1].Row(i) {
				row[c] = math.Sqrt(row[c] * v)
			}
		}
	}
	normaliseColumns(n.levels)
	for f, b := range n.blocks {
		mean := b.similarity.Clone()
		for i := range mean.Rows {
			dense.Axpy(1, old.blocks[f].similarity.Row(i), mean.Row(i))
			dense.Scale(0.5, mean.Row(i))
		}
		n.blocks[f] = newBlock(b.first, mean)
	}
	for b := range n.bundles {
		halve(n.bundles[b], old.bundles[b])
	}
}
