package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// checkRepeats refuses a flag that takes one value and was given two, of which it would keep only the last.
func checkRepeats(cmd *cobra.Command, args []string) error {
	flags := pflag.NewFlagSet(cmd.Name(), pflag.ContinueOnError)
	flags.AddFlagSet(cmd.Flags())
	given := map[string]string{}
	var repeat error
	_ = flags.ParseAll(args, func(flag *pflag.Flag, value string) error { // cobra has reported any other error
		gathers := strings.HasSuffix(flag.Value.Type(), "Slice") || strings.HasSuffix(flag.Value.Type(), "Array")
		if earlier, twice := given[flag.Name]; twice && earlier != value && !gathers && repeat == nil {
			repeat = usagef("--%s takes one value, and was given both %q and %q", flag.Name, earlier, value)
		}
		given[flag.Name] = value
		return nil
	})
	return repeat
}
