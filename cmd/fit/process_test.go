//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/dppfit/dppfit/checkpoints"
)

// A process is dppfit running in the background.
type process struct {
	*exec.Cmd
	stderr bytes.Buffer
	ended  chan struct{}
}

func startProcess(t *testing.T, name string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), name, args...), ended: make(chan struct{})}
	p.Stderr = &p.stderr
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.Wait() // status tells how it ended
		close(p.ended)
	}()
	t.Cleanup(func() { <-p.ended })
	return p
}

// status waits for the end, and returns −1 if a signal killed the process.
func (p *process) status() int {
	<-p.ended
	return p.ProcessState.ExitCode()
}

// awaitFile returns once the running process has made the file.
func (p *process) awaitFile(t *testing.T, path string) {
	t.Helper()
	for !exists(path) {
		select {
		case <-p.ended:
			t.Fatalf("it ended without %s: %s", path, &p.stderr)
		case <-time.After(200 * time.Microsecond):
		}
	}
}

func runTrain(t *testing.T, args ...string) {
	t.Helper()
	if p := startProcess(t, "dppfit", append([]string{"train"}, args...)...); p.status() != 0 {
		t.Fatalf("status %d: %s", p.status(), &p.stderr)
	}
}

func wantSameModel(t *testing.T, path, unbroken string) {
	t.Helper()
	got, err1 := os.ReadFile(path)
	want, err2 := os.ReadFile(unbroken)
	if err := errors.Join(err1, err2); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s differs from %s (%v)", path, unbroken, err)
	}
	if left := litter("."); left != nil || exists(path+checkpoints.Suffix) {
		t.Errorf("the checkpoint or %q was left behind", left)
	}
}

// writeSubstitutes enters a new folder and writes "d.txt", whose subsets hold at most one of each pair of items.
func writeSubstitutes(t *testing.T, items, subsets int) {
	t.Helper()
	t.Chdir(t.TempDir())
	r := rand.New(rand.NewPCG(1, 2))
	var text []byte
	for range subsets {
		for _, pair := range r.Perm(items / 2)[:2+r.IntN(5)] {
			text = fmt.Appendf(text, "i%d,", 2*pair+r.IntN(2))
		}
		text[len(text)-1] = '\n'
	}
	if err := os.WriteFile("d.txt", text, 0o666); err != nil {
		t.Fatal(err)
	}
}

func longRun() bool { return os.Getenv("DPPFIT_LONG") != "" }

func TestKilledFitsEndWithTheSameBytes(t *testing.T) {
	items, kills := 16, 8
	if longRun() {
		items, kills = 60, 50
	}
	writeSubstitutes(t, items, 3000)
	start := time.Now()
	runTrain(t, "d.txt", "-o", "unbroken.dpp", "--checkpoint-every", "0s")
	span := time.Since(start) / 4

	r := rand.New(rand.NewPCG(3, 4))
	for resumed, runs := 0, 0; resumed < kills; runs++ {
		if runs > 50*kills {
			t.Fatalf("only %d kills left a checkpoint", resumed)
		}
		p := startProcess(t, "dppfit", "train", "d.txt", "--resume", "--checkpoint-every", "0s", "--threads", fmt.Sprint(1+runs%2))
		select {
		case <-p.ended:
		case <-time.After(time.Duration(r.ExpFloat64() * float64(span))):
			_ = p.Process.Kill() // it may just have ended
		}
		switch status := p.status(); {
		case status == 0:
			wantSameModel(t, "d.dpp", "unbroken.dpp")
		case status != -1:
			t.Fatalf("status %d: %s", status, &p.stderr)
		case exists("d.dpp.ckpt"):
			resumed++
		}
	}
	runTrain(t, "d.txt", "--resume")
	wantSameModel(t, "d.dpp", "unbroken.dpp")
}

func TestSignalSavesAndTellsHowToResume(t *testing.T) {
	writeSubstitutes(t, 60, 3000)
	const output = "it's $mine.dpp"
	runTrain(t, "d.txt", "--prior", "2", "-o", "unbroken.dpp")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		p := startProcess(t, "dppfit", "train", "d.txt", "--prior", "2", "-o", output, "--checkpoint-every", "0s")
		p.awaitFile(t, output+checkpoints.Suffix)

		// While the first run is held up, a second one must keep off its files.
		_ = p.Process.Signal(syscall.SIGSTOP)
		second := startProcess(t, "dppfit", "train", "d.txt", "-o", output, "--overwrite")
		if second.status() != 1 || !strings.Contains(second.stderr.String(), "another run") {
			t.Errorf("a second run: status %d: %s", second.status(), &second.stderr)
		}
		_ = p.Process.Signal(signal)
		_ = p.Process.Signal(syscall.SIGCONT)

		if p.status() != 128+int(signal) || !exists(output+checkpoints.Suffix) || litter(".") != nil {
			t.Fatalf("%v: status %d, litter %q: %s", signal, p.status(), litter("."), &p.stderr)
		}
		lines := strings.Split(strings.TrimSpace(p.stderr.String()), "\n")
		if resumed := startProcess(t, "sh", "-c", lines[len(lines)-1]); resumed.status() != 0 {
			t.Fatalf("%s: %s", lines[len(lines)-1], &resumed.stderr)
		}
		wantSameModel(t, output, "unbroken.dpp")
	}
}

func TestSignalEndsARunThatWaitsForInput(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := syscall.Mkfifo("pipe", 0o600); err != nil {
		t.Fatal(err)
	}
	p := startProcess(t, "dppfit", "train", "pipe")
	pipe, err := os.OpenFile("pipe", os.O_WRONLY, 0) // returns once dppfit reads
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	_ = p.Process.Signal(syscall.SIGINT)
	if p.status() != 130 || litter(".") != nil {
		t.Errorf("status %d, litter %q: %s", p.status(), litter("."), &p.stderr)
	}
}

func TestFullDiskIsReportedAndLosesNothing(t *testing.T) {
	writeSubstitutes(t, 16, 1000)
	runTrain(t, "d.txt", "--prior", "2", "--max-iterations", "3")
	before, _ := os.ReadFile("d.dpp.ckpt")
	for every, file := range map[string]string{"0s": "d.dpp.ckpt", "1h": "d.dpp"} {
		p := startProcess(t, "sh", "-c", "ulimit -f 1 && exec dppfit train d.txt --prior 2 --resume --checkpoint-every "+every)
		if p.status() != 1 || !strings.Contains(p.stderr.String(), "cannot write "+file+": file too large") {
			t.Errorf("status %d: %s", p.status(), &p.stderr)
		}
		if after, _ := os.ReadFile("d.dpp.ckpt"); len(after) == 0 || !bytes.Equal(before, after) || litter(".") != nil {
			t.Fatalf("the checkpoint changed, or %q was left", litter("."))
		}
	}
}
