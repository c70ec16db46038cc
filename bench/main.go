// Bench measures dppfit. Run it from the checkout:
//
//	go run ./bench suite [-only PATTERN] [-dir FOLDER]
//	go run ./bench baseline -python PYTHON -script baseline.py -data FOLDER
//	go run ./bench quality -data FOLDER [-mixtures]
//
// suite times every command and the main library calls on inputs that it makes
// from a seed. The others need public data sets, as docs/performance.md describes.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func main() {
	log.SetFlags(0)
	commands := map[string]func(args []string) error{
		"suite": suite, "baseline": baseline, "quality": quality,
		// The suite runs these in processes of their own, so that each has its own peak of memory.
		"generate": generate, "call": call,
	}
	if len(os.Args) < 2 || commands[os.Args[1]] == nil {
		log.Fatal("usage: go run ./bench suite|baseline|quality [flags]")
	}
	if err := commands[os.Args[1]](os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

// A bench is a folder to work in, with dppfit built in it.
type bench struct{ dir, dppfit string }

// withBench builds dppfit in dir or, if that is empty, in a folder that lasts for the call.
func withBench(dir string, f func(bench) error) (err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "dppfit-bench"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	b := bench{dir, filepath.Join(dir, "dppfit.exe")} // Windows needs the ending, and others don't mind it
	if out, err := exec.Command("go", "build", "-o", b.dppfit, "./cmd/fit").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return f(b)
}

// A cost is what a whole process took, and what it printed.
type cost struct {
	seconds   float64
	megabytes float64
	output    []byte
}

func (b bench) run(env []string, program string, args ...string) (cost, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), env...)
	start := time.Now()
	output, err := cmd.Output()
	seconds := time.Since(start).Seconds()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", strings.Join(args, " "), err, exit.Stderr)
	}
	if err != nil {
		return cost{}, err
	}
	return cost{seconds, peakMegabytes(cmd.ProcessState), output}, nil
}

// answer holds the JSON keys that the benchmarks read, from dppfit and from the baseline.
type answer struct {
	LogLikelihood float64    `json:"log_likelihood"`
	Evaluations   int        `json:"evaluations"`
	Iterations    int        `json:"iterations"`
	Seconds       float64    `json:"seconds"`
	Reached       bool       `json:"reached"`
	Prior         *float64   `json:"prior"`
	MPR           float64    `json:"mpr"`
	Components    []struct{} `json:"components"`
}

// ask runs a dppfit command for its JSON.
func (b bench) ask(args ...string) (answer, cost, error) {
	var a answer
	c, err := b.run(nil, b.dppfit, append(args, "--json", "--quiet")...)
	if err == nil {
		err = json.Unmarshal(c.output, &a)
	}
	return a, c, err
}

func (b bench) train(data string, flags ...string) (answer, cost, error) {
	return b.ask(append([]string{"train", data, "-o", "model.dpp", "--overwrite"}, flags...)...)
}
