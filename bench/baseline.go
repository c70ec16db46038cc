package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
)

// targets are the best known train likelihoods of the full DPP, less 0.003.
var targets = []struct {
	data   string
	target float64
}{{"amazon-apparel", -10.0108}, {"amazon-feeding", -12.0003}, {"amazon-three", -17.6858}}

// baseline compares the time to one target: the whole dppfit process against the
// iterations alone of a NumPy script, on the script's better number of threads.
func baseline(args []string) error {
	flags := flag.NewFlagSet("baseline", flag.ExitOnError)
	python := flags.String("python", "python3", "a Python with NumPy and SciPy")
	script := flags.String("script", "", "the path of baseline.py")
	folder := flags.String("data", "", "the folder of the data sets")
	repeats := flags.Int("repeats", 5, "the runs of each side, of which the median counts")
	_ = flags.Parse(args)
	if *script == "" || *folder == "" {
		return errors.New("baseline needs -script and -data")
	}
	*script, _ = filepath.Abs(*script)
	*folder, _ = filepath.Abs(*folder)
	return withBench("", func(b bench) error {
		fmt.Println("| Data | Baseline, s | Iterations | To target, s | Speed-up | Converged, s | Speed-up | Peak MB |\n|---|---|---|---|---|---|---|---|")
		toTarget, toConverge := 1.0, 1.0
		for _, t := range targets {
			theirs, err := b.numpy(*python, *script, filepath.Join(*folder, t.data, "train.txt"), t.target, *repeats)
			if err != nil {
				return err
			}
			exact := func(flags ...string) (answer, cost, error) {
				return b.train(filepath.Join(*folder, t.data, "train.parquet"), append(flags, "--model", "dpp", "--prior", "0")...)
			}
			iterations, err := fewestIterations(exact, t.target)
			if err != nil {
				return fmt.Errorf("%s: %w", t.data, err)
			}
			short, err1 := median(*repeats, func() (cost, error) { _, c, err := exact("--max-iterations", strconv.Itoa(iterations)); return c, err })
			full, err2 := median(*repeats, func() (cost, error) { _, c, err := exact(); return c, err })
			if err := errors.Join(err1, err2); err != nil {
				return err
			}
			fmt.Printf("| %s | %.3f | %d | %.3f | %.1f | %.3f | %.1f | %.0f |\n",
				t.data, theirs, iterations, short.seconds, theirs/short.seconds, full.seconds, theirs/full.seconds, full.megabytes)
			toTarget *= math.Pow(theirs/short.seconds, 1/float64(len(targets)))
			toConverge *= math.Pow(theirs/full.seconds, 1/float64(len(targets)))
		}
		fmt.Printf("| geometric mean | | | | %.1f | | %.1f | |\n", toTarget, toConverge)
		return nil
	})
}

// numpy returns the seconds that the script's L-BFGS takes to reach the target.
func (b bench) numpy(python, script, data string, target float64, repeats int) (float64, error) {
	best := math.Inf(1)
	for _, threads := range []int{1, runtime.NumCPU()} {
		c, err := median(repeats, func() (cost, error) {
			var a answer
			c, err := b.run([]string{fmt.Sprint("OPENBLAS_NUM_THREADS=", threads)}, python, "-B", script, "lbfgs", data, fmt.Sprint("--target=", target), "--seconds=600")
			if err == nil {
				err = json.Unmarshal(c.output, &a)
			}
			if err == nil && !a.Reached {
				err = errors.New("the baseline did not reach its target on " + data)
			}
			return cost{seconds: a.Seconds}, err
		})
		if err != nil {
			return 0, err
		}
		best = min(best, c.seconds)
	}
	return best, nil
}

// fewestIterations finds by bisection the least limit under which a fit reaches the target.
func fewestIterations(fit func(flags ...string) (answer, cost, error), target float64) (int, error) {
	a, _, err := fit()
	if err == nil && a.LogLikelihood < target {
		err = fmt.Errorf("the fit converged at %.4f, short of %.4f", a.LogLikelihood, target)
	}
	short, enough := 0, a.Iterations
	for err == nil && enough-short > 1 {
		middle := (short + enough) / 2
		if a, _, err = fit("--max-iterations", strconv.Itoa(middle)); a.LogLikelihood >= target {
			enough = middle
		} else {
			short = middle
		}
	}
	return enough, err
}

func median(repeats int, measure func() (cost, error)) (cost, error) {
	costs := make([]cost, max(repeats, 1))
	for i := range costs {
		var err error
		if costs[i], err = measure(); err != nil {
			return cost{}, err
		}
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.seconds, b.seconds) })
	return costs[len(costs)/2], nil
}
