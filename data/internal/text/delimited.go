package text

import (
	"errors"
	"io"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/internal/records"
)

var (
	errUnclosed = errors.New("a quotation mark opens here and is never closed")
	errQuote    = errors.New(`text follows a closing quotation mark; double each mark inside a quoted cell, as in "12"" pizza", or check Options.Separator`)
)

// A dialect is a way of writing cells.
type dialect struct {
	separator byte
	backslash bool // escapes quotation marks, as Spark does
	bareNA    bool // an unquoted NA is null, as R writes it
	literal   bool // no spreadsheet reads the text, so an apostrophe guards nothing
	doubled   bool // the separator stands twice, and nothing is quoted
	bareMarks bool // a quotation mark that is not closed within its word is a part of it
}

// delimited reads CSV and its kin. Unlike encoding/csv it returns blank lines,
// bounds a record, and takes a mark inside an unquoted cell without also
// letting an unclosed one swallow the rest of the file.
type delimited struct {
	dialect
	in  *lines
	row grid.Row
}

func (*delimited) Columns() []grid.Column { return nil }

func (d *delimited) Next([]int) (*grid.Row, error) {
	line, err := d.in.next()
	if err != nil {
		return nil, err
	}
	d.row.Number, d.row.Cells = d.in.number, d.row.Cells[:0]
	if d.separator == ' ' {
		line = strings.TrimRight(line, " \t")
	}
	for more := line != ""; more; {
		var value grid.Value
		value, line, more, err = d.cell(line)
		if err != nil {
			return nil, err
		}
		d.row.Cells = append(d.row.Cells, grid.Cell{Value: value})
		if len(d.row.Cells) > grid.MaxCells {
			return nil, lineError(d.row.Number, grid.ErrTooWide)
		}
	}
	return &d.row, nil
}

// cell cuts the first cell from line, and reports whether another follows.
func (d *delimited) cell(line string) (value grid.Value, rest string, more bool, err error) {
	if d.doubled {
		text, rest, more := strings.Cut(line, twoColons)
		return grid.TextOf(text), rest, more, nil
	}
	for line != "" && (line[0] == ' ' || line[0] == '\t' && d.separator != '\t') {
		line = line[1:]
	}
	if line != "" && line[0] == '"' && d.opensQuote(line) {
		return d.quoted(line[1:])
	}
	end := 0
	for end < len(line) && !d.divides(line[end]) {
		end++
	}
	if text := line[:end]; text != `\N` && (!d.bareNA || text != "NA") {
		value = grid.TextOf(d.plain(text))
	}
	return value, line[min(end+1, len(line)):], end < len(line), nil
}

func (d *delimited) opensQuote(line string) bool {
	if d.bareMarks {
		word, _, _ := strings.Cut(line, " ")
		return len(word) > len(`""`) && isQuoted(word)
	}
	return d.separator != Whole || isQuoted(line)
}

func (d *delimited) divides(c byte) bool { return c == d.separator || c == '\t' && d.separator == ' ' }

// plain returns a cell without the guard against formulas, which only a spreadsheet's cells have.
func (d *delimited) plain(cell string) string {
	if d.literal {
		return cell
	}
	return records.Unguard(cell)
}

// isQuoted reports whether the line is exactly one quoted cell, or opens a list that goes on below.
func isQuoted(line string) bool {
	if strings.HasPrefix(line, `"[`) && !strings.Contains(line, "]") || strings.HasPrefix(line, `"<`) && strings.HasSuffix(line, "Array>") {
		return true
	}
	inner, closed := strings.CutSuffix(strings.TrimSpace(line)[1:], `"`)
	return closed && !strings.Contains(strings.ReplaceAll(inner, `""`, ""), `"`)
}

// quoted reads a cell from just after its opening mark, through later lines if need be.
func (d *delimited) quoted(line string) (value grid.Value, rest string, more bool, err error) {
	var text []byte
	for at := 0; ; at++ {
		switch {
		case len(text) > grid.MaxLine:
			return value, "", false, lineError(d.row.Number, errUnclosed)
		case at == len(line):
			line, err = d.in.next()
			if errors.Is(err, io.EOF) {
				err = lineError(d.row.Number, errUnclosed)
			}
			if err != nil {
				return value, "", false, err
			}
			text, at = append(text, '\n'), -1
		case strings.HasPrefix(line[at:], `""`), d.backslash && (strings.HasPrefix(line[at:], `\"`) || strings.HasPrefix(line[at:], `\\`)):
			at++
			text = append(text, line[at])
		case line[at] != '"':
			text = append(text, line[at])
		default:
			for at++; at < len(line) && !d.divides(line[at]); at++ {
				if line[at] != ' ' && line[at] != '\t' {
					return value, "", false, lineError(d.row.Number, errQuote)
				}
			}
			return grid.TextOf(d.plain(string(text))), line[min(at+1, len(line)):], at < len(line), nil
		}
	}
}

// Split appends the values that a separator divides within one cell.
func Split(items []grid.Value, cell string, separator byte) ([]grid.Value, error) {
	d := delimited{dialect: dialect{separator: separator, literal: true}, in: &lines{err: io.EOF}}
	for more := true; more; {
		var value grid.Value
		var err error
		value, cell, more, err = d.cell(cell)
		if err != nil {
			return nil, errors.Unwrap(err) // without its line
		}
		items = append(items, value)
		if len(items) > grid.MaxCells {
			return nil, grid.ErrTooWide
		}
	}
	return items, nil
}
