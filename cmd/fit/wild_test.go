package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Each command in wild/cases.tsv prints the subsets of its answer, or is refused with its cause.
func TestFilesFromTheWild(t *testing.T) {
	causes := map[string]string{
		"features-bracket-negatives.csv": "number in brackets", "spmf-utility.txt": "SPMF utilities", "spmf-markers.txt": "SPMF markers",
		"libsvm-multilabel.txt": "libsvm", "id-nan.csv": "an item but no id", "ids-in-e-notation.csv": "lost digits",
		"comment-inside.csv": "may be a comment", "spmf-named.txt": "@ITEM", "matrix-market.mtx": "Matrix Market",
		"double-colon-with-bars.dat": "--separator ::",
		"onehot-stray-cell.csv":      `line 4: column "fig"`, "json-playlists.json": "nested", "json-comment.jsonl": "--skip 1",
		"weka.arff": "ARFF", "complex-kernel.csv": "numbers are complex", "short-id-first.txt": "does column 1 name the subsets?",
	}
	t.Chdir("../../data/testdata/wild")
	cases, err := os.ReadFile("cases.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(cases)), "\n")[1:] {
		fields := strings.Split(line, "\t")
		args, cause := strings.Fields("dppfit -q "+fields[0]), ""
		for n, arg := range args {
			cause += causes[arg]
			args[n] = strings.Replace(arg, "m.dpp", filepath.Join(t.TempDir(), "m.dpp"), 1)
		}
		var stdout, stderr bytes.Buffer
		status := (&app{args: args, stdout: &stdout, stderr: &stderr}).run(t.Context())
		if (status == exitDone) != (cause == "") || !strings.Contains(stderr.String(), cause) {
			t.Errorf("%s: status %d, %s", fields[0], status, &stderr)
		} else if want, err := os.ReadFile(fields[1]); cause == "" && err == nil && !slices.Equal(setsIn(t, stdout.Bytes()), setsIn(t, want)) {
			t.Errorf("%s: got %s", fields[0], &stdout)
		}
	}
}

func setsIn(t *testing.T, lines []byte) (sets []string) {
	for line := range bytes.Lines(lines) {
		var set []string
		if err := json.Unmarshal(line, &set); err != nil {
			t.Fatal(err)
		}
		slices.Sort(set)
		sets = append(sets, strings.Join(set, "+"))
	}
	slices.Sort(sets)
	return sets
}
