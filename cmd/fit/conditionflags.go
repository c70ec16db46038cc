package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/internal/query"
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

// conditionFlags are --given, --size, --among, --exclude and --unknown.
type conditionFlags struct {
	cmd                    *cobra.Command
	given, among, exclude  labelsFlag
	amongFile, excludeFile string
	size                   int
	unknown                query.Unknown
}

func (f *conditionFlags) register(cmd *cobra.Command, sizeUsage string) {
	f.cmd = cmd
	f.given.register(cmd, "given", "the `items` that the subset is known to hold, as in a,b")
	cmd.Flags().IntVar(&f.size, "size", 0, sizeUsage)
	f.among.register(cmd, "among", "the only `items` that may be added, as in a,b (default all)")
	cmd.Flags().StringVar(&f.amongFile, "among-file", "", "a `file` of such items, a label a line")
	f.exclude.register(cmd, "exclude", "the `items` that may not be added, as in a,b")
	cmd.Flags().StringVar(&f.excludeFile, "exclude-file", "", "a `file` of such items, a label a line")
	registerUnknown(cmd, &f.unknown)
}

func registerUnknown(cmd *cobra.Command, unknown *query.Unknown) {
	cmd.Flags().TextVar(unknown, "unknown", query.Refuse, "for an item that the model does not know: refuse its subset, or `drop` it and keep the rest")
}

func (f *conditionFlags) sized() bool { return f.cmd.Flags().Changed("size") }

func (f *conditionFlags) check() error {
	if f.size < 0 {
		return usagef("--size cannot be negative")
	}
	return nil
}

// inputs returns the paths of a command, and those that the flags name.
func (f *conditionFlags) inputs(paths ...string) []string {
	return append([]string{f.amongFile, f.excludeFile}, paths...)
}

// conditions returns what the flags ask of a model.
func (a *app) conditions(ctx context.Context, f *conditionFlags, m *model.Model) (c query.Conditions, err error) {
	c = query.Conditions{Given: f.given.labels(m.Catalogue), Unknown: f.unknown}
	if f.sized() {
		c.Size = &f.size
	}
	c.Among, err = a.listed(ctx, m, "among", f.among, f.amongFile)
	if err != nil {
		return c, err
	}
	c.Exclude, err = a.listed(ctx, m, "exclude", f.exclude, f.excludeFile)
	return c, err
}

// listed returns the items of a flag and of its file, or nil if there is neither. A list of
// stock is newer than the model, so the unknown items of a file are only reported.
func (a *app) listed(ctx context.Context, m *model.Model, flag string, typed labelsFlag, path string) ([]string, error) {
	if typed == nil && path == "" {
		return nil, nil
	}
	labels := append([]string{}, typed.labels(m.Catalogue)...)
	for _, label := range labels {
		if len(m.Known([]string{label})) == 0 && exists(label) {
			return nil, usagef("%s is no item of the model: for a file of items, use --%s-file", shown(label), flag)
		}
	}
	if path == "" {
		return labels, nil
	}
	inFile, err := data.ReadItems(ctx, data.Options{}, path)
	if err != nil && !errors.Is(err, data.ErrNoLabels) {
		return nil, err
	}
	known := m.Known(inFile)
	if len(known) == 0 && len(inFile) > 0 && flag == "among" {
		return nil, fmt.Errorf("%s: the model knows none of its items, such as %q", path, inFile[0])
	}
	if at := slices.IndexFunc(inFile, func(label string) bool { return len(m.Known([]string{label})) == 0 }); at >= 0 {
		a.notice("The model does not know %s of the %s in %s, such as %q, and never offers them.",
			count(len(inFile)-len(known)), counted(len(inFile), "item"), path, inFile[at])
	}
	return append(labels, known...), nil
}

const dropAdvice = "--unknown drop leaves out such an item, and keeps the rest"

// withDropAdvice names the flag that gets past an unknown item.
func (f *conditionFlags) withDropAdvice(err error) error {
	if errors.Is(err, model.ErrUnknownItem) && f.unknown != query.Drop {
		return fmt.Errorf("%w (%s)", err, dropAdvice)
	}
	return err
}

const sizeUsage = "keep to subsets of `K` items, the given ones among them (default the model's law of sizes)"
