package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A job is a heading of the help, with its commands.
type job struct {
	title    string
	commands []*cobra.Command
}

// addJobs adds the commands to the root, each under the heading of its job.
func addJobs(root *cobra.Command, jobs []job) {
	for _, j := range jobs {
		root.AddGroup(&cobra.Group{ID: j.title, Title: j.title + ":"})
		for _, cmd := range j.commands {
			cmd.GroupID = j.title
			root.AddCommand(cmd)
		}
	}
	root.SetHelpCommandGroupID(jobs[len(jobs)-1].title)
	root.SetCompletionCommandGroupID(jobs[len(jobs)-1].title)
}

// A flagGroup is a heading of a command's help. One that names no flags takes all that are left.
type flagGroup struct {
	title string
	flags []string
}

// groupFlags makes a command's help list its flags under headings.
func groupFlags(cmd *cobra.Command, groups []flagGroup) {
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		out := cmd.OutOrStderr()
		fmt.Fprintf(out, "Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
		for _, g := range groups {
			fmt.Fprintf(out, "\n%s:\n%s", g.title, flagsOf(cmd, g, groups).FlagUsages())
		}
		_, err := fmt.Fprintf(out, "\nGlobal Flags:\n%s", cmd.InheritedFlags().FlagUsages())
		return err
	})
}

func flagsOf(cmd *cobra.Command, g flagGroup, all []flagGroup) *pflag.FlagSet {
	set := pflag.NewFlagSet(g.title, pflag.ContinueOnError)
	set.SortFlags = false
	for _, name := range g.flags {
		set.AddFlag(cmd.Flags().Lookup(name))
	}
	if g.flags == nil {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if flag.Name != "help" && !slices.ContainsFunc(all, func(other flagGroup) bool { return slices.Contains(other.flags, flag.Name) }) {
				set.AddFlag(flag)
			}
		})
	}
	return set
}
