package main

import (
	"bytes"
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/dppfit/dppfit/internal/naming"
	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/internal/query"
)

// print writes a command's result: as one JSON object under --json, and
// otherwise as what text puts on a page.
func (a *app) print(result any, text func(*page)) error {
	if a.json {
		line, err := a.names.JSON(result)
		if err == nil {
			_, err = a.stdout.Write(line)
		}
		return err
	}
	var buffer bytes.Buffer
	p := &page{tabwriter.NewWriter(&buffer, 0, 0, 2, ' ', 0), a.names}
	text(p)
	if err := p.out.Flush(); err != nil {
		return err
	}
	_, err := buffer.WriteTo(a.stdout)
	return err
}

// notice tells the user something beside the result, unless --quiet is set.
func (a *app) notice(format string, args ...any) {
	if !a.quiet {
		fmt.Fprintln(a.stderr, withFlags(fmt.Sprintf(format, args...)))
	}
}

// A number is null in JSON if it is not finite.
type number = query.Number

// A page is text for a person. The columns of neighbouring rows are aligned.
type page struct {
	out   *tabwriter.Writer
	names naming.Names
}

// The widths to which running text is broken.
const (
	pageWidth  = 96
	fieldWidth = 76
)

// field adds a name and its value. A long value goes on in its own column.
func (p *page) field(name, format string, args ...any) {
	for _, line := range wrap(fmt.Sprintf(format, args...), fieldWidth) {
		p.row(name, line)
		name = ""
	}
}

// row adds a row of a table.
func (p *page) row(cells ...string) { fmt.Fprintln(p.out, strings.Join(cells, "\t")) }

// paragraph adds an empty line and running text, which may be the heading of a table.
func (p *page) paragraph(format string, args ...any) {
	p.row()
	for _, line := range wrap(fmt.Sprintf(format, args...), pageWidth) {
		p.row(line)
	}
}

// wrap breaks text at spaces into lines of at most that many characters, where it can.
func wrap(text string, width int) []string {
	words := strings.Split(text, " ")
	lines := words[:1:1]
	for _, word := range words[1:] {
		if last := &lines[len(lines)-1]; utf8.RuneCountInString(*last+word) < width {
			*last += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// count and counted are short names for what nearly every line of output needs.
func count[N int | int64 | float64](n N) string { return prose.Count(n) }

func counted[N int | int64 | float64](n N, noun string) string { return prose.Counted(n, noun) }

// first returns the top of a list, or all of it for 0.
func first[T any](all []T, top int) []T {
	if top == 0 {
		return all
	}
	return all[:min(top, len(all))]
}

// more tells of the rows that first left out.
func (p *page) more(all, top int) {
	if top > 0 && all > top {
		p.row(fmt.Sprintf("and %s more: --top 0 prints them all", count(all-top)))
	}
}
