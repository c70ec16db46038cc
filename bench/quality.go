package main

import (
	"errors"
	"flag"
	"fmt"
	"path/filepath"
)

// quality fits each data set in a folder, and scores its test subsets.
func quality(args []string) error {
	flags := flag.NewFlagSet("quality", flag.ExitOnError)
	folder := flags.String("data", "", "a folder of data sets, each with train.parquet, test.parquet and items.txt")
	mixtures := flags.Bool("mixtures", false, "also fit --components auto")
	_ = flags.Parse(args)
	*folder, _ = filepath.Abs(*folder)
	sets, _ := filepath.Glob(filepath.Join(*folder, "*", "items.txt"))
	if len(sets) == 0 {
		return errors.New("quality needs -data, a folder of data sets")
	}
	fits := [][]string{{"--kernel", "diagonal"}, {}}
	if *mixtures {
		fits = append(fits, []string{"--components", "auto"})
	}
	return withBench("", func(b bench) error {
		fmt.Println("| Data | Flags | Prior | Components | Test | MPR | Seconds | Peak MB |\n|---|---|---|---|---|---|---|---|")
		for _, items := range sets {
			set := filepath.Dir(items)
			for _, flags := range fits {
				fit, c, err := b.train(filepath.Join(set, "train.parquet"), append(flags, "--items", items)...)
				if err != nil {
					return err
				}
				test, _, err := b.ask("eval", "model.dpp", filepath.Join(set, "test.parquet"), "--ranking")
				if err != nil {
					return err
				}
				prior := "none"
				if fit.Prior != nil {
					prior = fmt.Sprintf("%.3g", *fit.Prior)
				}
				fmt.Printf("| %s | %v | %s | %d | %.4f | %.1f | %.2f | %.0f |\n",
					filepath.Base(set), flags, prior, max(1, len(fit.Components)), test.LogLikelihood, test.MPR, c.seconds, c.megabytes)
			}
		}
		return nil
	})
}
