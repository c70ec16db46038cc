package data_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/internal/records"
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

func TestAnIDIsTheSameHoweverItIsStored(t *testing.T) {
	wantRead(t, "z a+b+c+d+e+f+g", "", "day_ms.parquet", "day_int96.parquet", "day_date32.parquet", "day_date64.arrow", "day_s.arrow", "day.csv")
	wantRead(t, "z a+b", "", "binary.parquet", "binary.arrow")
	wantRead(t, "z a+b", "", "decimal.parquet", "decimal64.arrow") // the ids differ in their 17th digit
	wantRead(t, "z a+b", "", "clock.parquet", "clock.arrow")
	wantRead(t, "z a+b", "", "duration.arrow")
}

func TestAColumnThatCannotBeReadMattersOnlyIfItIsUsed(t *testing.T) {
	for name, unread := range map[string][2]string{"new_types.parquet": {"place", "GEOMETRY"}, "encrypted_column.parquet": {"card", "encrypted"}} {
		wantRead(t, "z a+b", "--id-column order --column item", name)
		_, _, err := data.Read(t.Context(), data.Options{IDColumn: "order", Column: unread[0]}, "testdata/rare/"+name)
		wantError(t, err, unread[1], "not supported")
	}
}

func TestZstdMayStartWithAFrameToSkip(t *testing.T) { wantRead(t, "z a+b", "", "skippable.csv.zst") }

func TestHalfFloatsAreExact(t *testing.T) {
	want := []float64{0x1p-24, -0x3p-16, 1.5, 65504}
	for _, name := range []string{"half.parquet", "half.arrow"} {
		if f := must(data.ReadFeatures(t.Context(), data.Options{}, "testdata/rare/"+name)); !slices.Equal(f.Values, want) {
			t.Errorf("%s: got %v", name, f.Values)
		}
	}
	if _, _, got, err := data.ReadMatrix(t.Context(), data.Options{}, "testdata/rare/half.npy"); !slices.Equal(got, want) {
		t.Errorf("NumPy's version 3: got %v, %v", got, err)
	}
}

// Between its first eight bytes and its footer, an Arrow file is a stream, which the reader takes only with its end marker.
func TestAnArrowFileHoldsAWholeStream(t *testing.T) {
	for want, rows := range map[string][][]any{"<nil>": {{[]string{"a"}}}, "there are no subsets": nil} {
		var file bytes.Buffer
		content := must(&file, writeRecords(records.Arrow, []records.Field{{Name: "items", Type: records.Labels}}, rows)(&file)).Bytes()
		end := len(content) - len("sizeARROW1")
		stream := content[8 : end-int(binary.LittleEndian.Uint32(content[end:]))]
		if got := fmt.Sprint(readBytes(stream), readBytes(content)); strings.Count(got, want) != 2 {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
