package archive

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func encode(t rapid.TB, c *Contents, version int) []byte {
	var b bytes.Buffer
	if err := c.write(&b, version); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func decode(b []byte) (*Contents, error) {
	return read(io.NewSectionReader(bytes.NewReader(b), 0, int64(len(b))))
}

func sample(kind Kind) *Contents {
	return &Contents{kind, 1, []string{"a", "b"}, map[string]string{"model": "dpp"}, map[string][]float64{"x": {1, 2, 3}}}
}

func TestRoundTripKeepsEveryBit(t *testing.T) {
	sameBits := func(a, b []float64) bool {
		return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) })
	}
	rapid.Check(t, func(t *rapid.T) {
		c := &Contents{
			Kind:   rapid.SampledFrom([]Kind{Model, Checkpoint}).Draw(t, "kind"),
			Labels: rapid.SliceOf(rapid.String()).Draw(t, "labels"),
			Texts:  rapid.MapOf(rapid.StringMatching("t[a-z.]*"), rapid.String()).Draw(t, "texts"),
			Arrays: rapid.MapOf(rapid.StringMatching("a[a-z.]*"), rapid.SliceOf(rapid.Map(rapid.Uint64(), math.Float64frombits))).Draw(t, "arrays"),
		}
		file := encode(t, c, Model.Version())
		got, err := decode(file)
		if err != nil {
			t.Fatal(err)
		}
		if got.Kind != c.Kind || !slices.Equal(got.Labels, c.Labels) || !maps.Equal(got.Texts, c.Texts) || !maps.EqualFunc(got.Arrays, c.Arrays, sameBits) {
			t.Fatalf("got %v", got)
		}
		if !bytes.Equal(encode(t, got, Model.Version()), file) {
			t.Fatal("the same contents gave other bytes")
		}
	})
}

func TestNewerVersionIsNamed(t *testing.T) {
	_, err := decode(encode(t, sample(Model), Model.Version()+1))
	if err == nil || !strings.Contains(err.Error(), "version 2") || !strings.Contains(err.Error(), "newer dppfit") {
		t.Errorf("got %v", err)
	}
}

func TestKindOf(t *testing.T) {
	checkpoint := encode(t, sample(Checkpoint), Model.Version())
	for name, test := range map[string]struct {
		content []byte
		kind    Kind
		err     error
	}{
		"model":      {encode(t, sample(Model), Model.Version()), Model, nil},
		"checkpoint": {checkpoint, Checkpoint, nil},
		"cut short":  {checkpoint[:len(checkpoint)*2/3], Checkpoint, ErrDamaged},
		"other":      {encode(t, sample("not a dppfit model"), Model.Version()), Foreign, ErrForeign},
		"text":       {[]byte("dppfit model, dppfit model\n"), Foreign, ErrForeign},
		"empty":      {nil, Foreign, ErrForeign},
	} {
		path := filepath.Join(t.TempDir(), "f")
		if err := os.WriteFile(path, test.content, 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); KindOf(path) != test.kind || !errors.Is(err, test.err) {
			t.Errorf("%s: got %q and %v", name, KindOf(path), err)
		}
	}
}

func TestNoFlipHidesTheKind(t *testing.T) {
	file := encode(t, sample(Model), Model.Version())
	for at := range file {
		file[at] ^= 0x10
		if _, err := decode(file); !errors.Is(err, ErrDamaged) {
			t.Fatalf("byte %d: got %v", at, err)
		}
		file[at] ^= 0x10
	}
}
