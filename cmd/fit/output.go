package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/safefile"
)

const replaceAdvice = "add --overwrite to replace it, or choose another name with -o"

// outputFlags are -o and --overwrite. Call check before the work, and app.write after it.
type outputFlags struct {
	path      string
	overwrite bool

	mu      sync.Mutex     // a signal releases the output from another goroutine
	lock    *safefile.Lock // from check to the end of the command
	writing atomic.Bool
	existed bool // at the time of check
}

func (o *outputFlags) register(cmd *cobra.Command, usage string) {
	cmd.Flags().VarP(o, "output", "o", usage)
	cmd.Flags().BoolVar(&o.overwrite, "overwrite", false, "replace the output if it exists")
}

// An outputFlags is the value of -o, so that outputOf can find it.
func (o *outputFlags) String() string        { return o.path }
func (o *outputFlags) Type() string          { return "string" }
func (o *outputFlags) Set(path string) error { o.path = path; return nil }

// outputOf returns a command's output, or nil if it has none.
func outputOf(cmd *cobra.Command) *outputFlags {
	flag := cmd.Flags().Lookup("output")
	if flag == nil {
		return nil
	}
	o, _ := flag.Value.(*outputFlags)
	return o
}

// check claims the output, and refuses one that exists without --overwrite. No output at all is fine.
func (o *outputFlags) check(inputs ...string) error {
	if o.path == "" {
		return nil
	}
	if err := o.claim(inputs...); err != nil {
		return err
	}
	if o.existed && !o.overwrite {
		return fmt.Errorf("%s exists: %s", o.path, replaceAdvice)
	}
	return nil
}

// claim keeps other runs from the output until the command ends. It refuses an
// output that is one of the inputs, that cannot be written, or that another run has claimed.
func (o *outputFlags) claim(inputs ...string) error {
	if err := checkNotInput(o.path, inputs); err != nil {
		return err
	}
	// A closed pipe, as after `2>&1 | head`, must not end work that goes to a file.
	signal.Ignore(syscall.SIGPIPE)
	o.mu.Lock()
	defer o.mu.Unlock()
	lock, err := safefile.TryLockHidden(o.path)
	if errors.Is(err, safefile.ErrLocked) {
		return fmt.Errorf("%w: wait for that run to end, or choose another name with -o", err)
	} else if err != nil {
		return err
	}
	o.lock = lock
	if lock.Inherited {
		safefile.Sweep(o.path)
	}
	o.existed = exists(o.path)
	return safefile.Check(o.path)
}

// checkStillFree refuses a file that has appeared since the claim, which other programs do not heed.
func (o *outputFlags) checkStillFree() error {
	if !o.overwrite && !o.existed && exists(o.path) {
		return errors.New("another program has made a file of that name meanwhile, which is left as it is")
	}
	return nil
}

// release gives up the claim. If the output is still being written, its draft goes too.
func (o *outputFlags) release() {
	if o == nil {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.lock == nil {
		return
	}
	if o.writing.Load() {
		safefile.Sweep(o.path)
	}
	_ = o.lock.Unlock() // the system drops it in any case
	o.lock = nil
}

// otherFormats are the extensions that promise what neither a model nor a page is.
var otherFormats = []string{".csv", ".tsv", ".parquet", ".jsonl", ".ndjson", ".json", ".npy", ".gz", ".xlsx", ".pdf", ".png", ".svg"}

// checkName refuses a name for a model or a page that would pass it off as another format.
func (o *outputFlags) checkName(content, extension string) error {
	given := filepath.Ext(o.path)
	if slices.Contains(otherFormats, strings.ToLower(given)) {
		return usagef("%s cannot be written as %s: name it %s", content, given, strings.TrimSuffix(o.path, given)+extension)
	}
	return nil
}

// checkNotInput refuses a file that is among the inputs, under any name, or in a folder that is.
func checkNotInput(path string, inputs []string) error {
	if file, err := filepath.EvalSymlinks(path); err == nil {
		for _, input := range inputs {
			if covers(input, file) {
				return fmt.Errorf("%s is an input, which is never replaced: choose another name with -o", path)
			}
		}
	}
	return nil
}

// covers reports whether an input is the file at path, or a folder above it.
func covers(input, path string) bool {
	in, err := os.Stat(input)
	if input == "-" {
		in, err = os.Stdin.Stat()
	}
	if err != nil {
		return false
	}
	path, _ = filepath.Abs(path)
	for below := ""; path != below; below, path = path, filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(in, info) {
			return true
		}
	}
	return false
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// write makes a file that appears whole or not at all. The writer is buffered,
// and fails once the context is cancelled.
func (a *app) write(ctx context.Context, path string, write func(io.Writer) error) error {
	defer a.within("writing %s", path)()
	output := a.output.Load()
	output.writing.Store(true)
	defer output.writing.Store(false)
	return safefile.Write(path, func(w io.Writer) error {
		if err := write(stoppable{ctx, w}); err != nil {
			return err
		}
		return output.checkStillFree()
	})
}

// stoppable is a writer that heeds a context.
type stoppable struct {
	ctx context.Context
	out io.Writer
}

func (s stoppable) Write(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.out.Write(p)
}
