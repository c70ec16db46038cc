package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/subset"
)

// items returns the distinct items of some labels, in increasing order. Labels
// are cleaned as those of data are.
func (m *Model) items(labels []string) ([]int32, error) {
	items, err := m.numbers(labels)
	slices.Sort(items)
	return slices.Compact(items), err
}

// Known returns the labels that the model knows, in a new slice and in their order.
func (m *Model) Known(labels []string) []string {
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool {
		_, known := m.Catalogue.Index(subset.Clean(label))
		return !known
	})
}

// numbers returns the item of each label.
func (m *Model) numbers(labels []string) ([]int32, error) {
	items := make([]int32, len(labels))
	for a, label := range labels {
		i, ok := m.Catalogue.Index(subset.Clean(label))
		if !ok {
			return nil, fmt.Errorf("%w %q%s", ErrUnknownItem, label, m.hint(label))
		}
		items[a] = int32(i)
	}
	return items, nil
}

// hint tells what an unknown label may have been meant as.
func (m *Model) hint(label string) string {
	if m.Catalogue.IsNetwork() {
		return ": an edge is two different nodes, as in a" + subset.EdgeMark + "b"
	}
	label = subset.Clean(label)
	for _, name := range m.Catalogue.Names() {
		if strings.EqualFold(name, label) {
			return fmt.Sprintf(": did you mean %q?", name)
		}
	}
	return ""
}

// list names a few given items in a message.
func (m *Model) list(given []int32) string {
	const mostNamed = 8 // about a line
	if len(given) > mostNamed || len(given) == 0 {
		return fmt.Sprintf("the %d given items", len(given))
	}
	return fmt.Sprintf("the given %q", m.Catalogue.Labels(given))
}
