package rerank_test

import (
	"fmt"
	"log"

	"github.com/dppfit/dppfit/rerank"
)

func Example() {
	names := []string{"green tea", "black tea", "coffee", "biscuits"}
	request := rerank.Request{
		Qualities:  []float64{1, 0.95, 0.8, 0.6},
		Embeddings: [][]float64{{9, 1, 0}, {8, 2, 0}, {3, 7, 0}, {0, 1, 5}},
		Size:       3,
	}
	reranker, err := rerank.New(0.9)
	if err != nil {
		log.Fatal(err)
	}
	slate, err := reranker.Select(nil, request)
	if err != nil {
		log.Fatal(err)
	}
	for _, i := range slate {
		fmt.Println(names[i])
	}
	// Output:
	// green tea
	// coffee
	// biscuits
}
