package main

import (
	"slices"
	"testing"

	"github.com/spf13/cobra"
)

func TestSettingsBecomeFlags(t *testing.T) {
	for message, want := range map[string]string{
		`check Options.Separator.`:                            `check --separator.`,
		`pass Options.IDColumn "a,b" Options.Column "it's $"`: `pass --id-column a,b --column 'it'\''s $'`,
		`Options.Skip 2, or Options.Header "no"`:              `--skip 2, or --header no`,
		`Options.Column "a\x1bb"`:                             `--column "a\x1bb"`,
		`"Options.Column" is not in Options.Items`:            `"Options.Column" is not in --items`,
		`Options.Columns "a" of Sales.CSV`:                    `Options.Columns "a" of Sales.CSV`,
	} {
		if got := withFlags(message); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEverySettingHasARealFlag(t *testing.T) {
	commands := (&app{args: []string{"dppfit"}}).root().Commands()
	for setting, flag := range flagOf {
		if !slices.ContainsFunc(commands, func(c *cobra.Command) bool { return c.Flag(flag[len("--"):]) != nil }) {
			t.Errorf("%s becomes %s, which no command has", setting, flag)
		}
	}
}
