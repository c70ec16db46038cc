package infer

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/subset"
)

// A LineGraph is a kernel of all the edges between some nodes, in which each has
// the quality ν, and two that share a node have the similarity ρ.
type LineGraph interface {
	Nodes() int
	Nu() float64
	Rho() float64
}

// edgeRanker is the Ranker of a LineGraph. For an edge uv outside A, L_{A,uv} is
// b_u + b_v, where b_u holds ν²ρ for each edge of A at u. So the solves of [ranking]
// are needed for each node, not each edge. The nodes that A does not touch are
// all alike, and have b = 0.
type edgeRanker struct {
	LineGraph
	view     *view
	singular Ranker // for a graph whose minor has no inverse
	factor   factor
}

func (r *edgeRanker) Places(ctx context.Context, edges []int32) ([]Place, error) {
	err := r.factor.reset(r.view, edges)
	if errors.Is(err, ErrImpossible) {
		return r.singular.Places(ctx, edges)
	} else if err != nil {
		return nil, err
	}
	ends, touched := renumberEnds(edges)
	square, untouched := r.Nu()*r.Nu(), r.Nodes()-touched
	z := dense.New(len(edges), touched) // b_u by columns, and then P b_u
	for j, end := range ends {
		z.Row(j)[end[0]], z.Row(j)[end[1]] = square*r.Rho(), square*r.Rho()
	}
	r.factor.forward(z)
	r.factor.backward(z)
	gram := dense.New(touched, touched) // b_uᵀ P b_v
	for j, end := range ends {
		dense.Axpy(square*r.Rho(), z.Row(j), gram.Row(end[0]))
		dense.Axpy(square*r.Rho(), z.Row(j), gram.Row(end[1]))
	}
	// det L_{A∪i}/det L_A for the edges from u to an untouched node, and to each v < u
	outward, inward := make([]float64, touched), dense.New(touched, touched)
	for u := range touched {
		outward[u] = square - gram.At(u, u)
		for v := range u {
			inward.Set(u, v, outward[u]-gram.At(v, v)-2*gram.At(u, v))
		}
	}
	for _, end := range ends {
		inward.Set(end[1], end[0], math.Inf(-1)) // its own edges are no candidates
	}
	places, ratios, column := make([]Place, len(edges)), make([]float64, touched), make([]float64, len(edges))
	for j := range places {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p, inverse, zj := &places[j], r.factor.inverseAt(j, column), z.Row(j)
		for u, zu := range zj {
			for v, residual := range inward.Row(u)[:u] {
				ratios[v] = inverse*residual + (zu+zj[v])*(zu+zj[v])
			}
			p.Count(ratios[:u])
			p.countAlike(inverse*outward[u]+zu*zu, untouched)
		}
		p.countAlike(inverse*square, untouched*(untouched-1)/2)
	}
	return places, nil
}

// renumberEnds returns the ends u < v of each edge, numbered among the nodes that the edges touch.
func renumberEnds(edges []int32) (ends [][2]int, touched int) {
	var nodes []int
	for _, edge := range edges {
		u, v := subset.Ends(int(edge))
		ends, nodes = append(ends, [2]int{u, v}), append(nodes, u, v)
	}
	slices.Sort(nodes)
	nodes = slices.Compact(nodes)
	for j, end := range ends {
		ends[j][0], _ = slices.BinarySearch(nodes, end[0])
		ends[j][1], _ = slices.BinarySearch(nodes, end[1])
	}
	return ends, len(nodes)
}

// countAlike is Count for so many candidates with one ratio.
func (p *Place) countAlike(ratio float64, candidates int) {
	var one Place
	one.Count([]float64{ratio})
	p.Above, p.Tied = p.Above+candidates*one.Above, p.Tied+candidates*one.Tied
}
