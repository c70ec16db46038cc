package data_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/internal/records"
	"github.com/dppfit/dppfit/subset"
)

var (
	formats = []records.Format{records.Parquet, records.Arrow, records.JSONLines, records.CSV}
	awkward = []string{"whole milk", "tea, green", `12" pizza`, "007", "7", "-3", "crème", "a;b", "x|y", "=1+1", "'=2", "@home", `back\slash`, "two\nlines", "日本", "a--b"}
)

// randomSets returns n subsets of the labels, and then one of them all.
func randomSets(random *rand.Rand, labels []string, n int) [][]string {
	sets := make([][]string, n)
	for r := range sets {
		for _, i := range random.Perm(len(labels))[:random.IntN(5)] {
			sets[r] = append(sets[r], labels[i])
		}
	}
	return append(sets, labels)
}

func wantSame(t *testing.T, name string, want *subset.Table, opts data.Options, write func(io.Writer) error) {
	t.Helper()
	var file bytes.Buffer
	if err := write(&file); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	opts.Stdin = &file
	if got, _, err := data.Read(t.Context(), opts, "-"); err != nil {
		t.Errorf("%s: %v", name, err)
	} else if got.Fingerprint() != want.Fingerprint() {
		t.Errorf("%s:\ngot  %.300q\nwant %.300q", name, strings.Join(show(got), " "), strings.Join(show(want), " "))
	}
}

func writeRecords(format records.Format, fields []records.Field, rows [][]any) func(io.Writer) error {
	return func(w io.Writer) error {
		out := records.NewWriter(w, format, fields...)
		for _, row := range rows {
			if err := out.Write(row...); err != nil {
				return err
			}
		}
		return out.Close()
	}
}

func TestEveryLayoutAndFormatGivesTheSameTable(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		labels := awkward
		if seed%2 == 1 {
			labels = strings.Fields("1 2 3 4 5 10 11 12 20 100")
		}
		sets := randomSets(random, labels, 5+random.IntN(1+int(seed*seed)))
		want := must(subset.FromLabels(sets, nil, nil))
		var lists, long, oneHot [][]any
		var flags []records.Field
		for _, label := range labels {
			flags = append(flags, records.Field{Name: label, Type: records.Integer})
		}
		for r, set := range sets {
			lists, long = append(lists, []any{r, set}), append(long, []any{"", r})
			for _, label := range set {
				long = append(long, []any{label, r})
			}
			row := make([]any, len(labels))
			for i, label := range labels {
				row[i] = min(1, slices.Index(set, label)+1)
			}
			oneHot = append(oneHot, row)
		}
		random.Shuffle(len(long), func(i, j int) { long[i], long[j] = long[j], long[i] })
		for _, format := range formats {
			name := fmt.Sprint("seed ", seed, " ", format)
			wantSame(t, name+" list", want, data.Options{}, writeRecords(format, []records.Field{{Name: "row", Type: records.Integer}, {Name: "bought", Type: records.Labels}}, lists))
			wantSame(t, name+" long", want, data.Options{}, writeRecords(format, []records.Field{{Name: "SKU", Type: records.Label}, {Name: "OrderID", Type: records.Integer}}, long))
			wantSame(t, name+" one-hot", want, data.Options{}, writeRecords(format, flags, oneHot))
			wantSame(t, name+" counts", want, data.Options{WeightColumn: "count"}, func(w io.Writer) error { return records.WriteTable(w, format, want) })
			wantSame(t, name+" writer", want, data.Options{}, func(w io.Writer) (err error) {
				out := records.NewSubsetWriter(w, format, false)
				for _, set := range sets {
					err = errors.Join(err, out.Write(set))
				}
				return errors.Join(err, out.Close())
			})
		}
	}
}

// Plain lists are neither misread nor asked about, whatever their shape.
func TestRandomListsAreReadWithoutFlags(t *testing.T) {
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 1))
		items, size := 4<<random.IntN(9), random.IntN(4) // 0 is any size
		label := []string{"%d", "item%d", "p%d", "tea, no. %d"}[seed%4]
		sets := make([][]string, 10<<random.IntN(6))
		for r := range sets {
			chosen := random.Perm(items)[:1+size+random.IntN(1+3*(1-min(1, size)))]
			if seed%3 == 0 {
				slices.Sort(chosen)
			}
			for _, i := range chosen {
				sets[r] = append(sets[r], fmt.Sprintf(label, i))
			}
		}
		wantSame(t, fmt.Sprint("seed ", seed), must(subset.FromLabels(sets, nil, nil)), data.Options{}, func(w io.Writer) error {
			out := csv.NewWriter(w)
			out.Comma = rune(",;\t"[seed/4%3])
			return out.WriteAll(sets)
		})
	}
}

func TestGraphsSurviveEveryFormat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	network := must(subset.NewNetwork(awkward))
	graphs := [][]int{{}}
	for range 50 {
		graphs = append(graphs, random.Perm(network.Len())[:random.IntN(9)])
	}
	want := must(subset.FromIndices(graphs, nil, network))
	for _, format := range formats {
		wantSame(t, string(format), want, data.Options{WeightColumn: "count", Items: awkward}, func(w io.Writer) error { return records.WriteTable(w, format, want) })
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	sets := randomSets(rand.New(rand.NewPCG(3, 4)), awkward, 120_000)
	rows := make([][]any, len(sets))
	for r, set := range sets {
		rows[r] = []any{set}
	}
	want := must(subset.FromLabels(sets, nil, nil))
	for threads := range 2 {
		wantSame(t, fmt.Sprint(threads), want, data.Options{Threads: threads}, writeRecords(records.Parquet, []records.Field{{Name: "items", Type: records.Labels}}, rows))
	}
}

func TestFromRecordsHeedsSlices(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{{Name: "pair", Type: arrow.FixedSizeListOf(2, arrow.PrimitiveTypes.Int32)}}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"pair": [1, 2]}, {"pair": null}, {"pair": [3, null]}]`))
	if err != nil {
		t.Fatal(err)
	}
	table, _, err := data.FromRecords(data.Options{}, record, record.NewSlice(1, 3))
	if err != nil || !slices.Equal(show(table), []string{"3*2", "1+2"}) {
		t.Errorf("got %v, %v", table, err)
	}
}

// full is a disk with room for so many bytes.
type full int

var errFull = errors.New("full")

func (f *full) Write(p []byte) (int, error) {
	if *f -= full(len(p)); *f < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestAFailedWriteIsReported(t *testing.T) {
	rows := make([][]any, 20_000)
	for r := range rows {
		rows[r] = []any{fmt.Sprint(r * r)}
	}
	for _, format := range formats {
		write := writeRecords(format, []records.Field{{Name: "item", Type: records.Label}}, rows)
		var whole bytes.Buffer
		for _, room := range []full{0, 70_000, full(must(&whole, write(&whole)).Len() - 1)} {
			wantError(t, write(&room), "full")
		}
	}
}
