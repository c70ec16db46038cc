package layout

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/internal/lazy"
)

// Logs of choices: a row for each candidate of each request.

const (
	chosenWords  = " chosen choice chose selected clicked click clicks picked purchased bought converted booked relevant liked accepted "
	requestWords = " request query impression search slate auction stratum q "
)

// LogOptions name the columns of a log. The id and the item may be left to be recognised.
type LogOptions struct {
	Options
	Chosen, Embedding string
	// Quality names features whose kind is recognised. A name that ends in * stands for all that begin so.
	Quality, Numbers, Categories []string
}

// A LogPlan says where a log's values are. A column that it does not have is -1.
type LogPlan struct {
	*Sheet
	ID, Item, Chosen, Embedding int
	Numbers, Categories         []int
}

// RecogniseLog returns the plan for a log.
func RecogniseLog(t *grid.Table, o LogOptions) (*LogPlan, error) {
	sheet, err := NewSheet(t, o.findHeader)
	if err != nil {
		return nil, err
	}
	if err := sheet.look(); err != nil {
		return nil, err
	}
	p := &LogPlan{Sheet: sheet}
	var errs [6]error
	p.ID, errs[0] = sheet.findOr("Options.IDColumn", o.IDColumn, "request", sheet.namesRequest)
	p.Item, errs[1] = sheet.findOr("Options.Column", o.Column, "item", func(c int) bool { return sheet.role(c) == item && !sheet.IsList(c) })
	p.Chosen, errs[2] = sheet.find("LogOptions.ChosenColumn", o.Chosen)
	p.Embedding, errs[3] = sheet.find("LogOptions.EmbeddingColumn", o.Embedding)
	p.Numbers, errs[4] = sheet.findEach("the feature", o.Numbers)
	p.Categories, errs[5] = sheet.findEach("the feature", o.Categories)
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	if err := p.addFeatures(o.Quality); err != nil {
		return nil, err
	}
	wanted := p.Wanted()
	for at, c := range wanted[1:] {
		if c == wanted[at] {
			return nil, fmt.Errorf("column %q is named for two purposes", sheet.Name(c))
		}
	}
	return p, nil
}

// findOr is find, but without a name it returns the one column that suits.
func (s *Sheet) findOr(setting, name, what string, suits func(c int) bool) (int, error) {
	if name != "" {
		return s.find(setting, name)
	}
	suited := slices.DeleteFunc(grid.All(len(s.Names)), func(c int) bool { return !suits(c) })
	if len(suited) != 1 {
		return 0, fmt.Errorf("which column names the %s? Pass %s with one of %s", what, setting, s.listing(grid.All(s.width)))
	}
	return suited[0], nil
}

// namesRequest is stricter than the role of a subset's id, since one user makes many requests.
func (s *Sheet) namesRequest(c int) bool {
	return among(requestWords, strings.TrimSuffix(letters(s.Names[c]), "id"))
}

func (s *Sheet) findEach(setting string, names []string) (columns []int, err error) {
	for _, name := range names {
		c, err := s.find(setting, name)
		if err != nil {
			return nil, err
		} else if c < 0 {
			return nil, errors.New("the name of a feature is empty")
		}
		columns = append(columns, c)
	}
	return columns, nil
}

// addFeatures adds the columns that are not yet features, as numbers if most of their values are.
func (p *LogPlan) addFeatures(names []string) error {
	known := slices.Concat(p.Numbers, p.Categories)
	for _, name := range names {
		columns, err := p.findEach("LogOptions.QualityColumns", []string{name})
		if stem, open := strings.CutSuffix(strings.ToLower(name), "*"); err != nil && open {
			columns = slices.DeleteFunc(grid.All(len(p.Names)), func(c int) bool {
				return !strings.HasPrefix(strings.ToLower(p.Names[c]), stem) || p.role(c) == index || slices.Contains(p.Wanted(), c)
			})
		}
		if len(columns) == 0 {
			return err
		}
		for _, c := range columns {
			switch values := p.Sample(c); {
			case slices.Contains(known, c):
			case p.IsList(c):
				return fmt.Errorf("column %q holds lists, and a feature of quality is one number or category", p.Name(c))
			case 2*count(values, isAmount) > len(values):
				return fmt.Errorf("column %q holds numbers with a unit, such as %q: remove the unit, or name it in LogOptions.CategoryColumns if they are categories",
					p.Name(c), values[slices.IndexFunc(values, isAmount)].Text)
			case 2*count(values, isCategory) > len(values)-count(values, IsMissing):
				p.Categories = append(p.Categories, c)
			default:
				p.Numbers = append(p.Numbers, c)
			}
		}
	}
	return nil
}

// amount matches a number after a currency's sign, or before a short unit.
var amount = lazy.Regexp(`^(?:\p{Sc}\s*-?\d[\d.,]*|-?\d[\d.,]*\s*[\pL\p{Sc}%°/]{1,4})$`)

func isAmount(v grid.Value) bool { return amount().MatchString(strings.TrimSpace(v.Text)) }

func isCategory(v grid.Value) bool {
	_, isTruth := Truth(v)
	return !isNumeric(v) && !isTruth
}

// Truth returns 1 for the word true and 0 for false, as a spreadsheet writes them.
func Truth(v grid.Value) (x float64, ok bool) {
	on, pair := flagWord(v)
	return float64(grid.BoolOf(on).Int), pair == "true"
}

// Wanted returns the columns that must be read, in order.
func (p *LogPlan) Wanted() []int {
	wanted := slices.Concat([]int{p.ID, p.Item, p.Chosen, p.Embedding}, p.Numbers, p.Categories)
	slices.Sort(wanted)
	return slices.DeleteFunc(wanted, func(c int) bool { return c < 0 })
}

// String says in words what was recognised.
func (p *LogPlan) String() string {
	s := fmt.Sprintf("a candidate a row, in column %q, grouped by %q", p.Name(p.Item), p.Name(p.ID))
	if len(p.Numbers) > 0 {
		s += "; the numbers " + p.listing(p.Numbers)
	}
	if len(p.Categories) > 0 {
		s += "; the categories " + p.listing(p.Categories)
	}
	return s
}

// checkNotLog looks for a column of flags beside the items, which may say that some were only on offer.
// One with a name that says so is an error, and any other gets a note.
func (r *recogniser) checkNotLog() error {
	for c, name := range r.Names {
		word := strings.TrimPrefix(strings.TrimPrefix(letters(name), "is"), "was")
		named := among(chosenWords, word)
		if r.Holds(c) || r.IsKey(c) || c == r.Weight || !named && r.Layout != Long {
			continue
		}
		if err := r.look(); err != nil {
			return err
		}
		flags, ok := mostlyFlags(r.Sample(c))
		switch passedOver := slices.ContainsFunc(flags, func(v grid.Value) bool { n, _ := Count(v); return n == 0 }); {
		case !ok || !passedOver:
		case named:
			return fmt.Errorf("column %q seems to say which candidates were chosen. To learn from such a log, train with LogOptions.ChosenColumn %q; "+
				`if every row's item is in its subset, pass Options.Layout "long"`, name, name)
		default:
			r.note("column %q was not used; if it says which candidates were chosen, train with LogOptions.ChosenColumn %q", name, name)
		}
	}
	return nil
}
