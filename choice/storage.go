package choice

import (
	"strings"

	"github.com/dppfit/dppfit/subset"
)

// blockRows is the number of rows that are allocated together.
const blockRows = 1 << 10

// blocks are rows of one width. They grow without being copied, since a log may fill most of the memory.
type blocks[T any] struct {
	width, len int
	blocks     [][]T
}

func (b *blocks[T]) at(row int32) []T {
	start := int(uint32(row)%blockRows) * b.width
	return b.blocks[uint32(row)/blockRows][start : start+b.width : start+b.width]
}

// add returns a new row of zeros.
func (b *blocks[T]) add() []T {
	if b.len%blockRows == 0 {
		b.blocks = append(b.blocks, make([]T, blockRows*b.width))
	}
	b.len++
	return b.at(int32(b.len - 1))
}

// A dictionary numbers cleaned labels in the order in which they are met.
type dictionary struct {
	labels  []string
	numbers map[string]int32 // of each spelling
}

func (d *dictionary) number(label string) int32 {
	if n, ok := d.numbers[label]; ok {
		return n
	}
	if d.numbers == nil {
		d.numbers = map[string]int32{}
	}
	label = strings.Clone(label)
	clean := subset.Clean(label)
	n, ok := d.numbers[clean]
	if !ok {
		n = int32(len(d.labels))
		d.labels, d.numbers[clean] = append(d.labels, clean), n
	}
	d.numbers[label] = n
	return n
}

// sorted returns the labels as a catalogue, and each one's number there.
func (d *dictionary) sorted() (subset.Catalogue, []int32) {
	c, numbers := subset.NewCatalogue(d.labels), make([]int32, len(d.labels))
	for n, label := range d.labels {
		i, _ := c.Index(label)
		numbers[n] = int32(i)
	}
	return c, numbers
}
