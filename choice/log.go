package choice

import (
	"iter"
	"slices"

	"github.com/dppfit/dppfit/subset"
)

// A Log is a list of requests. It never changes, and the slices that it returns
// must not be changed either. It is safe for concurrent use.
//
// Requests and their rows, one for each candidate, are numbered from 0 as they
// were given. Requests with equal candidates make one offer.
type Log struct {
	*table
	offers      [][]int32
	sizes       []float64
	counts      Counts
	fingerprint string
}

// A table holds the rows, which the parts of a log share.
type table struct {
	schema    Schema
	catalogue subset.Catalogue
	levels    []subset.Catalogue // of each category

	ids          []string
	starts, rows []int32 // request r has rows[starts[r]:starts[r+1]]

	chosen  []bool
	numbers blocks[float64]
	codes   blocks[int32] // the item, the level of each category, and the row of vectors if there are any
	vectors blocks[float64]
}

// Counts describe a log.
type Counts struct {
	Requests   int `json:"requests"`
	Candidates int `json:"candidates"`
	Largest    int `json:"largest_request"`
	// Under kdpp these two kinds of request are certain, and so tell nothing.
	NoneChosen int `json:"none_chosen"`
	AllChosen  int `json:"all_chosen"`
}

func newLog(t *table, offers [][]int32, fingerprint string) *Log {
	l := &Log{table: t, offers: offers, fingerprint: fingerprint}
	var places []int
	for _, offer := range offers {
		for _, r := range offer {
			places = t.AppendChosen(places[:0], r)
			size, n := len(places), len(t.Rows(r))
			l.sizes = append(l.sizes, make([]float64, max(0, size+1-len(l.sizes)))...)
			l.sizes[size]++
			l.counts.Requests++
			l.counts.Candidates += n
			l.counts.Largest = max(l.counts.Largest, n)
			switch size {
			case 0:
				l.counts.NoneChosen++
			case n:
				l.counts.AllChosen++
			}
		}
	}
	return l
}

// Counts returns the numbers of requests and candidates.
func (l *Log) Counts() Counts { return l.counts }

// Total returns the number of requests.
func (l *Log) Total() float64 { return float64(l.counts.Requests) }

// Sizes returns how many requests had each number of candidates chosen, from 0.
func (l *Log) Sizes() []float64 { return l.sizes }

// Fingerprint returns a hash of the requests. It is empty for a part of a log.
func (l *Log) Fingerprint() string { return l.fingerprint }

// Offers returns the numbers of the requests, with those together whose candidates are equal.
func (l *Log) Offers() [][]int32 { return l.offers }

// Part returns the log of the requests to keep, which have the same numbers as before.
func (l *Log) Part(keep func(request int32) bool) *Log {
	var offers [][]int32
	for _, offer := range l.offers {
		kept := slices.DeleteFunc(slices.Clone(offer), func(r int32) bool { return !keep(r) })
		if len(kept) > 0 {
			offers = append(offers, kept)
		}
	}
	return newLog(l.table, offers, "")
}

// Requests yields each request with its number, in the order in which they were given.
func (l *Log) Requests() iter.Seq2[int32, Request] {
	return func(yield func(int32, Request) bool) {
		numbers := slices.Concat(l.offers...)
		slices.Sort(numbers)
		for _, r := range numbers {
			if !yield(r, l.Request(r)) {
				return
			}
		}
	}
}

// Request returns a request with its candidates in the order in which they were given.
func (t *table) Request(r int32) Request {
	rows := slices.Clone(t.Rows(r))
	slices.Sort(rows)
	candidates := make([]Candidate, len(rows))
	for at, row := range rows {
		c := Candidate{Item: t.catalogue.Label(int(t.Item(row))), Chosen: t.chosen[row], Numbers: t.Numbers(row), Embedding: t.Embedding(row)}
		for j, level := range t.Levels(row) {
			c.Categories = append(c.Categories, t.levels[j].Label(int(level)))
		}
		candidates[at] = c
	}
	return Request{t.ids[r], candidates}
}

// Schema returns the names of the columns.
func (t *table) Schema() Schema { return t.schema }

// Catalogue returns the items that were ever on offer.
func (t *table) Catalogue() subset.Catalogue { return t.catalogue }

// Categories returns the levels that each category takes.
func (t *table) Categories() []subset.Catalogue { return t.levels }

// Dimension returns the length of the candidates' own embeddings, or 0.
func (t *table) Dimension() int { return t.vectors.width }

// ID returns the ID of a request.
func (t *table) ID(request int32) string { return t.ids[request] }

// Rows returns the rows of a request, in the order of their items.
func (t *table) Rows(request int32) []int32 { return t.rows[t.starts[request]:t.starts[request+1]] }

// AppendChosen appends the places among a request's Rows of those that were chosen.
func (t *table) AppendChosen(places []int, request int32) []int {
	for at, row := range t.Rows(request) {
		if t.chosen[row] {
			places = append(places, at)
		}
	}
	return places
}

// Item returns a row's item, by its number in the Catalogue.
func (t *table) Item(row int32) int32 { return t.codes.at(row)[0] }

// Numbers returns a row's numeric features.
func (t *table) Numbers(row int32) []float64 { return t.numbers.at(row) }

// Levels returns a row's level of each category, by its number in Categories.
func (t *table) Levels(row int32) []int32 { return t.codes.at(row)[1 : 1+len(t.levels)] }

// Embedding returns a row's own embedding at unit length, or nil.
func (t *table) Embedding(row int32) []float64 {
	if t.vectors.len == 0 {
		return nil
	}
	return t.vectors.at(t.codes.at(row)[t.codes.width-1])
}
