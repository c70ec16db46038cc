package data_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/data"
)

// wantRead reads files of testdata/rare as one table.
func wantRead(t *testing.T, want, flags string, names ...string) {
	t.Helper()
	for n := range names {
		names[n] = "testdata/rare/" + names[n]
	}
	table, _, err := data.Read(t.Context(), options(flags), names...)
	if err != nil {
		t.Errorf("%s: %v", flags, err)
	} else if got := strings.Join(show(table), " "); got != want {
		t.Errorf("%s %s: got %q, want %q", names, flags, got, want)
	}
}

// Arrow's own readers fail on this, as they do on the LZ4 and BYTE_STREAM_SPLIT files of cases.tsv.
func TestFixedArraysMayBeDeltaEncoded(t *testing.T) {
	wantRead(t, " oat fig+fir", "", "fixed_delta.parquet")
}

func TestAPagesChecksumIsChecked(t *testing.T) {
	wantRead(t, " oat fig+fir", "", "checksums.parquet")
	content := must(os.ReadFile("testdata/rare/checksums.parquet"))
	wantError(t, readBytes(bytes.Replace(content, []byte("fig"), []byte("fog"), 1)), "checksum")
}
