// Command fit is dppfit: it learns determinantal point processes from observed
// subsets, and puts them to use. Build it with
//
//	go build -o dppfit ./cmd/fit
//
// This package holds flags, progress and printing. The work is the library's.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/machine"
	"github.com/dppfit/dppfit/internal/naming"
)

// jobs lists the commands in the order of the help.
func (a *app) jobs() []job {
	return []job{
		{"Fit a model, and judge it", []*cobra.Command{a.named(a.trainCommand()), a.evalCommand(), a.named(a.fisherCommand())}},
		{"See what the data holds", []*cobra.Command{a.named(a.pairsCommand()), a.named(a.inspectCommand()), a.named(a.reportCommand())}},
		{"Put a model to work", []*cobra.Command{
			a.named(a.completeCommand()), a.named(a.rerankCommand()), a.named(a.sampleCommand()), a.named(a.marginalsCommand()), a.named(a.serveCommand()),
		}},
		{"Convert files, and get help", []*cobra.Command{a.convertCommand(), a.named(a.exportCommand()), a.importCommand()}},
	}
}

// An app is one run of the program: its streams, and the flags of every command.
type app struct {
	args           []string
	stdout, stderr io.Writer

	json    bool
	quiet   bool
	threads int

	progress    progress
	progressOut io.Writer                   // standard error as it is, for the bar's own control characters
	output      atomic.Pointer[outputFlags] // of the command under way
	holds       atomic.Int32                // see hold
	hangups     chan os.Signal              // see notifyHangup
	nameFlags   nameFlags
	names       naming.Names // of the items under way

	known []string // the labels of the model that was loaded, which subsets are then read for

}

func main() {
	machine.KeepWithinLimits()
	a := &app{args: os.Args, stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(a.untilSignal(a.run))
}

// The exit statuses. A signal gives 128 + its number.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// run carries out the command line, reports any error, and returns the exit status.
func (a *app) run(ctx context.Context) (status int) {
	a.guardStreams()
	defer func() {
		if p := recover(); p != nil {
			fmt.Fprintf(a.stderr, "dppfit: internal error: %v\n", p)
			status = exitFailed
		}
	}()
	cmd, err := a.root().ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	if ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))) {
		return exitFailed // untilSignal knows the status
	}
	fmt.Fprintf(a.stderr, "dppfit: %s\n", withFlags(err.Error()))
	if _, ok := errors.AsType[failure](err); ok {
		return exitFailed
	}
	fmt.Fprintf(a.stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	return exitUsage
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "dppfit",
		Short: "Learn determinantal point processes from observed subsets",
		Example: `  dppfit train baskets.parquet
  dppfit pairs baskets.parquet
  dppfit complete baskets.dpp --given bread,butter`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetArgs(a.args[1:])
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "print no progress or notices")
	flags.IntVar(&a.threads, "threads", 0, "use at most `N` threads, which changes no result (default all cores)")
	addJobs(root, a.jobs())
	for _, cmd := range root.Commands() {
		cmd.RunE = a.wrap(cmd.RunE)
		cmd.Flags().SortFlags = false
	}
	return root
}

// wrap applies the common flags before a command, and marks the errors of its work.
func (a *app) wrap(run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := checkRepeats(cmd, a.args[1:]); err != nil {
			return err
		}
		if a.threads < 0 {
			return usagef("--threads cannot be negative")
		}
		if a.threads > 0 && a.threads < runtime.GOMAXPROCS(0) {
			runtime.GOMAXPROCS(a.threads) // the library never uses more
		}
		a.output.Store(outputOf(cmd))
		a.phase("working")
		if !a.quiet {
			a.progress.begin(a.progressOut)
		}
		defer a.cleanUp()
		err := run(cmd, args)
		if _, usage := errors.AsType[usageError](err); err != nil && !usage {
			return failure{err}
		}
		return err
	}
}

// A failure is an error of the work. All others, cobra's too, are of usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

type usageError struct{ error }

// usagef returns an error of the command line, for which the exit status is 2.
func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// needs checks a command's arguments against their names. A last name that
// ends in "..." stands for one or more.
func needs(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		last := names[len(names)-1]
		switch open := last[len(last)-1] == '.'; {
		case len(args) < len(names):
			return usagef("%s is missing from: dppfit %s", names[len(args)], cmd.Use)
		case len(args) > len(names) && !open:
			return usagef("%q is one argument too many for: dppfit %s", args[len(names)], cmd.Use)
		}
		return nil
	}
}

// version returns what the Go tool recorded of the checkout.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
