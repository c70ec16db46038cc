package data_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/subset"
)

// options parses flags as the command would.
func options(flags string) (opts data.Options) {
	targets := map[string]*string{
		"--layout": &opts.Layout, "--column": &opts.Column, "--id-column": &opts.IDColumn, "--weight-column": &opts.WeightColumn,
		"--separator": &opts.Separator, "--encoding": &opts.Encoding, "--header": &opts.Header, "--comment": &opts.Comment,
	}
	for words := strings.Fields(flags); len(words) > 0; words = words[1:] {
		switch words[0] {
		case "--keep-empty":
			opts.KeepEmpty = true
		case "--network":
			opts.Network = true
		case "--edge-columns":
			opts.EdgeColumns, words = strings.Split(words[1], ","), words[1:]
		case "--items":
			opts.Items, words = strings.Split(words[1], ","), words[1:]
		default:
			*targets[words[0]], words = words[1], words[1:]
		}
	}
	return opts
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Each file in testdata/cases.tsv gives the subsets in its answer, or an error with the cause.
func TestCases(t *testing.T) {
	causes := map[string][]string{
		"refuse/sales.csv":         {"which columns", `Options.IDColumn "InvoiceNo" Options.Column "StockCode"`},
		"refuse/till.csv":          {"which columns", "Options.IDColumn"},
		"refuse/latin1.csv":        {"line 2", "not UTF-8", "Options.Encoding"},
		"refuse/empty.csv":         {"no subsets"},
		"refuse/cut.parquet":       {"truncated"},
		"refuse/cut.arrows":        {"truncated"},
		"refuse/two_lists.parquet": {"viewed", "bought", "Options.Column"},
		"refuse/fractions.parquet": {"row 1", "fractions are not labels"},
	}
	for _, line := range strings.Split(strings.TrimSpace(string(must(os.ReadFile("testdata/cases.tsv")))), "\n")[1:] {
		fields := strings.Split(line, "\t")
		t.Run(fields[0], func(t *testing.T) {
			path := filepath.Join("testdata", fields[0])
			got, _, err := data.Read(t.Context(), options(fields[1]), path)
			if strings.HasPrefix(fields[2], "refuse:") {
				wantError(t, err, append(causes[fields[0]], path)...)
				return
			} else if err != nil {
				t.Fatal(err)
			}
			var sets [][]string
			for answer := range strings.Lines(string(must(os.ReadFile(filepath.Join("testdata", fields[2]))))) {
				var set []string
				if err := json.Unmarshal([]byte(answer), &set); err != nil {
					t.Fatal(err)
				}
				sets = append(sets, set)
			}
			want := must(subset.FromLabels(sets, nil, nil))
			if !slices.Equal(show(got), show(want)) {
				t.Errorf("got  %.300q\nwant %.300q", strings.Join(show(got), " "), strings.Join(show(want), " "))
			}
		})
	}
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %v, want one with %q", err, word)
		}
	}
}

// show returns each subset as "a+b", or as "a+b*3" with its weight.
func show(table *subset.Table) []string {
	shown := make([]string, table.Len())
	for r, w := range table.Weights() {
		if shown[r] = strings.Join(table.Catalogue().Labels(table.At(r)), "+"); w != 1 {
			shown[r] += "*" + string(must(json.Marshal(w)))
		}
	}
	return shown
}
