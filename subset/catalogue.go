package subset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
)

// EdgeMark joins the two nodes in the label of an edge, as in "a--b".
const EdgeMark = "--"

// MaxNodes is the most nodes whose edges can be numbered in 32 bits.
const MaxNodes = 1 << 16

// A Catalogue numbers items from 0, in the order of their labels as text.
// The items of a network are all the pairs of its nodes, which are numbered
// without being listed.
type Catalogue struct {
	names   []string
	network bool
	// unasked is set from when NewCatalogue renumbers its labels until the caller asks for the new numbers.
	unasked *atomic.Bool
}

// NewCatalogue returns the catalogue of the distinct labels. It sorts them, so item i
// need not be labels[i]: [Catalogue.Index] and [Catalogue.Label] tell which it is.
func NewCatalogue(labels []string) Catalogue {
	c := sortedCatalogue(labels)
	if !slices.IsSorted(labels) {
		c.unasked = new(atomic.Bool)
		c.unasked.Store(true)
	}
	return c
}

func sortedCatalogue(labels []string) Catalogue {
	names := slices.Clone(labels)
	slices.Sort(names)
	return Catalogue{names: slices.Compact(names)}
}

// CheckOrder returns an error if the caller cannot know the items' numbers: NewCatalogue was
// given its labels in another order, and nothing has been looked up since. Whatever
// the caller has numbered, such as the rows of a kernel, would then get the wrong labels.
func (c Catalogue) CheckOrder() error {
	if c.unasked != nil && c.unasked.Load() {
		return errors.New("the catalogue has sorted its labels, so their numbers are not their places in the list that it was given")
	}
	return nil
}

func (c Catalogue) markAsked() {
	if c.unasked != nil && c.unasked.Load() {
		c.unasked.Store(false)
	}
}

// NewNetwork returns the catalogue of all undirected edges between the nodes.
func NewNetwork(nodes []string) (Catalogue, error) {
	c := sortedCatalogue(nodes)
	if len(c.names) > MaxNodes {
		return Catalogue{}, fmt.Errorf("the network has %d nodes, and the limit is %d", len(c.names), MaxNodes)
	}
	c.network = true
	return c, nil
}

// Len returns the number of items.
func (c Catalogue) Len() int {
	if c.network {
		return len(c.names) * (len(c.names) - 1) / 2
	}
	return len(c.names)
}

// IsNetwork reports whether the items are edges.
func (c Catalogue) IsNetwork() bool { return c.network }

// Names returns the sorted labels of the items or, in a network, of the nodes.
// The caller must not change them.
func (c Catalogue) Names() []string {
	c.markAsked()
	return c.names
}

// Equal reports whether both catalogues hold the same items.
func (c Catalogue) Equal(d Catalogue) bool {
	return c.network == d.network && slices.Equal(c.names, d.names)
}

// Label returns the label of item i.
func (c Catalogue) Label(i int) string {
	c.markAsked()
	if c.network {
		u, v := Ends(i)
		return c.names[u] + EdgeMark + c.names[v]
	}
	return c.names[i]
}

// Labels returns the labels of the items.
func (c Catalogue) Labels(items []int32) []string {
	labels := make([]string, len(items))
	for a, i := range items {
		labels[a] = c.Label(int(i))
	}
	return labels
}

// Index returns the number of the item with the label.
// An edge may name its nodes in either order.
func (c Catalogue) Index(label string) (int, bool) {
	c.markAsked()
	if !c.network {
		return slices.BinarySearch(c.names, label)
	}
	// A node's own name may hold the mark, so try each place.
	for at := range len(label) {
		if second, marked := strings.CutPrefix(label[at:], EdgeMark); marked {
			u, uKnown := slices.BinarySearch(c.names, label[:at])
			v, vKnown := slices.BinarySearch(c.names, second)
			if uKnown && vKnown && u != v {
				return Edge(u, v), true
			}
		}
	}
	return 0, false
}

// Edge returns the item that joins two different nodes.
func Edge(u, v int) int {
	u, v = min(u, v), max(u, v)
	return v*(v-1)/2 + u
}

// Ends returns the nodes u < v of an edge.
func Ends(edge int) (u, v int) {
	v = int((1 + math.Sqrt(1+8*float64(edge))) / 2)
	return edge - v*(v-1)/2, v
}
