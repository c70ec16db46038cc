// Package naming puts the names of items beside their labels: in text, in JSON and in tables.
package naming

import (
	"strings"

	"github.com/dppfit/dppfit/subset"
)

// Names holds the name of each label that has one. The nil map names nothing.
type Names map[string]string

// Of returns a label's name, or "". An edge is named after its nodes.
func (n Names) Of(label string) string {
	if name, ok := n[label]; ok {
		return name
	}
	if u, v, _ := strings.Cut(label, subset.EdgeMark); n[u] != "" && n[v] != "" {
		return n[u] + subset.EdgeMark + n[v]
	}
	return ""
}

// All returns the name of each label, or "".
func (n Names) All(labels []string) []string {
	names := make([]string, len(labels))
	for a, label := range labels {
		names[a] = n.Of(label)
	}
	return names
}

// Show returns a label for a person to read, as in "Green tea (1207)".
func (n Names) Show(label string) string {
	if name := n.Of(label); name != "" && name != label {
		return name + " (" + label + ")"
	}
	return label
}

// In returns the names of a catalogue's items or nodes, or nil if none has one.
func (n Names) In(c subset.Catalogue) Names {
	if len(n) == 0 {
		return nil
	}
	kept := Names{}
	for _, label := range c.Names() {
		if name, ok := n[label]; ok {
			kept[label] = name
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return kept
}

// Beside maps each key or column that may hold labels to the one that then holds their names.
var Beside = map[string]string{
	"item": "name", "other": "other_name",
	"items": "names", "labels": "names", "subset": "names", "samples": "names",
}
