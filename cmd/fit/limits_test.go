//go:build unix

package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/dppfit/dppfit/checkpoints"
)

func TestAdviceOnMemoryWorks(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("ulimit -v is not enforced")
	}
	writeSubstitutes(t, 4000, 8000)
	for _, limit := range []string{"ulimit -v 1600000", "export GOMEMLIMIT=100MiB"} {
		run := func(interacting string) *process {
			return startProcess(t, "sh", "-c", limit+" && exec dppfit train d.txt --threads 2 --prior 2 --max-iterations 12 --overwrite --interacting "+interacting)
		}
		refused := run("3000")
		status := refused.status()
		advice := regexp.MustCompile(`not enough memory.* --interacting (\d+)`).FindStringSubmatch(refused.stderr.String())
		if status != exitFailed || advice == nil || litter(".") != nil {
			t.Fatalf("%s: status %d: %.500s", limit, status, &refused.stderr)
		}
		if followed := run(advice[1]); followed.status() != exitDone {
			t.Errorf("%s: --interacting %s: status %d: %.500s", limit, advice[1], followed.status(), &followed.stderr)
		}
	}
}

func TestJobsThatCannotFitAreRefused(t *testing.T) {
	writeSubstitutes(t, 400, 2000)
	var matrix, features, path strings.Builder
	path.WriteString("graph,source,target\n")
	for i := range 400 {
		fmt.Fprintf(&matrix, "%s2%s\n", strings.Repeat("1,", i), strings.Repeat(",1", 399-i))
		fmt.Fprintf(&features, "i%d%s\n", i, strings.Repeat(",0.5", 400))
	}
	for node := range 2000 {
		fmt.Fprintf(&path, "1,n%d,n%d\n", node, node+1)
	}
	writeText(t, "L.csv", matrix.String())
	writeText(t, "features.csv", features.String())
	writeText(t, "path.csv", path.String())
	for _, line := range []string{
		"import L.csv", "train d.txt --kernel features --features features.csv", "train path.csv --kernel network",
		"train d.txt --kernel diagonal --components 256", "train d.txt --interacting 60 --components auto",
	} {
		p := startProcess(t, "sh", "-c", "GOMEMLIMIT=14MiB exec dppfit "+line+" -o m.dpp")
		if p.status() != exitFailed || !strings.Contains(p.stderr.String(), "not enough memory") || litter(".") != nil {
			t.Errorf("%s: status %d: %.500s", line, p.status(), &p.stderr)
		}
	}
}

// The eigenvalues of a long path take one call, which does not heed a context and lasts far longer than this test.
func TestSignalStopsAFitInTheMiddleOfALongStep(t *testing.T) {
	t.Chdir(t.TempDir())
	path := []byte("graph,source,target\n")
	for node := range 7000 {
		path = fmt.Appendf(path, "1,n%d,n%d\n", node, node+1)
	}
	writeText(t, "path.csv", string(path))
	p := startProcess(t, "sh", "-c", "exec dppfit train path.csv --kernel network --threads 1 2>log")
	for log := []byte{}; !strings.Contains(string(log), "fitting") && !strings.Contains(string(log), "starting the fit"); log, _ = os.ReadFile("log") {
		select {
		case <-p.ended:
			t.Fatalf("it ended without progress: %s", log)
		case <-time.After(20 * time.Millisecond):
		}
	}
	_ = p.Process.Signal(syscall.SIGTERM)
	status := p.status()
	state, err := checkpoints.Load("path.dpp.ckpt")
	if status != 143 || err != nil || litter(".") != nil {
		t.Fatalf("status %d, litter %q: %v", status, litter("."), err)
	}
	if state.Phase != checkpoints.Baseline {
		t.Errorf("it waited for the phase %q", state.Phase)
	}
}
