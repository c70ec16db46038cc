package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/model"
)

// A liveInput is standard input whose lines are answered as they arrive, since its
// writer may wait for each answer. The data package reads far ahead to recognise a
// table, so it is given only the lines that are there.
type liveInput struct {
	in      *bufio.Reader
	arrived []byte // whole lines that have no answer yet
	opts    data.Options
}

// openLive waits for the first line of a pipe. It returns nil unless that shows each
// line to be a subset, and then leaves all the input in opts.Stdin.
func openLive(ctx context.Context, opts *data.Options, m *model.Model) (*liveInput, error) {
	info, err := os.Stdin.Stat()
	if err != nil || info.Mode().IsRegular() || opts.Skip > 0 || opts.Encoding != "" {
		return nil, err
	}
	const pipeBytes = 64 << 10 // the most that one read brings on Linux
	l := &liveInput{in: bufio.NewReaderSize(os.Stdin, pipeBytes), opts: *opts}
	for len(bytes.TrimSpace(l.arrived)) == 0 && err == nil {
		err = l.wait()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err == nil && utf8.Valid(l.arrived) {
		l.opts.Network = m.Catalogue.IsNetwork()
		settled, ok := l.settle(ctx, m)
		if ok {
			l.opts = settled
			return l, nil
		}
	}
	opts.Stdin = io.MultiReader(bytes.NewReader(l.arrived), l.in)
	return nil, nil
}

// wait adds one line, and the whole lines that came with it.
func (l *liveInput) wait() error {
	line, err := l.in.ReadBytes('\n')
	buffered, _ := l.in.Peek(l.in.Buffered())
	whole := buffered[:bytes.LastIndexByte(buffered, '\n')+1]
	l.arrived = append(append(l.arrived, line...), whole...)
	_, _ = l.in.Discard(len(whole)) // they are buffered
	return err
}

// read returns the subsets of the lines that have arrived.
func (l *liveInput) read(ctx context.Context, opts data.Options) (rows []numberedRow, s data.Summary, err error) {
	opts.Stdin, opts.Threads = bytes.NewReader(l.arrived), 1
	s, err = data.Scan(ctx, opts, func(row data.Row) error {
		rows = append(rows, newNumberedRow(row, 0))
		return nil
	}, "-")
	return rows, s, err
}

// settle returns options that read all later lines as the first ones, if each of those is a subset.
func (l *liveInput) settle(ctx context.Context, m *model.Model) (opts data.Options, ok bool) {
	lines := bytes.Count(l.arrived, []byte("\n"))
	rows, s, err := l.read(ctx, l.opts)
	listed := err == nil && s.Files[0].Layout == "list" && len(rows)+s.Blank+s.ZeroWeight == lines
	opts = l.opts
	opts.Layout = "list"
	if bytes.ContainsAny(bytes.TrimSpace(l.arrived)[:1], "[{") {
		return opts, listed && s.Files[0].Format == "JSON Lines"
	}
	// Text has no fixed separator, and may start with a header, so the model's labels decide.
	const typedBytes = 1024 // more than this with no separator is a file that is sorted by size
	unseparated := !slices.ContainsFunc(rows, func(r numberedRow) bool { return len(r.Labels) > 1 })
	isTable := !slices.Contains([]string{"", "list"}, l.opts.Layout) || l.opts.Header == "yes" || l.opts.Column != "" || l.opts.IDColumn != ""
	if isTable || lines > 1 && (!listed || unseparated && len(l.arrived) > typedBytes) {
		return opts, false
	}
	opts.Header = "no"
	for _, separator := range []string{"comma", "tab", "semicolon", "pipe", "space"} {
		opts.Separator = cmp.Or(l.opts.Separator, separator)
		fixed, _, err := l.read(ctx, opts)
		if err != nil {
			continue
		}
		known := len(m.Known(fixed[0].Labels)) // a one-hot header names them all
		same := slices.EqualFunc(fixed, rows, func(a, b numberedRow) bool { return slices.Equal(a.Labels, b.Labels) })
		if lines > 1 && same || lines == 1 && known > 0 && known < m.Catalogue.Len() {
			return opts, true
		}
	}
	return opts, false
}

// scan hands on the subsets as they arrive.
func (l *liveInput) scan(ctx context.Context, visit func([]numberedRow) error) error {
	lines, places := 0, 0
	for len(l.arrived) > 0 {
		rows, s, err := l.read(ctx, l.opts)
		if blank := s.Subsets == 0 && s.Blank+s.ZeroWeight > 0; err != nil && !blank {
			return fmt.Errorf("counting from line %d: %w", lines+1, err)
		}
		for at := range rows {
			places++
			rows[at].place, rows[at].Number = places, lines+rows[at].Number
		}
		if err := visit(rows); err != nil {
			return err
		}
		lines += bytes.Count(l.arrived, []byte("\n"))
		l.arrived = l.arrived[:0]
		err = l.wait()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}
