package collect

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/layout"
	"github.com/dppfit/dppfit/internal/lazy"
	"github.com/dppfit/dppfit/subset"
)

// An id names a subset.
type id struct {
	key     grid.Value // an Int or Text, which is the same however a file stores the id
	written string     // the id as a person knows it, if that is not the key
}

func (i id) shown() grid.Value {
	if i.written != "" {
		return grid.TextOf(i.written)
	}
	return i.key
}

var errNoID = errors.New("the row has an item but no id, so its subset is unknown; fill in or drop such rows")

// id returns the id of a row. Neighbours often share it, so the last one is kept.
func (r *rowReader) id(row *grid.Row) (id, error) {
	same := r.last.key.Kind != grid.Null
	for n, c := range r.plan.Key {
		cell := row.At(c).Value
		same = same && cell == r.lastCells[n]
		r.lastCells[n] = cell
	}
	if same {
		return r.last, nil
	}
	var keys, written []string
	for n, cell := range r.lastCells {
		part, err := r.idOf(cell, r.plan.NumericID[n])
		if err != nil {
			return id{}, r.inColumn(r.plan.Key[n], err)
		}
		r.last = part
		if len(r.lastCells) > 1 {
			keys, written = append(keys, strconv.Quote(part.key.String())), append(written, part.shown().String())
		}
	}
	if keys != nil {
		r.last = id{grid.TextOf(strings.Join(keys, "")), strings.Join(written, ",")}
	}
	return r.last, nil
}

func (r *rowReader) idOf(v grid.Value, numeric bool) (_ id, err error) {
	if v.Kind == grid.Text && r.plan.Separator != 0 {
		v, err = asWritten(v, numeric)
		if err != nil {
			return id{}, err
		}
	}
	switch v.Kind {
	case grid.Null:
		return id{}, errNoID
	case grid.Int:
		return id{key: v}, nil
	case grid.Text:
		return idOfText(v.Text)
	case grid.Time, grid.Bool, grid.Bytes:
		return idOfText(v.String())
	}
	if f, isNumber := v.Number(); isNumber && (f != math.Trunc(f) || v.Text != "") {
		return id{key: grid.TextOf(strings.Clone(v.String()))}, nil
	}
	v, err = plain(v)
	return id{key: v}, err
}

func idOfText(text string) (id, error) {
	if i, whole := wholeNumber(text); whole {
		return id{key: grid.IntOf(i)}, nil
	}
	text = strings.Clone(subset.Clean(text))
	if i, whole := wholeNumber(text); whole {
		return id{key: grid.IntOf(i)}, nil
	}
	isFailed := strings.IndexAny(text, "n#") == 0 && failedCell().MatchString(text)
	if layout.IsMissing(grid.TextOf(text)) && text != "NA" && text != "None" || isFailed { // those two can be names
		return id{}, errNoID
	}
	if key, isTime := timeIn(text); isTime && key != text {
		return id{grid.TextOf(key), text}, nil
	}
	return id{key: grid.TextOf(text)}, nil
}

// failedCell matches what a spreadsheet or a person puts where there is no value.
var failedCell = lazy.Regexp(`^(n/a|#[A-Z/0]+[!?])$`)

var timeLayouts = []string{"2006-01-02 15:04:05", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04"}

// timeIn returns a date with a time of day, in the order of ISO 8601, as a Time prints.
func timeIn(text string) (string, bool) {
	const date = len(time.DateOnly)
	if len(text) <= date || text[4] != '-' || text[7] != '-' || text[date] != ' ' && text[date] != 'T' {
		return "", false
	}
	text = text[:date] + " " + strings.TrimSuffix(text[date+1:], " UTC")
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return grid.TimeOf(t.UnixNano(), time.Nanosecond).String(), true
		}
	}
	return "", false
}

// exponential matches a large number as a float prints, with the decimal comma that a spreadsheet may use.
var exponential = lazy.Regexp(`^-?\d([.,]\d+)?([eE])\+\d\d+$`)

// asWritten undoes what printing does to whole numbers in a column of floats: 7.0, 1e+05, and NA for a gap.
// A number that has lost digits on the way is an error, whether or not the others are numbers.
func asWritten(v grid.Value, numeric bool) (grid.Value, error) {
	switch {
	case v.Kind != grid.Text || v.Text == "":
	case v.Text[0] > '9' || v.Text[0] < '-' && v.Text[0] != ' ':
		if numeric && layout.IsMissing(v) {
			return grid.Value{}, nil
		}
	case strings.IndexByte(v.Text, '+') > 0 && exponential().MatchString(v.String()):
		f, _ := grid.TextOf(strings.Replace(v.Text, ",", ".", 1)).Number()
		// A spreadsheet, which writes a capital E, keeps only six digits.
		if math.Abs(f) >= exactFloats || strings.Contains(v.Text, "E") && strings.ContainsAny(v.Text, ".,") {
			return v, lostDigits(v)
		} else if numeric && f == math.Trunc(f) {
			return grid.IntOf(int64(f)), nil
		}
	case numeric && strings.IndexByte(v.Text, '.') > 0:
		digits, zeros, _ := strings.Cut(v.String(), ".")
		if i, whole := wholeNumber(digits); whole && strings.Trim(zeros, "0") == "" {
			if max(i, -i) > exactFloats {
				return v, lostDigits(v)
			}
			return grid.IntOf(i), nil
		}
	}
	return v, nil
}

func lostDigits(v grid.Value) error {
	return fmt.Errorf("%s is a long id that was rounded and has lost digits, so different ones now look alike; export the column as integers or text", v.String())
}

// shownID returns the id of a row that is a whole subset, which is only passed on.
func (r *rowReader) shownID(row *grid.Row) grid.Value {
	switch len(r.plan.Key) {
	case 0:
		return grid.Value{}
	case 1:
		return row.At(r.plan.Key[0]).Value
	}
	parts := make([]string, len(r.plan.Key))
	for n, c := range r.plan.Key {
		parts[n] = row.At(c).String()
	}
	return grid.TextOf(strings.Join(parts, ","))
}
