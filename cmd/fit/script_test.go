package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"dppfit": main}) }

// TestScripts runs testdata/script/*.txtar. There $EXAMPLE is the folder of the
// bundled baskets, and the commands below are known besides testscript's own.
func TestScripts(t *testing.T) {
	example, err := filepath.Abs("../../examples/baskets")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Setup:               func(env *testscript.Env) error { env.Setenv("EXAMPLE", example); return nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scriptExits, "json": scriptJSON, "tidy": scriptTidy, "truncate": scriptTruncate,
		},
	})
}

// exits STATUS PROGRAM ARG... runs a program that must end with that status.
func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	err, status := ts.Exec(args[1], args[2:]...), 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err, status = nil, exit.ExitCode()
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("the exit status is %d", status)
	}
}

// json PATH WANT [TOLERANCE] checks a value in the last standard output.
// A path is written as "components.0.weight", and null as "null".
func scriptJSON(ts *testscript.TestScript, neg bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(args[0], ".") {
		found := false
		switch v := value.(type) {
		case map[string]any:
			value, found = v[key]
		case []any:
			if i, err := strconv.Atoi(key); err == nil && i < len(v) {
				value, found = v[i], true
			}
		}
		if !found {
			ts.Fatalf("there is no %q", key)
		}
	}
	got := strings.ReplaceAll(fmt.Sprint(value), "<nil>", "null")
	equal := got == args[1]
	if len(args) > 2 {
		x, isNumber := value.(float64)
		want, err := strconv.ParseFloat(args[1], 64)
		ts.Check(err)
		tolerance, err := strconv.ParseFloat(args[2], 64)
		ts.Check(err)
		equal = isNumber && math.Abs(x-want) <= tolerance
	}
	if equal == neg {
		ts.Fatalf("%s is %s", args[0], got)
	}
}

// tidy checks that no draft or lock was left behind.
func scriptTidy(ts *testscript.TestScript, _ bool, _ []string) {
	if litter := litter(ts.MkAbs(".")); litter != nil {
		ts.Fatalf("left behind: %q", litter)
	}
}

func litter(folder string) []string {
	drafts, _ := filepath.Glob(filepath.Join(folder, "*.draft"))
	locks, _ := filepath.Glob(filepath.Join(folder, "*.lock"))
	return append(drafts, locks...)
}

// truncate FILE cuts the last third off a file.
func scriptTruncate(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.Truncate(ts.MkAbs(args[0]), int64(len(ts.ReadFile(args[0]))*2/3)))
}
