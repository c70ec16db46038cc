package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/report"
)

type reportFlags struct {
	paths  []string
	top    int
	output outputFlags
	data   dataFlags
}

func (a *app) reportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report MODEL -o FILE.html",
		Short: "Write a page of findings and plots about a model",
		Long: `Write one self-contained HTML page: the segments, the pairs that the model keeps apart, what can
be identified, and the course of the fit. With subsets, lead with their substitutes and
complements, and add the model's fit to them and, if they are those of the fit, intervals.`,
		Example: `  dppfit report baskets.dpp -o baskets.html
  dppfit report baskets.dpp --data baskets.parquet -o baskets.html --overwrite`,
		Args: needs("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.report(cmd.Context(), &f, args[0]) },
	}
	f.output.register(cmd, "the HTML `file` to write")
	cmd.Flags().StringArrayVar(&f.paths, "data", nil, "compare the model with the subsets in this `file`; repeat it for more")
	cmd.Flags().IntVar(&f.top, "top", report.DefaultTop, "show `N` rows of each list before it is folded")
	f.data.register(cmd)
	return cmd
}

type reportResult struct {
	Output string `json:"output"`
}

func (a *app) report(ctx context.Context, f *reportFlags, path string) error {
	if f.top < 1 {
		return usagef("--top must be 1 or more")
	}
	if f.output.path == "" {
		return usagef("name the file to write with -o, as in -o report.html")
	}
	if err := f.output.check(append(f.paths, path)...); err != nil {
		return err
	}
	if err := f.output.checkName("a report", ".html"); err != nil {
		return err
	}
	m, err := a.loadModel(path)
	if err != nil {
		return err
	}
	options := report.Options{Title: filepath.Base(path), Top: f.top}
	if _, ofLog := m.Schema(); ofLog && f.paths != nil {
		a.notice("A model of candidates holds its own intervals, so --data is not read. To score a log, use eval.")
	} else if f.paths != nil {
		if options.Subsets, err = a.readSubsets(ctx, &f.data, f.paths, m.Catalogue.IsNetwork()); err != nil {
			return err
		}
	}
	a.phase("making the report")
	var html bytes.Buffer
	if err := report.Write(ctx, &html, m, options); err != nil {
		return fmt.Errorf("%s: %w", strings.Join(append([]string{path}, f.paths...), ", "), err)
	}
	if err := a.write(ctx, f.output.path, func(w io.Writer) error {
		_, err := html.WriteTo(w)
		return err
	}); err != nil {
		return err
	}
	return a.print(reportResult{f.output.path}, func(p *page) { p.field("Saved", "%s", f.output.path) })
}
