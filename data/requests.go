package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/data/internal/collect"
	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/layout"
	"github.com/dppfit/dppfit/data/internal/source"
	"github.com/dppfit/dppfit/internal/machine"
)

// LogOptions describe a table with a row for each candidate of each request.
// Options.IDColumn names the request, and Options.Column the item.
type LogOptions struct {
	Options
	// ChosenColumn says whether the candidate was chosen. Requests that are yet to be ranked need none.
	ChosenColumn string
	// QualityColumns are the features of quality. Each holds numbers or categories, whichever
	// most of its first values are. A name that ends in * stands for all that begin so.
	QualityColumns []string
	// NumberColumns and CategoryColumns are features of quality whose kind is known.
	NumberColumns, CategoryColumns []string
	// EmbeddingColumn holds a list of numbers for each candidate.
	EmbeddingColumn string
}

// Like returns the options for a table with the columns of a schema, such as a model's.
// A column that the options name themselves takes the place of the schema's.
func (o LogOptions) Like(s choice.Schema) LogOptions {
	o.IDColumn, o.Column = cmp.Or(o.IDColumn, s.ID), cmp.Or(o.Column, s.Item)
	o.ChosenColumn, o.EmbeddingColumn = cmp.Or(o.ChosenColumn, s.Chosen), cmp.Or(o.EmbeddingColumn, s.Embedding)
	o.QualityColumns, o.NumberColumns, o.CategoryColumns = nil, s.Numbers, s.Categories
	return o
}

// Check reports an option that is wrong whatever the file. Reading checks it too.
func (o LogOptions) Check() error {
	switch {
	case o.WeightColumn != "":
		return errors.New("a log of candidates takes no Options.WeightColumn: repeat a request under another id")
	case o.Layout != "" && o.Layout != layout.Long, len(o.EdgeColumns) > 0, o.Network:
		return errors.New("a log has a row for each candidate, so it takes no other Options.Layout and no Options.EdgeColumns")
	case o.Items != nil:
		return errors.New("a log takes no Options.Items, since its model also serves items that it has not seen")
	}
	return o.Options.Check()
}

// ReadLog reads the requests in files and folders. The path "-" is standard input.
// Rows that share an id are one request, in whichever files they are.
func ReadLog(ctx context.Context, opts LogOptions, paths ...string) (*choice.Log, Summary, error) {
	if err := opts.Check(); err != nil {
		return nil, Summary{}, err
	}
	r := &logReading{opts: opts}
	for _, path := range paths {
		if err := r.files(ctx, path); err != nil {
			return nil, r.summary, err
		}
	}
	if r.builder == nil {
		return nil, r.summary, errors.New("no data file was named")
	}
	log, err := r.builder.Log()
	if err != nil {
		return nil, r.summary, fmt.Errorf("%s: %w", source.Name(paths[0]), err)
	}
	for j, name := range r.opts.CategoryColumns { // by now, the recognised ones too
		a, b := spelledTwice(log.Categories()[j].Names())
		if a != "" && !slices.Contains(opts.CategoryColumns, name) {
			return nil, r.summary, fmt.Errorf("%s: column %q has both %q and %q: spell them alike, or name it in LogOptions.CategoryColumns if they differ",
				source.Name(paths[0]), name, a, b)
		}
	}
	r.summary.Subsets = log.Counts().Requests
	return log, r.summary, nil
}

// spelledTwice returns two levels that differ only in case, in width or by a final stop, if there are any.
func spelledTwice(levels []string) (a, b string) {
	first := map[string]string{}
	for _, level := range levels {
		key := strings.TrimSuffix(strings.ToLower(norm.NFKC.String(level)), ".")
		if other, seen := first[key]; seen {
			return other, level
		}
		first[key] = level
	}
	return "", ""
}

// A logReading is one call's way through its files.
type logReading struct {
	opts    LogOptions
	builder *choice.Builder
	summary Summary

	*layout.LogPlan // of the table under way
	embeddings      numberReader
	id              string
	idValue         grid.Value
	candidate       choice.Candidate
}

func (r *logReading) files(ctx context.Context, path string) error {
	files, ignored, err := source.Files(path)
	if err != nil {
		return err
	}
	if len(ignored) > 0 {
		r.summary.Notes = append(r.summary.Notes, fmt.Sprintf("%s: %d of its files, such as %s, were not taken for data", path, len(ignored), ignored[0]))
	}
	for _, file := range files {
		err := source.With(ctx, file, r.opts.source(), func(t *grid.Table) error {
			keys, values := source.Partition(path, file)
			source.AddPartition(t, keys, values)
			return r.table(ctx, t, source.Name(file))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// rowsBetweenChecks is how often a reading looks at its context, and at the memory that is left.
const rowsBetweenChecks = 1 << 15

func (r *logReading) table(ctx context.Context, t *grid.Table, name string) (err error) {
	o := r.opts
	r.LogPlan, err = layout.RecogniseLog(t, layout.LogOptions{
		Options: o.layout(), Chosen: o.ChosenColumn, Embedding: o.EmbeddingColumn,
		Quality: o.QualityColumns, Numbers: o.NumberColumns, Categories: o.CategoryColumns,
	})
	if err != nil {
		return err
	}
	r.summary.Files = append(r.summary.Files, File{Path: name, Format: t.Format, Layout: layout.Long, Description: r.String()})
	if r.builder == nil { // the first table settles the features for the others
		schema := r.schema()
		r.opts = o.Like(schema)
		if r.builder, err = choice.NewBuilder(schema); err != nil {
			return err
		}
	}
	r.embeddings.Sheet, r.embeddings.columns = r.Sheet, []int{r.Embedding}
	return r.Each(r.Wanted(), func(row *grid.Row) error {
		if r.summary.Rows%rowsBetweenChecks == rowsBetweenChecks-1 {
			if err := cmp.Or(ctx.Err(), r.checkMemory()); err != nil {
				return err
			}
		}
		return r.add(row)
	})
}

// checkMemory asks for room for the next rows, and for ordering all of them at the end.
func (r *logReading) checkMemory() error {
	const orderBytes = 8
	values := 2 + len(r.Numbers) + len(r.Categories) + len(r.candidate.Embedding)
	return machine.Require("reading more of the log", float64(2*8*values*rowsBetweenChecks+orderBytes*r.summary.Rows))
}

// schema keeps the spelling of a feature whose kind was given, so that it matches a model's.
func (r *logReading) schema() choice.Schema {
	name := func(c int) string {
		if c < 0 {
			return ""
		}
		return r.Name(c)
	}
	names := func(given []string, columns []int) []string {
		all := slices.Clone(given)
		for _, c := range columns[len(given):] {
			all = append(all, name(c))
		}
		return all
	}
	return choice.Schema{
		ID: name(r.ID), Item: name(r.Item), Chosen: name(r.Chosen), Embedding: name(r.Embedding),
		Numbers: names(r.opts.NumberColumns, r.Numbers), Categories: names(r.opts.CategoryColumns, r.Categories),
	}
}

func (r *logReading) add(row *grid.Row) (err error) {
	if row.At(r.ID).Empty() && row.Filled() == 0 {
		r.summary.Blank++
		return nil
	}
	r.summary.Rows++
	if err := r.CheckWidth(row); err != nil {
		return err
	}
	if id := row.At(r.ID).Value; id != r.idValue || r.id == "" {
		if r.id, err = r.label(row, r.ID); err != nil {
			return err
		}
		r.idValue = grid.Value{Kind: id.Kind, Int: id.Int}
		if id.Kind == grid.Text {
			r.idValue.Text = r.id // the reader reuses its own
		}
	}
	if r.candidate.Item, err = r.label(row, r.Item); err != nil {
		return fmt.Errorf("request %q: %w", r.id, err)
	}
	if err := r.readValues(row); err != nil {
		return &choice.Error{Request: r.id, Item: r.candidate.Item, Err: err}
	}
	return r.builder.Add(r.id, &r.candidate)
}

func (r *logReading) label(row *grid.Row, column int) (string, error) {
	label, err := collect.LogLabel(row.At(column).Value, r.Separator)
	if err == nil && label == "" {
		err = errors.New("the value is missing")
	}
	if err != nil {
		return "", fmt.Errorf("column %q: %w", r.Name(column), err)
	}
	return label, nil
}

func (r *logReading) readValues(row *grid.Row) (err error) {
	c := &r.candidate
	c.Numbers, c.Categories = c.Numbers[:0], c.Categories[:0]
	for _, column := range r.Numbers {
		x, err := r.number(row.At(column).Value)
		if err != nil {
			return fmt.Errorf("column %q: %w", r.Name(column), err)
		}
		c.Numbers = append(c.Numbers, x)
	}
	for _, column := range r.Categories {
		level, err := r.label(row, column)
		if err != nil {
			return err
		}
		c.Categories = append(c.Categories, level)
	}
	if r.Chosen >= 0 {
		v := row.At(r.Chosen).Value
		n, ok := layout.Count(v)
		if !ok || n > 1 {
			return fmt.Errorf("column %q: %.30q is not 1 or 0, true or false, or yes or no", r.Name(r.Chosen), v.String())
		}
		c.Chosen = n == 1
	}
	if r.Embedding >= 0 {
		r.embeddings.width = 0 // the builder compares the lengths, and names the column
		c.Embedding, err = r.embeddings.append(c.Embedding[:0], row)
		if errors.Is(err, errNoNumbers) {
			return nil
		}
	}
	return err
}

func (r *logReading) number(v grid.Value) (float64, error) {
	x, err := collect.Number(v, r.Separator)
	if err == nil {
		return x, nil
	}
	if truth, ok := layout.Truth(v); ok {
		return truth, nil
	}
	if v.Kind == grid.Time {
		return 0, errors.New("a date or a time is no feature: turn it into a number, such as an age in days")
	}
	return 0, err
}
