package fisher_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
)

func ExampleRank() {
	k, err := kernel.FromMatrix(mat.NewSymDense(4, []float64{
		1.0, 0.8, 0.3, 0.2,
		0.8, 1.0, 0.4, 0.1,
		0.3, 0.4, 1.0, 0.5,
		0.2, 0.1, 0.5, 1.0,
	}))
	if err != nil {
		log.Fatal(err)
	}
	for _, sizes := range [][]int{{2}, {1, 2}, {1, 2, 3}} {
		rank, err := fisher.Rank(context.Background(), k, likelihood.KDPP, sizes)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(sizes, rank)
	}
	// Output:
	// [2] 5 of 10 (exact)
	// [1 2] 8 of 10 (exact)
	// [1 2 3] 9 of 10 (exact)
}
