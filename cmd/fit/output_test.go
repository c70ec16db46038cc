//go:build unix

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/dppfit/dppfit/internal/enumerate"
)

const converted = "subset,item\n1,a\n1,b\n2,b\n2,c\n"

// startConvert starts a run that is writing out.csv, and that goes on until the returned pipe is closed.
func startConvert(t *testing.T, wrapper ...string) (*process, *os.File) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := syscall.Mkfifo("pipe", 0o600); err != nil {
		t.Fatal(err)
	}
	words := slices.Concat(wrapper, []string{"dppfit", "convert", "pipe", "-o", "out.csv"})
	p := startProcess(t, words[0], words[1:]...)
	pipe := enumerate.Must(os.OpenFile("pipe", os.O_WRONLY, 0)) // returns once dppfit reads
	t.Cleanup(func() { _ = pipe.Close() })
	enumerate.Must(pipe.WriteString("a,b\nb,c\n"))
	return p, pipe
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want || litter(".") != nil {
		t.Errorf("%s holds %q (%v), want %q; left behind: %q", path, got, err, want, litter("."))
	}
}

func TestSecondWriterOfAnOutputIsRefused(t *testing.T) {
	first, pipe := startConvert(t)
	writeText(t, "other.txt", "x,y\n")
	for _, overwrite := range []string{"--overwrite=false", "--overwrite"} {
		status, _, stderr := runInProcess(t, "convert", "other.txt", "-o", "out.csv", overwrite)
		if status != exitFailed || !strings.Contains(stderr, "another run") {
			t.Errorf("status %d: %s", status, stderr)
		}
	}
	_ = pipe.Close()
	if first.status() != exitDone {
		t.Errorf("status %d: %s", first.status(), &first.stderr)
	}
	wantContent(t, "out.csv", converted)
}

func TestFileThatAppearsMeanwhileIsKept(t *testing.T) {
	p, pipe := startConvert(t)
	writeText(t, "out.csv", "mine")
	_ = pipe.Close()
	if p.status() != exitFailed || !strings.Contains(p.stderr.String(), "another program") {
		t.Errorf("status %d: %s", p.status(), &p.stderr)
	}
	wantContent(t, "out.csv", "mine")
}

func TestSignalLeavesNoDraftOfAWriteThatIsStuck(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		p, _ := startConvert(t)
		if drafts, _ := filepath.Glob("*.draft"); len(drafts) != 1 {
			t.Fatalf("the drafts are %q", drafts)
		}
		_ = p.Process.Signal(signal)
		if p.status() != 128+int(signal) || litter(".") != nil || exists("out.csv") {
			t.Errorf("%v: status %d, litter %q: %s", signal, p.status(), litter("."), &p.stderr)
		}
	}
}

func TestNextRunClearsUpAfterAKilledOne(t *testing.T) {
	p, _ := startConvert(t)
	_ = p.Process.Kill()
	<-p.ended
	writeText(t, "other.txt", "x,y\n")
	runInProcess(t, "convert", "other.txt", "-o", "out.csv")
	wantContent(t, "out.csv", "subset,item\n1,x\n1,y\n")
}

func TestHangupIsIgnoredUnderNohup(t *testing.T) {
	p, pipe := startConvert(t, "nohup")
	_ = p.Process.Signal(syscall.SIGHUP)
	time.Sleep(2 * grace)
	_ = pipe.Close()
	if p.status() != exitDone {
		t.Errorf("status %d: %s", p.status(), &p.stderr)
	}
	wantContent(t, "out.csv", converted)
}

func TestClosedPipeOfMessagesLosesNoOutput(t *testing.T) {
	p, pipe := startConvert(t, "sh", "-c", `"$@" 2>&1 | true`, "sh")
	_ = pipe.Close()
	<-p.ended
	wantContent(t, "out.csv", converted)
}

func TestUnfinishedFitNeverReplacesAFinishedOne(t *testing.T) {
	writeSubstitutes(t, 16, 1000)
	runTrain(t, "d.txt")
	finished := enumerate.Must(os.ReadFile("d.dpp"))
	for _, resume := range []string{"--resume=false", "--resume"} {
		status, _, stderr := runInProcess(t, "train", "d.txt", "--max-iterations", "3", resume)
		if status != exitFailed || !strings.Contains(stderr, "--overwrite") || exists("d.dpp.ckpt") {
			t.Errorf("status %d: %s", status, stderr)
		}
		wantContent(t, "d.dpp", string(finished))
	}
	runTrain(t, "d.txt", "--max-iterations", "10000")
	wantContent(t, "d.dpp", string(finished))
	runTrain(t, "d.txt", "--max-iterations", "3", "--overwrite")
	if bytes.Equal(enumerate.Must(os.ReadFile("d.dpp")), finished) {
		t.Error("--overwrite left the finished model")
	}
}
