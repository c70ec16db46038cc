package main

import (
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/internal/records"
	"github.com/dppfit/dppfit/subset"
)

// checkBasis is checkTable for a basis of the null space, which a name for plain text also gets as JSON Lines.
func (o *outputFlags) checkBasis(inputs ...string) (records.Format, error) {
	if slices.Contains([]string{"", ".json", ".txt"}, strings.ToLower(filepath.Ext(o.path))) {
		return records.JSONLines, o.check(inputs...)
	}
	return o.checkTable(inputs...)
}

// writeBasis writes a basis of the null space, and returns the number of its directions.
func writeBasis(w io.Writer, format records.Format, r fisher.Result, labels subset.Catalogue) (int, error) {
	if format == records.JSONLines {
		return writeBasisLines(w, r, labels)
	}
	return writeBasisTable(w, format, r, labels)
}

// writeBasisLines writes a line for each direction: its kind, and its entries as [item, item, value].
func writeBasisLines(w io.Writer, r fisher.Result, labels subset.Catalogue) (directions int, err error) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for d := range r.Basis() {
		line := struct {
			Kind    fisher.Kind `json:"kind"`
			Entries [][3]any    `json:"entries,omitempty"`
			// A structured kernel has its own parameters instead.
			Qualities [][2]any `json:"log_diagonal,omitempty"`
			Strength  float64  `json:"strength,omitempty"`
		}{Kind: d.Kind, Strength: d.Strength}
		for _, e := range d.Qualities {
			line.Qualities = append(line.Qualities, [2]any{qualityLabel(labels, e.I, len(d.Qualities)), number(e.Value)})
		}
		for _, e := range d.Entries {
			line.Entries = append(line.Entries, [3]any{labels.Label(e.I), labels.Label(e.J), number(e.Value)})
		}
		if err := encoder.Encode(line); err != nil {
			return directions, err
		}
		directions++
	}
	return directions, nil
}

// writeBasisTable writes a row for each nonzero entry of each direction.
func writeBasisTable(w io.Writer, format records.Format, r fisher.Result, labels subset.Catalogue) (directions int, err error) {
	out := records.NewWriter(w, format,
		records.Field{Name: "direction", Type: records.Integer}, records.Field{Name: "kind", Type: records.Label},
		records.Field{Name: "parameter", Type: records.Label}, records.Field{Name: "item", Type: records.Label},
		records.Field{Name: "other_item", Type: records.Label}, records.Field{Name: "value", Type: records.Number})
	for d := range r.Basis() {
		directions++
		write := func(parameter, item, other string, value float64) {
			if err == nil {
				err = out.Write(directions, string(d.Kind), parameter, item, other, value)
			}
		}
		for _, e := range d.Entries {
			write("entry", labels.Label(e.I), labels.Label(e.J), e.Value)
		}
		for _, e := range d.Qualities {
			write("log_diagonal", qualityLabel(labels, e.I, len(d.Qualities)), "", e.Value)
		}
		if d.Strength != 0 {
			write("strength", "", "", d.Strength)
		}
		if err != nil {
			return directions, err
		}
	}
	return directions, out.Close()
}

// qualityLabel names one of so many qualities. A network's edges may share a single one.
func qualityLabel(labels subset.Catalogue, item, qualities int) string {
	if labels.IsNetwork() && qualities == 1 {
		return "every edge"
	}
	return labels.Label(item)
}
