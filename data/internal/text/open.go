package text

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// Options say what cannot always be told from the text.
type Options struct {
	Encoding  string
	Separator string
	Skip      int    // lines above the data
	Comment   string // starts the lines to pass over, or is NoComments
	Literal   bool   // an apostrophe before a formula is a part of the label
	Vectors   bool   // each line may be a word and its numbers
	// Default is the separator to assume where no line has one, in place of
	// looking at spaces. Whole makes each line one cell.
	Default byte
}

// Check reports an option that is wrong whatever the text.
func (o Options) Check() error {
	if o.Skip < 0 {
		return errors.New("Options.Skip cannot be negative")
	}
	if _, err := SeparatorNamed(o.Separator); err != nil {
		return err
	}
	_, err := decoderNamed(o.Encoding)
	return err
}

// NoComments is the Comment of text in which every line is data.
const NoComments = "none"

// Whole is the separator of lines that are not divided.
const Whole = '\n'

// Open starts to read JSON or delimited text.
func Open(r io.Reader, opts Options) (*grid.Table, error) {
	separator, err := SeparatorNamed(opts.Separator)
	if err != nil {
		return nil, err
	}
	in, err := newLines(r, opts.Encoding)
	if err != nil {
		return nil, err
	}
	if err := checkMatrixMarket(in.ahead(), opts.Skip); err != nil {
		return nil, err
	}
	for range opts.Skip {
		_, err := in.next()
		if err != nil {
			break // it comes again with the first row
		}
	}
	if opts.Comment != NoComments {
		in.comment = opts.Comment
	}
	if first, _ := in.ahead().cut(); isFence(first) {
		_, _ = in.cut() // it was just read ahead
	}
	if isJSON(in.ahead()) {
		return openJSON(in), nil
	}
	if opts.Vectors {
		if vectors, sized := areVectors(in.ahead().sample()); vectors {
			return openVectors(in, sized), nil
		}
	}
	if err := cmp.Or(checkLateJSON(in.ahead()), checkSyntax(in.ahead(), opts.Separator)); err != nil {
		return nil, err
	}
	if opts.Separator == twoColons {
		reader := &delimited{in: in, dialect: dialect{separator: separator, doubled: true}}
		return &grid.Table{Reader: reader, Format: `text separated by "::"`, Lines: true, Separator: separator}, nil
	}
	return openDelimited(in, separator, opts)
}

func openVectors(in *lines, sized bool) *grid.Table {
	if sized {
		_, _ = in.next() // it was just read ahead
	}
	reader := &delimited{in: in, dialect: dialect{separator: ' ', bareMarks: true, literal: true}}
	return &grid.Table{Reader: reader, Format: describe(' '), Lines: true, Separator: ' '}
}

func openDelimited(in *lines, separator byte, opts Options) (_ *grid.Table, err error) {
	first, _ := in.ahead().next()
	if hint, ok := strings.CutPrefix(strings.Trim(strings.ToLower(first), `"`), "sep="); ok && hint != "" && strings.Count(hint, hint[:1]) == len(hint) {
		_, _ = in.next() // Excel's hint, which was just read ahead
		if separator == 0 {
			separator = hint[0]
		}
	}
	guessed := separator == 0
	if guessed {
		separator, err = sniff(in.ahead(), opts.Default)
		if err != nil {
			return nil, err
		}
	}
	head := trial(*in.ahead(), separator)
	reader := &delimited{in: in, dialect: head.dialect}
	reader.literal = opts.Literal
	table := &grid.Table{Reader: reader, Format: describe(separator), Lines: true, Separator: separator}
	if guessed && separator != Whole && head.divided == 0 && opts.Default == 0 {
		table.Reader, table.Format = &undivided{delimited: reader, candidates: separators + " "}, describe(Whole)
	}
	return table, nil
}

// undivided reads text whose first rows have one cell each, as they do in a file
// that is sorted by size. It sniffs again at the first line that might have more.
type undivided struct {
	*delimited
	candidates string
}

func (u *undivided) Next([]int) (*grid.Row, error) {
	if u.candidates == "" {
		return u.delimited.Next(nil)
	}
	line, err := u.in.peek()
	if err == nil && strings.ContainsAny(strings.TrimSpace(line), u.candidates) && (strings.TrimSpace(line)[0] != '"' || !isQuoted(line)) && !IsList(grid.TextOf(line)) && !IsComment(line) {
		u.separator, err = sniff(u.in.ahead(), 0)
		if err != nil {
			return nil, lineError(u.in.number+1, err)
		}
		u.candidates = separators
		if u.separator != ',' || strings.ContainsAny(line, separators) {
			u.candidates = ""
		}
	}
	return u.delimited.Next(nil)
}

const twoColons = "::"

// SeparatorNamed returns the separator that an option names, or 0 for none given.
func SeparatorNamed(name string) (byte, error) {
	switch strings.ToLower(name) {
	case "":
		return 0, nil
	case "tab", `\t`:
		return '\t', nil
	case "space", "whitespace":
		return ' ', nil
	case "comma":
		return ',', nil
	case "semicolon":
		return ';', nil
	case "pipe", "bar":
		return '|', nil
	case twoColons:
		return ':', nil
	case "none":
		return Whole, nil
	}
	if len(name) != 1 || name == `"` {
		return 0, fmt.Errorf("Options.Separator %q is not one ASCII character, ::, or one of comma, semicolon, tab, space, pipe and none", name)
	}
	return name[0], nil
}

func describe(separator byte) string {
	if separator == Whole {
		return "text"
	}
	name := map[byte]string{',': "commas", ';': "semicolons", '\t': "tabs", ' ': "spaces"}[separator]
	if name == "" {
		name = fmt.Sprintf("%q", separator)
	}
	return "text separated by " + name
}
