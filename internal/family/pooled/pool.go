package pooled

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/infer"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

// A Pool is the parameters of the family: a weighted mean of members.
type Pool struct {
	members []*member
	shares  []float64
}

// Family implements family.Params.
func (*Pool) Family() string { return stored }

// Rank implements infer.Subsets. Every subset is possible, so it is the number of items.
func (p *Pool) Rank() int { return len(p.members[0].order) }

// LogLikelihood implements family.Params.
func (p *Pool) LogLikelihood(work *core.Workspace, _ likelihood.Law, d family.Data) float64 {
	t := family.Subsets(d)
	logP, _ := p.logProbabilities(newTeam(work.Engine.Pool()), t)
	return core.WeightedSum(t.Weights(), logP) / t.Total()
}

// LogProbabilities implements infer.Subsets. The segments are those of the first member.
func (p *Pool) LogProbabilities(work *core.Workspace, t *subset.Table) (logP []float64, segments []int, err error) {
	logP, segments = p.logProbabilities(newTeam(work.Engine.Pool()), t)
	return logP, segments, nil
}

func (p *Pool) logProbabilities(t *team, table *subset.Table) (logP []float64, segments []int) {
	byMember := dense.FromSlice(table.Len(), len(p.members), make([]float64, table.Len()*len(p.members)))
	segments = make([]int, table.Len())
	for j, m := range p.members {
		r, bases := newRows(m, table), make([]base, table.MaxSize()+1)
		for row := range table.Len() {
			if size := len(table.At(row)); bases[size].logs == nil {
				bases[size] = newBase(m.logBase(t, size))
			}
		}
		r.build(t, m.root)
		r.eachBatch(t, table, bases, func(first int, posteriors dense.Matrix) {
			for at := 0; j == 0 && at < posteriors.Rows; at++ {
				segments[first+at] = floats.MaxIdx(posteriors.Row(at))
			}
		})
		for row, log := range r.logs {
			byMember.Set(row, j, log+math.Log(p.shares[j]))
		}
	}
	logP = make([]float64, table.Len())
	for row := range logP {
		logP[row] = dense.Softmax(byMember.Row(row))
	}
	return logP, segments
}

// Predictor implements infer.Subsets.
func (p *Pool) Predictor() (infer.Predictor, error) { return p, nil }

// Completion implements infer.Predictor.
func (p *Pool) Completion() infer.Completion { return p.completion() }

// Ranker implements infer.Predictor.
func (p *Pool) Ranker() infer.Ranker { return p.completion() }
