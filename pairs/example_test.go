package pairs_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/pairs"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleFind() {
	ctx := context.Background()
	baskets, _, err := data.Read(ctx, data.Options{}, "../examples/baskets/baskets.parquet")
	check(err)
	found, err := pairs.Find(ctx, baskets, pairs.Options{})
	check(err)
	fmt.Println(found.Substitutes[0].Items)
	if pair, ok := found.Substitute("tea", "coffee"); ok {
		fmt.Printf("%.0f subsets, a lift of %.1f\n", pair.Together, pair.Lift)
	}
	// Output:
	// [butter margarine]
	// 240 subsets, a lift of 0.5
}
