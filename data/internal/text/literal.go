package text

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/internal/lazy"
)

var (
	errCut      = errors.New("it ends before its brackets or quotation marks are closed")
	errDeep     = fmt.Errorf("brackets are nested more than %d deep, which is the limit", grid.MaxNesting)
	errEllipsis = errors.New(`the list was printed with "..." in place of some items; write it again in full, as JSON or Parquet`)
)

// A parser reads values as JSON writes them, and lists as Python, NumPy, R,
// DuckDB and PostgreSQL print them into a cell of a CSV file.
type parser struct {
	rest  string
	depth int

	more   *lines // where the text goes on, or nil
	pulled int    // bytes that came from there
	failed error  // in reading them
}

// opening returns the text that opens a list at the start of s, and the text that will close it.
func opening(s string) (open, shut string) {
	for _, pair := range [...][2]string{{"[", "]"}, {"{", "}"}, {"(", ")"}, {"c(", ")"}, {"set(", ")"}, {"frozenset({", "})"}, {"frozenset(", ")"}} {
		if strings.HasPrefix(s, pair[0]) {
			return pair[0], pair[1]
		}
	}
	return "", ""
}

// wrapped matches a list with what pandas, NumPy and PyTorch print around it.
var wrapped = lazy.Regexp(`(?s)^(?:<\w+Array>\s*|array\(|tensor\(|\w*Index\()?(\[.*\])` +
	`(?:\s*Length: \d+, dtype: .*|\s*(?:Length: \d+\s*)?Categories \(.*|(?:,\s*dtype=.*)?\))$`)

// unwrapped returns a printed list without what surrounds its brackets, and other text trimmed.
func unwrapped(text string) string {
	text = strings.TrimSpace(text)
	if open := strings.IndexByte(text, '['); open > 0 || open == 0 && strings.Contains(text, "Categories (") {
		if parts := wrapped().FindStringSubmatch(text); parts != nil {
			return parts[1]
		}
	}
	return text
}

// IsList reports whether a value is text in the brackets of a list.
func IsList(v grid.Value) bool {
	s := unwrapped(v.Text)
	open, shut := opening(s)
	return open != "" && strings.HasSuffix(s, shut)
}

// List appends the values of a printed list. Text without brackets is one value.
func List(items []grid.Value, v grid.Value) ([]grid.Value, error) {
	p := parser{rest: unwrapped(v.Text)}
	if open, _ := opening(p.rest); open == "" {
		return append(items, v), nil
	}
	items, err := p.list(items)
	if err == nil && p.rest != "" {
		err = p.unexpected()
	}
	return items, err
}

// peek returns the next byte that is not white space, or 0 at the end.
func (p *parser) peek() byte {
	for {
		switch {
		case p.rest == "" && p.more == nil:
			return 0
		case p.rest == "":
			p.pull()
		case p.rest[0] <= ' ':
			p.rest = p.rest[1:]
		case strings.HasPrefix(p.rest, noBreakSpace):
			p.rest = p.rest[len(noBreakSpace):]
		default:
			return p.rest[0]
		}
	}
}

const noBreakSpace = "\u00a0" // as text from a web page has it

func (p *parser) pull() {
	line, err := p.more.next()
	p.rest, p.pulled = line, p.pulled+len(line)+1
	if p.pulled > grid.MaxLine+len(line) {
		p.rest, err = "", io.EOF // the record was never closed
	}
	if err != nil {
		p.more = nil
	}
	if !errors.Is(err, io.EOF) {
		p.failed = err
	}
}

// at reports whether s comes next.
func (p *parser) at(s string) bool {
	return p.peek() == s[0] && (len(s) == 1 || strings.HasPrefix(p.rest, s))
}

// skip passes over s, if it comes next.
func (p *parser) skip(s string) {
	if p.at(s) {
		p.rest = p.rest[len(s):]
	}
}

func (p *parser) unexpected() error {
	if p.peek() == 0 {
		return errCut
	}
	return fmt.Errorf("cannot read a value at %.20q", p.rest)
}

// each calls element at each element of the brackets that open here.
func (p *parser) each(element func(shut byte) error) error {
	open, shut := opening(p.rest)
	if p.depth == grid.MaxNesting {
		return errDeep
	}
	p.rest, p.depth = p.rest[len(open):], p.depth+1
	for !p.at(shut) {
		if err := element(shut[0]); err != nil {
			return err
		}
		p.skip(",")
	}
	p.rest, p.depth = p.rest[len(shut):], p.depth-1
	return nil
}

func (p *parser) list(items []grid.Value) ([]grid.Value, error) {
	err := p.each(func(shut byte) error {
		if len(items) >= grid.MaxCells {
			return grid.ErrTooWide
		}
		value, err := p.value(shut)
		items = append(items, value)
		return err
	})
	return items, err
}

// object calls member just before the value of each key.
func (p *parser) object(member func(key string) error) error {
	return p.each(func(byte) error {
		if c := p.peek(); c != '"' && c != '\'' {
			return p.unexpected()
		}
		key, err := p.quoted()
		if err != nil {
			return err
		}
		if !p.at(":") {
			return p.unexpected()
		}
		p.skip(":")
		return member(key)
	})
}

var nested = grid.Value{Kind: grid.Other, Text: "nested lists or objects"}

// value reads a scalar, or passes over a nested value.
func (p *parser) value(shut byte) (grid.Value, error) {
	switch p.peek() {
	case 0:
		return grid.Value{}, errCut
	case '"', '\'':
		s, err := p.quoted()
		return grid.TextOf(s), err
	case '[':
		_, err := p.list(nil)
		return nested, err
	case '{':
		return nested, p.object(func(string) error { _, err := p.value('}'); return err })
	}
	if strings.HasPrefix(p.rest, "np.") { // np.int64(7)
		if at := strings.IndexByte(p.rest[:min(len(p.rest), len("np.longlong("))], '('); at > 0 {
			p.rest = p.rest[at:]
			items, err := p.list(nil)
			if err != nil || len(items) != 1 {
				return grid.Value{Kind: grid.Other}, err
			}
			return items[0], nil
		}
	}
	return p.bare(shut)
}

// bare reads a value without quotation marks.
func (p *parser) bare(shut byte) (grid.Value, error) {
	end, space := 0, 0
	for ; end < len(p.rest) && p.rest[end] != ',' && p.rest[end] != shut; end++ {
		if p.rest[end] <= ' ' && space == 0 {
			space = end
			if isNumPy(p.rest, shut) {
				break
			}
		}
	}
	word := strings.TrimSpace(p.rest[:end])
	if end == len(p.rest) && p.more == nil {
		return grid.Value{}, errCut
	} else if word == "" || word[0] == ':' {
		return grid.Value{}, p.unexpected()
	}
	p.rest = p.rest[end:]
	switch word {
	case "null", "NULL", "None", "nan", "NaN", "NA", "<NA>":
		return grid.Value{}, nil
	case "true", "false", "True", "False":
		return grid.BoolOf(len(word) == len("true")), nil
	case "...":
		return grid.Value{}, errEllipsis
	}
	value := grid.TextOf(word)
	if strings.ContainsAny(word, ".") || strings.Contains(word, "e+") || strings.Contains(word, "e-") {
		if f, ok := value.Number(); ok {
			return grid.FractionOf(f, word), nil
		}
	}
	return value, nil
}

// longestNumber is more bytes than NumPy prints for a number and its padding.
const longestNumber = 64

// isNumPy reports whether s starts with two values of a list that spaces alone divide.
func isNumPy(s string, shut byte) bool {
	end := strings.IndexFunc(s, func(c rune) bool { return c <= ' ' })
	first, next := s[:end], strings.TrimSpace(s[end:min(len(s), end+longestNumber)])
	if _, isNumber := grid.TextOf(first).Number(); isNumber {
		end = strings.IndexAny(next, " \n,"+string(shut))
		if end <= 0 {
			return end == 0
		}
		_, isNumber = grid.TextOf(next[:end]).Number()
		return next[end] != ',' && (isNumber || next[:end] == "nan" || next[:end] == "...")
	}
	return first == "nan" || first == "None" || first == "..."
}

// quoted reads a string with the escapes of JSON or of Python.
func (p *parser) quoted() (string, error) {
	quote, escaped := p.rest[0], false
	for end := 1; end < len(p.rest); end++ {
		switch p.rest[end] {
		case '\\':
			end, escaped = end+1, true
		case quote:
			whole := p.rest[:end+1]
			p.rest = p.rest[end+1:]
			if escaped {
				return unescape(whole)
			}
			return whole[1:end], nil
		}
	}
	return "", errCut
}

func unescape(quoted string) (string, error) {
	var s string
	err := json.Unmarshal([]byte(quoted), &s)
	if err == nil {
		return s, nil
	}
	var text []rune
	for rest := quoted[1 : len(quoted)-1]; rest != ""; {
		c, _, tail, err := strconv.UnquoteChar(rest, quoted[0])
		if err != nil {
			return "", fmt.Errorf("cannot read the escape in %.40s", quoted)
		}
		text, rest = append(text, c), tail
	}
	return string(text), nil
}
