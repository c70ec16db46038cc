package main

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/records"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

type exportFlags struct {
	output    outputFlags
	component componentFlag
	matrix    string
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export MODEL -o FILE",
		Short: "Write a model's kernel as a matrix",
		Long: `Write the kernel of a model or a checkpoint as a matrix, at full precision:

  L       the kernel itself, with a header of labels
  K       the marginal kernel L(L + I)⁻¹
  factor  for each item, its quality q and unit features φ, so that L_ij = q_i φ_i·φ_j q_j`,
		Example: `  dppfit export baskets.dpp -o L.csv
  dppfit export baskets.dpp --matrix factor -o factor.parquet`,
		Args: needs("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.export(cmd.Context(), &f, args[0]) },
	}
	f.output.register(cmd, "the `file` to write: .csv, .npy or .parquet")
	cmd.Flags().StringVar(&f.matrix, "matrix", string(model.FormL), "the `form` to write: L, K or factor")
	f.component.register(cmd)
	return cmd
}

type exportResult struct {
	Output  string     `json:"output"`
	Matrix  model.Form `json:"matrix"`
	Rows    int        `json:"rows"`
	Columns int        `json:"columns"`
	Labels  []string   `json:"labels"`
}

func (a *app) export(ctx context.Context, f *exportFlags, path string) error {
	if f.output.path == "" {
		return usagef("name the file to write with -o, as in -o L.csv")
	}
	format, err := records.FormatOf(f.output.path, records.CSV, records.NumPy, records.Parquet)
	if err != nil {
		return usageError{err}
	}
	form, err := model.ParseForm(f.matrix)
	if err != nil {
		return usageError{err}
	}
	if err := f.output.check(path); err != nil {
		return err
	}
	m, err := a.loadModel(path)
	if err != nil {
		return err
	}
	component, err := f.component.index(m)
	if err != nil {
		return err
	}
	a.phase("finding the matrix")
	matrix, err := m.Export(component, form)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := a.write(ctx, f.output.path, func(w io.Writer) error { return records.WriteMatrix(w, format, headed(matrix, form)) }); err != nil {
		return err
	}
	if form == model.FormK && m.Law != likelihood.DPP {
		a.notice("K holds the inclusion probabilities of the full DPP. For those of this model, which is %s, use dppfit marginals.", m.Law)
	}
	result := exportResult{f.output.path, form, len(matrix.Labels), matrix.Cols, matrix.Labels}
	return a.print(result, func(p *page) {
		p.field("Matrix", "%s, %s by %s", form, count(result.Rows), count(result.Columns))
		if format == records.NumPy {
			p.field("Order", "by label, from %s to %s; --json lists them", p.label(matrix.Labels[0]), p.label(matrix.Labels[result.Rows-1]))
		}
		p.field("Saved", "%s", f.output.path)
	})
}

// headed names a matrix's columns.
func headed(m model.Matrix, form model.Form) records.Matrix {
	table := records.Matrix{Header: m.Labels, Rows: len(m.Labels), Row: m.Row}
	if form == model.FormFactor {
		table.RowLabels, table.Header = m.Labels, []string{"quality"}
		for feature := 1; feature < m.Cols; feature++ {
			table.Header = append(table.Header, "feature_"+strconv.Itoa(feature))
		}
	}
	return table
}
