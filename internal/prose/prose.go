// Package prose words what both the command and the report say.
package prose

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/model"
)

// Count returns a count or a sum of weights with its thousands marked, as in "14,970".
func Count[N int | int64 | float64](n N) string {
	if x := math.Abs(float64(n)); x != 0 && x < 1 || x >= 1e15 {
		return strconv.FormatFloat(float64(n), 'g', 3, 64)
	}
	text := strconv.FormatFloat(float64(n), 'f', 2, 64)
	for at := len(text) - len("000.00"); at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return strings.TrimSuffix(text, ".00")
}

// Counted returns a count with its noun, as in "1 item" and "2 items".
func Counted[N int | int64 | float64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Kernels describes a model's kernels, as in "a kernel of independent items".
func Kernels(m *model.Model) string {
	switch k := m.Kernel().(type) {
	case *kernel.Network:
		return "a kernel over the edges between " + Counted(k.Nodes(), "node")
	case *kernel.Features:
		return "a kernel from " + Counted(k.Dimension(), "feature") + " of each item"
	}
	which := "a kernel"
	if len(m.Components) > 1 {
		which = fmt.Sprintf("a mixture of %d kernels", len(m.Components))
	}
	switch n := m.Interacting(); {
	case n == 0:
		return which + " of independent items"
	case n < m.Catalogue.Len():
		return fmt.Sprintf("%s in which the %s most frequent items may interact", which, Count(n))
	}
	return which + " in which all items may interact"
}
