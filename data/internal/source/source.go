// Package source finds the files behind a path, and opens each by its first
// bytes, whatever its name.
package source

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/dppfit/dppfit/data/internal/columnar"
	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/text"
)

// Stdin is the path of standard input.
const Stdin = "-"

// Options say how to open a file.
type Options struct {
	Text  text.Options
	Stdin io.Reader // nil is the process's own
}

// Name returns a path as a message names it.
func Name(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}

// With calls read with the table in a file, and adds the file's name to any error.
func With(ctx context.Context, path string, opts Options, read func(*grid.Table) error) error {
	err := with(ctx, path, opts, read)
	if pathErr, ok := errors.AsType[*os.PathError](err); ok && pathErr.Path == path {
		err = pathErr.Err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", Name(path), err)
	}
	return nil
}

func with(ctx context.Context, path string, opts Options, read func(*grid.Table) error) error {
	in := opts.Stdin
	var whole columnar.File
	if path != Stdin {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			whole = io.NewSectionReader(f, 0, info.Size())
		}
		in = f
	} else if in == nil {
		in = os.Stdin
	}
	table, err := open(cancellable{ctx, in}, whole, opts.Text, 0)
	if err != nil {
		return err
	}
	return read(table)
}

// magicBytes reaches past the signature that lies deepest, which is tar's.
const magicBytes = 512

// open looks at the first bytes of in. If it is a plain file, whole is the same bytes.
func open(in io.Reader, whole columnar.File, opts text.Options, layers int) (*grid.Table, error) {
	r := bufio.NewReader(in)
	first, err := r.Peek(magicBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	starts := func(magic string) bool { return bytes.HasPrefix(first, []byte(magic)) }
	// Text may start with the same letters as a binary format.
	binary := bytes.ContainsFunc(first, func(c rune) bool { return c < '\t' || c == 0x15 || c == '\ufffd' })
	var inner io.Reader
	switch {
	case (starts("PAR1") || starts("PARE")) && (binary || len(first) == 4):
		return seekable(r, whole, columnar.OpenParquet)
	case starts("ARROW1") && (binary || len(first) == 6):
		return seekable(r, whole, columnar.OpenArrowFile)
	case starts("\xff\xff\xff\xff"):
		return columnar.OpenArrowStream(r)
	case starts("\x93NUMPY"):
		return columnar.OpenNumPy(r)
	case starts("\x1f\x8b"):
		inner, err = gzip.NewReader(r)
	case starts("\x28\xb5\x2f\xfd"), len(first) > 3 && first[0]>>4 == 5 && string(first[1:4]) == "\x2a\x4d\x18": // pzstd starts with a frame to skip
		inner, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	case starts("BZh") && bytes.HasPrefix(first[min(4, len(first)):], []byte("1AY&SY")):
		inner, err = bzip2.NewReader(r), nil
	default:
		if err := unsupported(string(first)); err != nil {
			return nil, err
		}
		return text.Open(r, opts)
	}
	if err != nil {
		return nil, fmt.Errorf("the compressed file is truncated or damaged (%v)", err) //nolint:errorlint // an io.EOF must not pass for the last row
	}
	if layers == 2 {
		return nil, errors.New("it is compressed more than twice; unpack it first")
	}
	return open(unpacked{inner}, nil, opts, layers+1)
}

func seekable(r io.Reader, whole columnar.File, open func(columnar.File) (*grid.Table, error)) (*grid.Table, error) {
	if whole == nil {
		all, err := io.ReadAll(r)
		if err != nil {
			return nil, err
		}
		whole = io.NewSectionReader(bytes.NewReader(all), 0, int64(len(all)))
	}
	return open(whole)
}

// unsupported names the files that people bring and that cannot be read.
func unsupported(first string) error {
	starts := func(magic string) bool { return strings.HasPrefix(first, magic) }
	page := strings.ToLower(strings.TrimLeft(first, "\ufeff \r\n"))
	switch {
	case starts("PK\x03\x04"):
		return errors.New("it is a workbook or another zip archive; save the sheet as CSV, or unpack the archive")
	case starts("\xd0\xcf\x11\xe0"):
		return errors.New("it is an Excel workbook; save the sheet as CSV")
	case strings.HasPrefix(page, "<?xml"), strings.HasPrefix(page, "<!doctype"), strings.HasPrefix(page, "<html"), strings.HasPrefix(page, "<table"):
		return errors.New("it is a web page or XML; save the table as CSV")
	case starts("\xfd7zXZ"), starts("7z\xbc\xaf"), starts("\x04\x22\x4d\x18"), len(first) > 262 && first[257:262] == "ustar":
		return errors.New("it is an archive; unpack it first")
	case starts("version https://git-lfs"):
		return errors.New("it is a Git LFS pointer, not the data; run git lfs pull")
	case strings.HasPrefix(page, "@relation "), strings.Contains(page, "\n@relation "):
		return errors.New("it is Weka's ARFF, which is not supported; save it as CSV")
	case starts("FEA1\x00"), starts("Obj\x01"), starts("ORC\n"), starts("ORC\x11"), starts("SQLite format 3\x00"), starts("\x80\x04\x95"), starts("\x80\x05\x95"):
		return errors.New("its format is not supported; write it as Parquet, Arrow, CSV or JSON Lines")
	}
	return nil
}

// unpacked puts a decompressor's errors in words.
type unpacked struct{ io.Reader }

func (u unpacked) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the compressed file is truncated or damaged (%w)", err)
	}
	return n, err
}

type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}
