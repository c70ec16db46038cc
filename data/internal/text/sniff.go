package text

import (
	"errors"
	"io"
	"strings"
)

// separators are those that are tried, in order of preference.
const separators = "\t;,|\x01"

const (
	tableRows = 5   // labels with commas seldom make so many rows equally wide
	sniffRows = 300 // rows that are tried with each separator
	// A row counts for less where its commas read as prose, and a row that breaks its quotation marks counts against.
	prosePenalty, brokenPenalty = 0.6, 2
	// A separator that divides fewer than one row in this many may just be a part of some labels.
	rarelyDivides = 10
	// A vocabulary that is this many times shorter settles which separator is right.
	shorterVocabulary = 2.0
)

// A reading is what a dialect makes of the first rows.
type reading struct {
	dialect
	rows, divided, broken int
	prose                 int // divided rows with a space after each separator
	widths                map[int]int
	cells                 map[string]bool
}

func trial(in lines, separator byte) reading {
	plain := read(in, dialect{separator: separator})
	if strings.Contains(in.rest, `\"`) {
		if escaped := read(in, dialect{separator: separator, backslash: true}); escaped.broken < plain.broken {
			return escaped
		}
	}
	// R quotes every name in the header, and all text but a missing value.
	header, _ := in.next()
	plain.bareNA = separator != Whole && strings.HasPrefix(header, `"`) && strings.HasSuffix(header, `"`) &&
		strings.Count(header, string(separator)) == strings.Count(header, `"`+string(separator)+`"`) && strings.Contains(header, string(separator))
	return plain
}

func read(in lines, d dialect) reading {
	r := reading{dialect: d, widths: map[int]int{}, cells: map[string]bool{}}
	reader := delimited{dialect: d, in: &in}
	for r.rows < sniffRows {
		before := in.rest
		row, err := reader.Next(nil)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			r.rows, r.broken = r.rows+1, r.broken+1
			continue
		}
		if len(row.Cells) == 0 || IsComment(before) {
			continue
		}
		r.rows++
		if r.rows > 1 || len(row.Cells) > 1 {
			r.widths[len(row.Cells)]++
		}
		for _, cell := range row.Cells {
			r.cells[cell.Text] = true
		}
		if len(row.Cells) > 1 {
			r.divided++
			if line := before[:len(before)-len(in.rest)]; d.separator == ',' && strings.Count(line, ",") == strings.Count(line, ", ") {
				r.prose++
			}
		}
	}
	return r
}

// isTable reports whether every row but a title has the same several cells.
func (r reading) isTable() bool { return len(r.widths) == 1 && r.divided >= r.rows-1 }

// support counts the rows that speak for the separator.
func (r reading) support() float64 {
	return float64(r.divided) - prosePenalty*float64(r.prose) - brokenPenalty*float64(r.broken)
}

// vocabulary is the length of the distinct cells, which the right separator keeps short.
func (r reading) vocabulary() (n float64) {
	for cell := range r.cells {
		n += float64(len(cell))
	}
	return n
}

// beats reports whether r is a better reading than one with a likelier separator.
func (r reading) beats(other reading) bool {
	if r.broken == other.broken && min(r.divided, other.divided) > r.rows/rarelyDivides {
		switch ratio := r.vocabulary() / other.vocabulary(); {
		case r.isTable() != other.isTable() && (r.prose+other.prose == 0 || r.rows >= tableRows):
			return r.isTable()
		case !r.isTable() && (max(ratio, 1/ratio) > shorterVocabulary):
			return ratio < 1
		}
	}
	return r.support() > other.support()
}

// sniff finds the separator of the first lines.
func sniff(in *lines, otherwise byte) (byte, error) {
	if otherwise == Whole || arePrintedLists(*in) {
		return Whole, nil
	}
	var best reading
	for _, separator := range []byte(separators) {
		if strings.IndexByte(in.rest, separator) >= 0 {
			if r := trial(*in, separator); r.divided > 0 && (best.divided == 0 || r.beats(best)) {
				best = r
			}
		}
	}
	if 2*best.divided > best.rows {
		return best.separator, nil
	}
	fallback := best.separator
	if best.divided == 0 {
		fallback = ','
	}
	if !strings.Contains(in.rest, " ") {
		return fallback, nil
	}
	// Spaces divide items, but they also stand inside labels.
	spaced, whole := trial(*in, ' '), trial(*in, fallback)
	switch {
	case spaced.divided <= best.divided || spaced.broken > whole.broken:
		return fallback, nil
	case spaced.areCodes():
		return ' ', nil
	case best.divided > 1 || otherwise != 0:
		return fallback, nil
	case len(spaced.cells) < len(whole.cells): // words recombine, as items do
		return ' ', nil
	case best.divided > 0 || rarelyDivides*spaced.divided < spaced.rows:
		return fallback, nil
	}
	return 0, errors.New(`do the spaces divide items, or is each line one label? Pass Options.Separator "space" or Options.Separator "comma"`)
}

// areCodes reports whether every cell holds a digit, or is one letter.
func (r reading) areCodes() bool {
	for cell := range r.cells {
		if len(cell) > 1 && !strings.ContainsAny(cell, "0123456789") {
			return false
		}
	}
	return true
}

// arePrintedLists reports whether most lines are one list in brackets, whose separators divide no cells.
func arePrintedLists(in lines) bool {
	reader := delimited{dialect: dialect{separator: Whole}, in: &in}
	rows, lists := 0, 0
	for ; rows < sniffRows; rows++ {
		row, err := reader.Next(nil)
		if err != nil {
			break
		}
		if len(row.Cells) == 0 {
			rows--
		} else if cell := row.Cells[0].Value; IsList(cell) {
			if _, err := List(nil, cell); err == nil || errors.Is(err, errEllipsis) {
				lists++
			}
		}
	}
	return lists > 0 && 2*lists >= rows
}
