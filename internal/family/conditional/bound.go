package conditional

import (
	"fmt"
	"slices"

	"github.com/dppfit/dppfit/choice"
)

// maxAlike is the most candidates in a request whose likelihood has a similarity. Its time grows as their cube.
const maxAlike = 4096

// A bound log has its items and levels matched to those of a design.
type bound struct {
	*choice.Log
	design  *Design
	items   []int32     // by the log's item: the design's, or −1
	vectors [][]float64 // by the log's item, unless its rows have their own
	levels  [][]int     // by category and the log's level: the column
}

// bind returns an error if a candidate of the log lacks what the similarity or the qualities need.
func bind(d *Design, s Similarity, log *choice.Log) (*bound, error) {
	if has := log.Schema(); !slices.Equal(has.Numbers, d.Schema.Numbers) || !slices.Equal(has.Categories, d.Schema.Categories) {
		return nil, fmt.Errorf("the requests have the numbers %q and the categories %q, and the model needs %q and %q",
			has.Numbers, has.Categories, d.Schema.Numbers, d.Schema.Categories)
	}
	if largest := log.Counts().Largest; s != None && largest > maxAlike {
		return nil, fmt.Errorf("a request has %d candidates, and with a similarity the limit is %d", largest, maxAlike)
	}
	b := &bound{Log: log, design: d}
	for _, label := range log.Catalogue().Names() {
		i, ok := d.Items.Index(label)
		if !ok {
			i = -1
		}
		b.items = append(b.items, int32(i))
	}
	if err := b.bindLevels(); err != nil || !s.Embeds() {
		return b, err
	}
	return b, b.bindVectors()
}

func (b *bound) bindLevels() (err error) {
	for j, levels := range b.Categories() {
		columns := make([]int, levels.Len())
		for at, level := range levels.Names() {
			columns[at], err = b.design.levelColumn(j, level)
			if err != nil {
				return b.blame(err, func(row int32) bool { return int(b.Levels(row)[j]) == at })
			}
		}
		b.levels = append(b.levels, columns)
	}
	return nil
}

func (b *bound) bindVectors() (err error) {
	if b.Dimension() > 0 {
		if err := b.design.checkDimension(b.Dimension()); err != nil {
			return b.blame(err, func(int32) bool { return true })
		}
		return nil
	}
	b.vectors = make([][]float64, len(b.items))
	for i, label := range b.Catalogue().Names() {
		b.vectors[i], err = b.design.vector(label)
		if err != nil {
			return b.blame(err, func(row int32) bool { return int(b.Item(row)) == i })
		}
	}
	return nil
}

// blame names the first candidate that has a fault.
func (b *bound) blame(fault error, has func(row int32) bool) error {
	for _, offer := range b.Offers() {
		rows := b.Rows(offer[0])
		if at := slices.IndexFunc(rows, has); at >= 0 {
			return &choice.Error{Request: b.ID(offer[0]), Item: b.Catalogue().Label(int(b.Item(rows[at]))), Err: fault}
		}
	}
	return fault
}

func (b *bound) embedding(row int32) []float64 {
	if b.vectors == nil {
		return b.Embedding(row)
	}
	return b.vectors[b.Item(row)]
}
