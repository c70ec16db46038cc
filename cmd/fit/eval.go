package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/likelihood"
)

type evalFlags struct {
	data dataFlags
}

func (a *app) evalCommand() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval MODEL DATA...",
		Short: "Score subsets under a model",
		Long: `Score subsets under a model or a checkpoint. Likelihoods are means, in nats a subset.
A subset that holds an item unknown to the model is skipped and counted.`,
		Example: "  dppfit eval baskets.dpp test.parquet",
		Args:    needs("MODEL", "DATA..."),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.eval(cmd.Context(), &f, args[0], args[1:]) },
	}
	f.data.register(cmd)
	return cmd
}

type evalResult struct {
	Subsets            number `json:"subsets"`
	LogLikelihood      number `json:"log_likelihood"`
	JointLogLikelihood number `json:"joint_log_likelihood"`
	Skipped            number `json:"skipped"`
	Impossible         number `json:"impossible"`
}

func (a *app) eval(ctx context.Context, f *evalFlags, modelPath string, dataPaths []string) error {
	m, err := a.loadModel(modelPath)
	if err != nil {
		return err
	}
	table, err := a.readSubsets(ctx, &f.data, dataPaths, m.Catalogue.IsNetwork())
	if err != nil {
		return err
	}
	s, err := m.Score(table)
	if err != nil {
		return err
	}
	result := evalResult{number(s.Subsets), number(s.LogLikelihood), number(s.JointLogLikelihood), number(s.Skipped), number(s.Impossible)}
	return a.print(result, func(p *page) {
		p.field("Subsets", "%s", count(s.Subsets))
		if s.Skipped > 0 {
			p.field("Skipped", "%s more, with an item that the model does not know", count(s.Skipped))
		}
		if s.Impossible > 0 {
			p.field("Impossible", "%s, of probability zero under the model", count(s.Impossible))
		}
		p.field("Log-likelihood", "%s", nats(s.LogLikelihood, m.Law))
		if m.Law == likelihood.KDPP {
			p.field("Joint", "%.4f nats a subset, with the law of sizes", s.JointLogLikelihood)
		}
	})
}
