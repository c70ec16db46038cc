package data_test

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/internal/records"
)

// smallFiles returns the contents of the small files in a folder of testdata.
func smallFiles(folder string) map[string][]byte {
	files := map[string][]byte{}
	for _, path := range must(filepath.Glob(filepath.Join("testdata", folder, "*.*"))) {
		if content := must(os.ReadFile(path)); len(content) < 6000 && !strings.Contains(path, ".want.") {
			files[path] = content
		}
	}
	return files
}

// stride thins out a walk over the bytes of a file, but for a long run.
func stride(short int) int {
	if os.Getenv("DPPFIT_LONG") != "" {
		return 1
	}
	return short
}

func readBytes(content []byte) error {
	opts := data.Options{Stdin: bytes.NewReader(content)}
	_, _, err := data.Read(context.Background(), opts, "-")
	return err
}

func TestATruncatedFileIsAnError(t *testing.T) {
	files := smallFiles("columnar")
	files["gzip"] = must(os.ReadFile("testdata/text/list.csv.gz"))
	for path, content := range files {
		for n := len(content) - 1; n >= 6; n -= stride(24) {
			if err := readBytes(content[:n]); err == nil || !strings.Contains(err.Error(), "truncated") {
				t.Fatalf("%s cut to %d bytes: %v", path, n, err)
			}
		}
	}
}

// wantFrugal fails if work on a small file panics, or takes memory as if it were large.
func wantFrugal(t *testing.T, what any, work func()) {
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(allocated)
	before := allocated[0].Value.Uint64()
	work()
	if metrics.Read(allocated); allocated[0].Value.Uint64()-before > 400<<20 {
		t.Errorf("%v: allocated %d MB", what, (allocated[0].Value.Uint64()-before)>>20)
	}
}

func TestADamagedFileNeitherPanicsNorExhaustsMemory(t *testing.T) {
	for path, content := range smallFiles("columnar") {
		step := stride(97)
		if strings.Contains(path, "pl_") && strings.HasSuffix(path, ".arrow") {
			step = 1 // a dictionary of string views declares how many buffers it has
		}
		for at := 0; at < len(content); at += step {
			for _, flip := range []byte{0xff, 0x80, 0x40, 0x01} {
				damaged := slices.Clone(content)
				damaged[at] ^= flip
				wantFrugal(t, []any{path, at, flip}, func() { _ = readBytes(damaged) })
			}
		}
	}
}

func FuzzColumnar(f *testing.F) {
	for _, content := range smallFiles("columnar") {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		wantFrugal(t, "Read", func() { _ = readBytes(content) })
	})
}

func FuzzText(f *testing.F) {
	for _, content := range smallFiles("text") {
		f.Add(content[:min(300, len(content))], uint8(0))
	}
	for _, text := range []string{"graph,source,target\n1,a,b\n2,,", ",a,b\na,1,0\nb,0,1", "[[1,2],\n[3]]", "items,n\n[np.int64(1) 2],3", "item,x\na,1"} {
		f.Add([]byte(text), uint8(1))
	}
	flags := []string{
		"", "--network", "--layout list", "--layout long", "--layout onehot", "--header yes", "--keep-empty --weight-column 2",
		"--id-column 1", "--column 2", "--column 1,2 --layout long", "--edge-columns 1,2", "--separator space", "--weight-column 1",
	}
	f.Fuzz(func(t *testing.T, content []byte, choice uint8) {
		opts := func() data.Options {
			opts := options(flags[int(choice)%len(flags)])
			opts.Stdin = bytes.NewReader(content)
			return opts
		}
		_, _, _, _ = data.ReadMatrix(t.Context(), opts(), "-")
		_, _ = data.ReadFeatures(t.Context(), opts(), "-")
		_, _ = data.ReadItems(t.Context(), opts(), "-")
		table, _, err := data.Read(t.Context(), opts(), "-")
		if err != nil {
			return
		}
		// What was read can be written and read again.
		again := data.Options{WeightColumn: "count", Items: append([]string{}, table.Catalogue().Names()...)}
		wantSame(t, "again", table, again, func(w io.Writer) error { return records.WriteTable(w, records.JSONLines, table) })
	})
}

func BenchmarkRead(b *testing.B) {
	path := cmp.Or(os.Getenv("DPPFIT_DATA"), "testdata/columnar/m_pa_dict_rg.parquet")
	for b.Loop() {
		if _, _, err := data.Read(b.Context(), data.Options{}, path); err != nil {
			b.Fatal(err)
		}
	}
}
