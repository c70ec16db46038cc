package learn_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/subset"
)

const baskets = "../examples/baskets/baskets.parquet"

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// This is what `dppfit train` does with no flags, and it writes the same bytes.
func Example() {
	folder, err := os.MkdirTemp("", "dppfit")
	check(err)
	defer os.RemoveAll(folder)

	ctx := context.Background()
	subsets, _, err := data.Read(ctx, data.Options{}, baskets)
	check(err)
	m, err := learn.Fit(ctx, subsets, learn.Settings{})
	check(err)
	check(m.Save(filepath.Join(folder, "baskets.dpp")))

	fmt.Printf("%d items, converged: %v\n", m.Catalogue.Len(), m.Training.Converged)
	// Output: 24 items, converged: true
}

// spread is the variance of θ = log λ.
type spread struct{}

func (spread) Evaluate(k kernel.Kernel, g kernel.Gradient) (float64, error) {
	theta := k.(kernel.Spectrum).Theta()
	n := float64(len(theta))
	var mean, variance float64
	for _, t := range theta {
		mean += t / n
	}
	for i, t := range theta {
		variance += (t - mean) * (t - mean) / n
		g.AddTheta(i, 2*(t-mean)/n)
	}
	return variance, nil
}

func (spread) Gauges() kernel.Gauges { return kernel.Scale | kernel.Sign }

// A penalty on the spectrum keeps the kernel well conditioned, in place of the prior.
func Example_spectrumPenalty() {
	ctx := context.Background()
	subsets, _, err := data.Read(ctx, data.Options{}, baskets)
	check(err)
	for _, weight := range []float64{0.1, 10} {
		m, err := learn.Fit(ctx, subsets, learn.Settings{
			Prior: new(0.0),
			Loss: func(t *subset.Table) kernel.Loss {
				return kernel.Sum{
					{Weight: 1, Loss: likelihood.Loss{Law: likelihood.KDPP, Subsets: t}},
					{Weight: weight, Loss: spread{}},
				}
			},
		})
		check(err)
		theta := m.Kernel().(kernel.Spectrum).Theta()
		fmt.Printf("weight %g: θ spans %.0f\n", weight, slices.Max(theta)-slices.Min(theta))
	}
	// Output:
	// weight 0.1: θ spans 3
	// weight 10: θ spans 0
}

// A fit that is cancelled saves its state, and the next call goes on from there.
func Example_resume() {
	folder, err := os.MkdirTemp("", "dppfit")
	check(err)
	defer os.RemoveAll(folder)
	subsets, _, err := data.Read(context.Background(), data.Options{}, baskets)
	check(err)

	store, err := checkpoints.Open(filepath.Join(folder, "baskets.dpp.ckpt"), checkpoints.Options{Resume: true})
	check(err)
	defer store.Close()
	settings := learn.Settings{Control: learn.Control{Checkpoint: store}}

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	settings.Progress = func(p learn.Progress) {
		if p.Evaluations > 50 {
			cancel()
		}
	}
	_, err = learn.Fit(ctx, subsets, settings)
	fmt.Println("stopped:", errors.Is(err, context.Canceled))

	settings.Progress = nil
	m, err := learn.Fit(context.Background(), subsets, settings)
	check(err)
	check(m.Save(filepath.Join(folder, "baskets.dpp")))
	check(store.Remove())
	fmt.Println("converged:", m.Training.Converged)
	// Output:
	// stopped: true
	// converged: true
}
