package data_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/internal/records"
)

func TestMatricesSurviveEveryFormat(t *testing.T) {
	for _, labels := range [][]string{awkward, {"1", "10", "2"}, {"0", "1"}, {"only"}, {"5"}, {"index", "item", "NA"}, {"[a]", "(b)"}} {
		n, random := len(labels), rand.New(rand.NewPCG(5, 6))
		want := make([]float64, n*n)
		for i := range want {
			want[i] = random.NormFloat64() * []float64{1, 1e-300, 1e20, 0}[i%4]
		}
		for _, format := range append(formats, records.NumPy) {
			var file bytes.Buffer
			m := records.Matrix{Header: labels, Rows: n, Row: func(i int, dst []float64) { copy(dst, want[i*n:]) }}
			opts := data.Options{Stdin: must(&file, records.WriteMatrix(&file, format, m))}
			if format == records.NumPy {
				opts.Items = labels
			}
			gotLabels, gotN, got, err := data.ReadMatrix(t.Context(), opts, "-")
			if err != nil || gotN != n || !slices.Equal(gotLabels, labels) || !slices.Equal(got, want) {
				t.Errorf("%s of %q: got %q, %d, %v", format, labels, gotLabels, gotN, err)
			}
		}
	}
}

func TestFormulasStayText(t *testing.T) {
	var file bytes.Buffer
	labels := []string{"=1+1", "+A1", "-2+3", "@x", "-3", "o'clock", "'=1"}
	m := records.Matrix{Header: labels, RowLabels: labels[:1], Rows: 1, Row: func(_ int, dst []float64) { dst[0] = -0.5 }}
	rows := must(csv.NewReader(must(&file, records.WriteMatrix(&file, records.CSV, m))).ReadAll())
	if got, want := fmt.Sprint(rows[0], rows[1][:2]), "[item '=1+1 '+A1 '-2+3 '@x -3 o'clock ''=1] ['=1+1 -0.5]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func stdin(text string) data.Options {
	return data.Options{Stdin: strings.NewReader(strings.ReplaceAll(text, "/", "\n"))}
}

func TestReadMatrix(t *testing.T) {
	for text, want := range map[string]string{
		",a,b/a,1,0.5/b,0.5,2":       "[a b] [1 0.5 0.5 2]",
		",0,1/a,1,0.5/b,0.5,2":       "[a b] [1 0.5 0.5 2]",
		",a,b/0,1,0.5/1,0.5,2":       "[a b] [1 0.5 0.5 2]",
		"item,7,8/7,1,0.5/8,0.5,2":   "[7 8] [1 0.5 0.5 2]",
		"Kernel//a;b/1;0,5/0,5;2//":  "[a b] [1 0.5 0.5 2]",
		"7,b/1,0.5/0.5,2":            "[7 b] [1 0.5 0.5 2]",
		"1.0e+00 5e-01/5e-01 2.0e+0": "[0 1] [1 0.5 0.5 2]",
		"[[1, 0.5], [0.5, 2]]":       "[0 1] [1 0.5 0.5 2]",
		"a,b/1,0.5":                  "square",
		"a,a/1,0/0,1":                "repeated",
		"a,b/1,nan/0,1":              `line 2: column "b": a number is missing`,
		",a,b/b,1,0/a,0,1":           "same order",
	} {
		labels, _, values, err := data.ReadMatrix(t.Context(), stdin(text), "-")
		if got := fmt.Sprint(labels, values, err); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestReadFeatures(t *testing.T) {
	const letters, numbers = "[a b] 2 [1 0.5 0 -2]", "[7 8] 2 [1 0.5 0 -2]"
	for text, want := range map[string]string{
		"a,1,0.5/b,0,-2":                         letters,
		"7,1,0.5/8,0,-2":                         numbers,
		"item,0,1/a,1,0.5/b,0,-2":                letters,
		"thing,0,1/7,1,0.5/8,0,-2":               numbers,
		",0,1/a,1,0.5/b,0,-2":                    letters,
		",name,x,y/0,a,1,0.5/1,b,0,-2":           letters,
		"Embeddings//x;y;id/1;0,5;7/0;-2;8/;;":   numbers,
		`sku,v/a,"[1, 0.5]"/b,[ 0. -2.]`:         letters,
		`{"v":[1,0.5],"k":7}/{"v":[0,-2],"k":8}`: numbers,
		"2 2/a 1 0.5 /b 0 -2 ":                   letters,
		`, 1 0.5/" 0 -2`:                         `[, "] 2 [1 0.5 0 -2]`,
		`{"a": [1, 0.5], "b": [0, -2]}`:          letters,
		"7.0,1,0.5/8.0,0,-2":                     numbers,
		"a,1,0.5/b,0,-2/Total,1,-1.5":            letters,
		"a,(1.25),1/b,(2),1":                     "in brackets",
		"a,NaN,1/b,0,1":                          `item "a": column "2": a number is missing or NaN`,
		"item,x,y/a,1,/b,0,1":                    `item "a": column "y": a number is missing`,
		"item,x/a,inf":                           `item "a"`,
		"item,x/a,1/a,2":                         `item "a" already has features, in line 2`,
		`item,v/a,"[1, 2]"/b,[1]`:                `item "b": it has 1 numbers`,
		"0.5,0.25/0.1,0.2":                       "no column holds labels",
	} {
		f, err := data.ReadFeatures(t.Context(), stdin(text), "-")
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(f.Labels, f.Dim, f.Values)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
