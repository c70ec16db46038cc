package docs_test

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/losstest"
	"github.com/dppfit/dppfit/rerank"
)

func readClicks(ctx context.Context) *choice.Log {
	opts := data.LogOptions{ChosenColumn: "clicked", QualityColumns: []string{"score", "price", "badge"}}
	clicks, _, err := data.ReadLog(ctx, opts, "../examples/clicks/clicks.csv")
	check(err)
	return clicks
}

func Example_rerank() {
	ctx := context.Background()
	f, err := data.ReadFeatures(ctx, data.Options{}, "../examples/clicks/embeddings.csv")
	check(err)
	m, err := learn.FitRequests(ctx, readClicks(ctx), learn.RequestSettings{Labels: f.Labels, Embeddings: mat.NewDense(len(f.Labels), f.Dim, f.Values)})
	check(err)

	reranker, err := rerank.FromModel(m, 1)
	check(err)
	request := rerank.Request{Size: 2, Candidates: []choice.Candidate{
		{Item: "tent-1", Numbers: []float64{1.5, 30}, Categories: []string{"none"}},
		{Item: "tent-2", Numbers: []float64{1.4, 30}, Categories: []string{"none"}},
		{Item: "map-1", Numbers: []float64{1.1, 30}, Categories: []string{"none"}},
	}}
	picks, err := reranker.Select(nil, request)
	check(err)
	fmt.Println(request.Items(picks))
	// Output: [tent-1 map-1]
}

func Example_lossOfRequests() {
	ctx := context.Background()
	clicks := readClicks(ctx)
	singles := func(r choice.Request, p choice.Probabilities) (loss float64) {
		for _, i := range r.Chosen() {
			loss -= p.Log([]int{i})
			p.AddGradient([]int{i}, -1)
		}
		return loss
	}
	check(losstest.CheckRequests(singles, clicks.Request(0), clicks.Request(1)))
	m, err := learn.FitRequests(ctx, clicks, learn.RequestSettings{Loss: singles})
	check(err)
	fmt.Printf("%.1f\n", m.Findings().Coefficients[0].Value)
	// Output: 0.7
}
