// Package docs_test runs the pieces of Go in these pages that no package's own examples hold.
package docs_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example_data() {
	ctx, sales := context.Background(), "testdata/sales.csv"
	table, summary, err := data.Read(ctx, data.Options{IDColumn: "InvoiceNo", Column: "StockCode"}, sales)
	check(err)
	fmt.Println(table.Total(), "subsets from", summary.Rows, "rows")
	// Output: 2 subsets from 3 rows
}

func Example_using() {
	ctx := context.Background()
	baskets, _, err := data.Read(ctx, data.Options{}, "../examples/baskets/baskets.parquet")
	check(err)
	m, err := learn.Fit(ctx, baskets, learn.Settings{})
	check(err)

	next, err := m.Completer().Next(ctx, []string{"bread", "butter"}, 5)
	check(err)

	d, err := m.Distribution(ctx, model.Given("bread"), model.Size(4))
	check(err)
	p, err := d.Probability(ctx, "jam")
	check(err)
	for sample, err := range d.Samples(ctx, 1, 2) {
		check(err)
		fmt.Println(len(sample), slices.Contains(sample, "bread"))
	}
	fmt.Println(len(next), 0 < p && p < 1)
	// Output:
	// 4 true
	// 4 true
	// 5 true
}

func Example_ownKernel() {
	ids := []string{"tea", "coffee", "bread"}
	l := mat.NewSymDense(3, []float64{
		1, 0.9, 0,
		0.9, 1, 0,
		0, 0, 3,
	})
	m, err := model.FromMatrix(ids, likelihood.DPP, l)
	check(err)

	d, err := m.Distribution(context.Background())
	check(err)
	p, err := d.Probability(context.Background(), "bread")
	check(err)
	fmt.Printf("%.2f\n", p)
	// Output: 0.75
}

func Example_structured() {
	ctx, matchings := context.Background(), "graph,source,target\n1,a,b\n1,c,d\n2,a,c\n2,b,d\n"
	graphs, _, err := data.Read(ctx, data.Options{Network: true, Stdin: strings.NewReader(matchings)}, "-")
	check(err)
	m, err := learn.Fit(ctx, graphs, learn.Settings{Family: learn.Network{}})
	check(err)
	u, err := fisher.ModelErrors(ctx, m, 0, graphs, 0)
	check(err)
	fmt.Println(u.Parameters[1].Name, u.Parameters[1].Value, u.Parameters[1].Status)
	// Output: rho 0.5 upper_end
}
