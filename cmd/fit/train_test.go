package main

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// runInProcess runs a command line, and returns its exit status and both streams.
func runInProcess(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, notices bytes.Buffer
	status = (&app{args: append([]string{"dppfit"}, args...), stdout: &out, stderr: &notices}).run(t.Context())
	return status, out.String(), notices.String()
}

func writeText(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestOddDataGetsASoundFit(t *testing.T) {
	for name, test := range map[string]struct{ subsets, items string }{
		"one item":              {"a\na\na\n", "a\n"},
		"one subset":            {"a,b\n", "a\nb\nc\n"},
		"identical subsets":     {strings.Repeat("a,b\n", 30), "a\nb\nc\n"},
		"item in every subset":  {strings.Repeat("a,b\na,c\na\na,b,d\n", 8), "a\nb\nc\nd\n"},
		"item in none":          {strings.Repeat("a,b\nb,c\na\nc,a\n", 8), "a\nb\nc\nd\n"},
		"only singletons":       {strings.Repeat("a\nb\nc\na\n", 8), "a\nb\nc\n"},
		"two always together":   {strings.Repeat("a,b\na,b,c\nc,d\nd\n", 8), "a\nb\nc\nd\n"},
		"a subset of all items": {strings.Repeat("a,b\nc\nb,d\n", 8) + "a,b,c,d\n", "a\nb\nc\nd\n"},
		"only all items":        {"a,b,c\na,b,c\n", "a\nb\nc\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeText(t, "d.txt", test.subsets)
			writeText(t, "items.txt", test.items)
			for _, law := range []string{"kdpp", "dpp", "nonempty"} {
				for _, prior := range []string{"auto", "0", "2"} {
					var trained, scored struct {
						LogLikelihood *float64 `json:"log_likelihood"`
					}
					status, stdout, stderr := runInProcess(t, "train", "d.txt", "--items", "items.txt", "--model", law, "--prior", prior, "--overwrite", "--json")
					if status != 0 || json.Unmarshal([]byte(stdout), &trained) != nil || trained.LogLikelihood == nil || *trained.LogLikelihood > 1e-9 {
						t.Errorf("%s, prior %s: status %d: %s%s", law, prior, status, stdout, stderr)
						continue
					}
					_, stdout, stderr = runInProcess(t, "eval", "d.dpp", "d.txt", "--json")
					if json.Unmarshal([]byte(stdout), &scored) != nil || scored.LogLikelihood == nil || math.Abs(*scored.LogLikelihood-*trained.LogLikelihood) > 1e-8 {
						t.Errorf("%s, prior %s: train gave %g, and eval %s%s", law, prior, *trained.LogLikelihood, stdout, stderr)
					}
				}
			}
			if _, stdout, _ := runInProcess(t, "train", "d.txt", "--overwrite"); stdout == "" || strings.Contains(stdout, "NaN") || strings.Contains(stdout, "%!") {
				t.Errorf("the summary is %q", stdout)
			}
		})
	}
}

func TestModelDoesNotDependOnFormatOrRowOrder(t *testing.T) {
	example, err := filepath.Abs("../../examples/baskets/test.parquet")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	_, stdout, stderr := runInProcess(t, "convert", example)
	rows := strings.Split(strings.TrimSpace(strings.NewReplacer(`["`, "", `"]`, "", `","`, ",").Replace(stdout)), "\n")
	if len(rows) != 2000 {
		t.Fatalf("%d rows: %s", len(rows), stderr)
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	writeText(t, "shuffled.txt", strings.Join(rows, "\n"))
	runInProcess(t, "train", example)
	runInProcess(t, "train", "shuffled.txt")
	want, _ := os.ReadFile("test.dpp")
	if got, err := os.ReadFile("shuffled.dpp"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the models differ (%v)", err)
	}
}

func TestModelName(t *testing.T) {
	for data, want := range map[string]string{
		"a/baskets.parquet": "baskets.dpp", "b.csv.GZ": "b.dpp", "v1.2.txt": "v1.2.dpp", "a/folder/": "folder.dpp", ".": "fit.dpp", "-": "stdin.dpp",
	} {
		if got := modelName(data); got != want {
			t.Errorf("modelName(%q) = %q, want %q", data, got, want)
		}
	}
}

func TestResumeCommand(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("another shell")
	}
	for _, test := range []struct {
		args  []string
		limit int
		want  string
	}{
		{[]string{"dppfit", "train", "--resume", "é.txt", "--max-iterations", "5"}, 0, "dppfit train é.txt --max-iterations 5 --resume"},
		{[]string{"dppfit", "train", "--max-iterations=5", "--separator", ";", "--", "-d"}, 50, "dppfit train --separator ';' --max-iterations 50 --resume -- -d"},
	} {
		if got := resumeCommand(test.args, test.limit); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}
