package main

import (
	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/archive"
)

func (a *app) inspectCommand() *cobra.Command {
	var data dataFlags
	var top int
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Summarise a data file, a model or a checkpoint",
		Long:  "Summarise a data file, a model or a checkpoint, told apart by their contents. Data may be several files.",
		Example: `  dppfit inspect baskets.parquet
  dppfit inspect baskets.dpp --top 20
  dppfit inspect baskets.dpp.ckpt`,
		Args: needs("FILE..."),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch kind := archive.KindOf(args[0]); {
			case top < 0:
				return usagef("--top cannot be negative")
			case kind == archive.Foreign:
				return a.inspectData(cmd.Context(), &data, args)
			case len(args) > 1:
				return usagef("%s is a %s: inspect one at a time", args[0], kind)
			case kind == archive.Checkpoint:
				return a.inspectCheckpoint(args[0])
			}
			return a.inspectModel(cmd.Context(), args[0], top)
		},
	}
	cmd.Flags().IntVar(&top, "top", 10, "list a model's `N` likeliest items and strongest pairs, or all for 0")
	data.register(cmd)
	return cmd
}
