// Customloss trains a k-DPP on playlists that listeners kept, and adds a
// contrastive loss that makes the playlists that they rejected unlikely.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/losstest"
	"github.com/dppfit/dppfit/subset"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	train, err := listen(1, 600)
	if err != nil {
		return err
	}
	test, err := listen(2, 20000)
	if err != nil {
		return err
	}

	contrast := Contrastive{Rejected: train.rejected}
	if err := losstest.Check(contrast, kernel.Random(songs, 1)); err != nil {
		return err
	}

	fmt.Fprintln(out, "mean log-probability of held-out playlists")
	fmt.Fprintf(out, "%-8s %8s %9s\n", "weight", "kept", "rejected")
	for _, weight := range []float64{0, 1, 4} {
		m, err := learn.Fit(ctx, train.kept, learn.Settings{
			Prior: new(1.0),
			Loss: func(kept *subset.Table) kernel.Loss {
				return kernel.Sum{
					{Weight: 1, Loss: likelihood.Loss{Law: likelihood.KDPP, Subsets: kept}},
					{Weight: weight, Loss: contrast},
				}
			},
		})
		if err != nil {
			return err
		}
		kept, err := m.Score(test.kept)
		if err != nil {
			return err
		}
		rejected, err := m.Score(test.rejected)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%-8g %8.3f %9.3f\n", weight, kept.LogLikelihood, rejected.LogLikelihood)
	}
	return nil
}
