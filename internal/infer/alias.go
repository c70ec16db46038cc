package infer

import (
	"math/bits"

	"gonum.org/v1/gonum/floats"
)

// An alias table draws from fixed weights in constant time, by Walker's method.
// Each cell has another index in its low bits and, above them, the chance that
// it gives its own.
type alias []uint64

const indexMask = MaxItems - 1

func newAlias(weights []float64) alias {
	n, total := len(weights), floats.Sum(weights)
	cells, keep, order := make(alias, n), make([]float64, n), make([]int, n)
	light, heavy := 0, n // order[:light] are under the mean, and order[heavy:] are not
	for i, w := range weights {
		cells[i], keep[i] = uint64(i), w/total*float64(n)
		if keep[i] < 1 {
			order[light] = i
			light++
		} else {
			heavy--
			order[heavy] = i
		}
	}
	for next := 0; next < heavy && heavy < n; next++ {
		taker, giver := order[next], order[heavy]
		cells[taker] = uint64(max(keep[taker], 0)*0x1p64)&^indexMask | uint64(giver)
		keep[giver] -= 1 - keep[taker]
		if keep[giver] < 1 {
			heavy++
		}
	}
	return cells
}

// draw turns 64 random bits into an index.
func (a alias) draw(random uint64) int {
	own, fraction := bits.Mul64(random, uint64(len(a)))
	cell := a[own]
	_, keep := bits.Sub64(fraction, cell&^indexMask, 0)
	return int(own&-keep | cell&indexMask&^-keep)
}
