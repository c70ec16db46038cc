package model_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// breakfast returns a model in which coffee and tea are alike. Most programs call model.Load.
func breakfast() *model.Model {
	k, err := kernel.FromMatrix(mat.NewDense(4, 4, []float64{
		1, 0, 0, 0,
		0, 3, 0, 2.4,
		0, 0, 0.5, 0,
		0, 2.4, 0, 2,
	}))
	if err != nil {
		log.Fatal(err)
	}
	m, err := model.New(subset.NewCatalogue([]string{"bread", "coffee", "jam", "tea"}), likelihood.DPP, k)
	if err != nil {
		log.Fatal(err)
	}
	return m
}

func ExampleDistribution_Samples() {
	ctx := context.Background()
	d, err := breakfast().Distribution(ctx, model.Given("bread"), model.Size(2))
	if err != nil {
		log.Fatal(err)
	}
	for sample, err := range d.Samples(ctx, 3, 3) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(sample)
	}
	// Output:
	// [bread jam]
	// [bread coffee]
	// [bread coffee]
}

func ExampleDistribution_Probability() {
	ctx := context.Background()
	d, err := breakfast().Distribution(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for _, items := range [][]string{{"coffee"}, {"tea"}, {"coffee", "tea"}} {
		p, err := d.Probability(ctx, items...)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v %.3f\n", items, p)
	}
	// Output:
	// [coffee] 0.519
	// [tea] 0.359
	// [coffee tea] 0.038
}

func ExampleCompleter_Next() {
	next, err := breakfast().Completer().Next(context.Background(), []string{"coffee"}, 10)
	if err != nil {
		log.Fatal(err)
	}
	for _, item := range next {
		fmt.Printf("%s %.3f\n", item.Label, item.Probability)
	}
	// Output:
	// bread 0.633
	// jam 0.316
	// tea 0.051
}

func ExampleCompleter_Fill() {
	fmt.Println(breakfast().Completer().Fill(context.Background(), nil, 3))
	// Output: [coffee bread jam] <nil>
}

func ExampleModel_ScoreEach() {
	scores, err := breakfast().ScoreEach([][]string{{"tea", "coffee"}, {"tea"}, {"Tea"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range scores {
		fmt.Printf("%.3f %v\n", s.LogProbability, s.Err)
	}
	// Output:
	// -4.357 <nil>
	// -2.236 <nil>
	// NaN the model does not know the item "Tea": did you mean "tea"?
}
