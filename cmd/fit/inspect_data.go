package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/subset"
)

type dataResult struct {
	Kind       string      `json:"kind"`
	Layout     string      `json:"layout"`
	Files      []dataFile  `json:"files"`
	Rows       int         `json:"rows"`
	Subsets    number      `json:"subsets"`
	Distinct   int         `json:"distinct"`
	Items      int         `json:"items"`
	Nodes      int         `json:"nodes,omitempty"`
	Unseen     int         `json:"unseen_items"`
	MeanSize   number      `json:"mean_size"`
	Sizes      []sizeCount `json:"sizes"`
	Common     []itemCount `json:"most_common"`
	Blank      int         `json:"blank_rows"`
	ZeroWeight int         `json:"zero_weight_rows"`
	EmptyItems int         `json:"empty_items"`
	Repeats    int         `json:"repeated_items"`
	Notes      []string    `json:"notes"`
}

type dataFile struct {
	Path        string `json:"path"`
	Format      string `json:"format"`
	Layout      string `json:"layout"`
	Description string `json:"description"`
}

type sizeCount struct {
	Size    int    `json:"size"`
	Subsets number `json:"subsets"`
}

type itemCount struct {
	Item    string `json:"item"`
	Subsets number `json:"subsets"`
}

func (a *app) inspectData(ctx context.Context, f *dataFlags, paths []string) error {
	opts, err := a.dataOptions(ctx, f, false)
	if err != nil {
		return err
	}
	t, s, err := data.Read(ctx, opts, paths...)
	if err != nil {
		return err
	}
	a.nameItems(t.Catalogue(), nil)
	r := summariseData(t, s)
	return a.print(r, func(p *page) {
		for _, how := range readings(s) {
			p.field("Read", "%s", how)
		}
		p.field("Rows", "%s", count(r.Rows))
		p.field("Subsets", "%s, which merge into %s distinct", count(t.Total()), count(r.Distinct))
		switch {
		case t.Catalogue().IsNetwork():
			p.field("Items", "%s between %s, of which %s occur", counted(r.Items, "possible edge"), counted(r.Nodes, "node"), count(r.Items-r.Unseen))
		case r.Unseen > 0:
			p.field("Items", "%s, of which %s in no subset", count(r.Items), count(r.Unseen))
		default:
			p.field("Items", "%s", count(r.Items))
		}
		p.field("Sizes", "%d to %d, and %.2f on average", r.Sizes[0].Size, t.MaxSize(), r.MeanSize)
		var common []string
		for _, c := range r.Common {
			common = append(common, fmt.Sprintf("%s (%s)", p.label(c.Item), count(float64(c.Subsets))))
		}
		p.field("Most common", "%s", cmp.Or(strings.Join(common, ", "), "none"))
		p.field("Left out", "%s", cmp.Or(leftOut(s), "nothing"))
		for _, note := range r.Notes {
			p.field("Note", "%s", note)
		}
	})
}

func summariseData(t *subset.Table, s data.Summary) dataResult {
	c := t.Catalogue()
	r := dataResult{
		Kind: "data", Layout: s.Files[0].Layout, Rows: s.Rows, Subsets: number(t.Total()), Distinct: t.Len(), Items: c.Len(),
		Blank: s.Blank, ZeroWeight: s.ZeroWeight, EmptyItems: s.EmptyItems, Repeats: s.Repeats,
		Common: []itemCount{}, Notes: []string{},
	}
	for _, note := range s.Notes {
		r.Notes = append(r.Notes, withFlags(note))
	}
	for _, file := range s.Files {
		r.Files = append(r.Files, dataFile(file))
	}
	if c.IsNetwork() {
		r.Nodes = len(c.Names())
	}
	// A network has too many possible edges for a count of each.
	frequency := map[int32]float64{}
	for row, w := range t.Weights() {
		items := t.At(row)
		if len(r.Sizes) == 0 || r.Sizes[len(r.Sizes)-1].Size != len(items) {
			r.Sizes = append(r.Sizes, sizeCount{Size: len(items)})
		}
		r.Sizes[len(r.Sizes)-1].Subsets += number(w)
		r.MeanSize += number(w * float64(len(items)))
		for _, i := range items {
			frequency[i] += w
		}
	}
	r.MeanSize, r.Unseen = r.MeanSize/r.Subsets, c.Len()-len(frequency)
	seen := slices.SortedFunc(maps.Keys(frequency), func(i, j int32) int {
		return cmp.Or(cmp.Compare(frequency[j], frequency[i]), cmp.Compare(i, j))
	})
	for _, i := range seen[:min(5, len(seen))] {
		r.Common = append(r.Common, itemCount{c.Label(int(i)), number(frequency[i])})
	}
	return r
}
