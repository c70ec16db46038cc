package main

import (
	"context"
	"encoding/csv"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// labelsFlag is a flag that names items, with commas between them or by being repeated.
type labelsFlag []string

func (f *labelsFlag) register(cmd *cobra.Command, name, usage string) {
	cmd.Flags().StringArrayVar((*[]string)(f), name, nil, usage)
}

// labels splits the flag's values as lines of CSV, but for one that is a label as it stands.
func (f labelsFlag) labels(c subset.Catalogue) (labels []string) {
	for _, value := range f {
		reader := csv.NewReader(strings.NewReader(value))
		reader.LazyQuotes, reader.TrimLeadingSpace, reader.FieldsPerRecord = true, true, -1
		lines, err := reader.ReadAll()
		if _, whole := c.Index(subset.Clean(value)); whole || err != nil {
			lines = [][]string{{value}}
		}
		labels = append(labels, slices.Concat(lines...)...)
	}
	return slices.DeleteFunc(labels, func(label string) bool { return subset.Clean(label) == "" })
}

// conditionFlags are --given and --size.
type conditionFlags struct {
	cmd   *cobra.Command
	given labelsFlag
	size  int
}

func (f *conditionFlags) register(cmd *cobra.Command, sizeUsage string) {
	f.cmd = cmd
	f.given.register(cmd, "given", "the `items` that the subset is known to hold, as in a,b")
	cmd.Flags().IntVar(&f.size, "size", 0, sizeUsage)
}

func (f *conditionFlags) sized() bool { return f.cmd.Flags().Changed("size") }

func (f *conditionFlags) check() error {
	if f.size < 0 {
		return usagef("--size cannot be negative")
	}
	return nil
}

func (f *conditionFlags) distribution(ctx context.Context, m *model.Model) (*model.Distribution, error) {
	where := []model.Condition{model.Given(f.given.labels(m.Catalogue)...)}
	if f.sized() {
		where = append(where, model.Size(f.size))
	}
	return m.Distribution(ctx, where...)
}

const sizeUsage = "keep to subsets of `K` items, the given ones among them (default the model's law of sizes)"
