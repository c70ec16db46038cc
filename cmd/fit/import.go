package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

type importFlags struct {
	output  outputFlags
	law     string
	sizes   []int
	items   string
	options data.Options
}

func (a *app) importCommand() *cobra.Command {
	var f importFlags
	cmd := &cobra.Command{
		Use:   "import KERNEL -o MODEL",
		Short: "Make a model of a kernel matrix",
		Long: `Make a model of a kernel L, given as .csv, .npy or .parquet in the way that export writes it.
The matrix must be symmetric and positive semidefinite, up to rounding.`,
		Example: `  dppfit import L.csv -o mine.dpp
  dppfit import L.npy --items labels.txt --size 2,3 -o mine.dpp`,
		Args: needs("KERNEL"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.importKernel(cmd.Context(), &f, args[0]) },
	}
	f.output.register(cmd, "the model `file` to write")
	flags := cmd.Flags()
	flags.IntSliceVar(&f.sizes, "size", nil, "make a kdpp in which these `sizes` are equally likely")
	flags.StringVar(&f.law, "model", "", "the `law` of a subset: dpp, nonempty or kdpp (default dpp, or kdpp with --size)")
	flags.StringVar(&f.items, "items", "", "a `file` that labels the rows of a matrix without a header, a label a line")
	flags.StringVar(&f.options.Separator, "separator", "", "the `character` between the cells of a text file (default recognised)")
	flags.StringVar(&f.options.Encoding, "encoding", "", "the `name` of a text file's encoding (default UTF-8)")
	return cmd
}

func (f *importFlags) chosenLaw() (likelihood.Law, error) {
	switch law, sized := likelihood.Law(f.law), len(f.sizes) > 0; {
	case law == "" && sized:
		return likelihood.KDPP, nil
	case law == "":
		return likelihood.DPP, nil
	case law.Check() != nil:
		return "", usageError{law.Check()}
	case sized != (law == likelihood.KDPP):
		return "", usagef("--model kdpp needs --size, and the other models take none")
	default:
		return law, nil
	}
}

type importResult struct {
	Output string         `json:"output"`
	Items  int            `json:"items"`
	Model  likelihood.Law `json:"model"`
	Rank   int            `json:"rank"`
}

func (a *app) importKernel(ctx context.Context, f *importFlags, path string) error {
	if f.output.path == "" {
		return usagef("name the model with -o, as in -o mine.dpp")
	}
	law, err := f.chosenLaw()
	if err != nil {
		return err
	}
	if err := f.output.check(path, f.items); err != nil {
		return err
	}
	if err := f.output.checkName("a model", ".dpp"); err != nil {
		return err
	}
	if f.items != "" {
		if f.options.Items, err = data.ReadItems(ctx, f.options, f.items); err != nil {
			return err
		}
	}
	a.phase("reading %s", path)
	labels, n, values, err := data.ReadMatrix(ctx, f.options, path)
	if err != nil {
		return err
	}
	a.phase("factorising the matrix")
	m, err := model.FromMatrix(labels, law, mat.NewDense(n, n, values), f.sizes...)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := a.saveModel(m, &f.output); err != nil {
		return err
	}
	return a.print(importResult{f.output.path, n, law, m.Rank()}, func(p *page) {
		p.field("Model", "%s over %s, with a kernel of rank %s", law, counted(n, "item"), count(m.Rank()))
		p.field("Saved", "%s", f.output.path)
	})
}
