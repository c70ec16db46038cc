// Package highest picks the values with the highest scores, in memory for those alone.
package highest

import (
	"cmp"
	"slices"
)

// A Scored is a value with the score by which it was chosen.
type Scored[T any] struct {
	Value T
	Score float64
}

// A List keeps the values with the highest positive scores, and the earlier of equals.
type List[T any] struct {
	Count int // at least 1
	// Floor is the score that a value must beat to be offered. Callers test it, as that is their inner loop.
	Floor float64
	kept  []Scored[T]
}

// Offer takes a value whose score is above Floor.
func (l *List[T]) Offer(value T, score float64) {
	if l.kept = append(l.kept, Scored[T]{value, score}); len(l.kept)/2 > l.Count {
		l.Floor = l.Sorted()[l.Count-1].Score
	}
}

// Sorted returns at most Count values, highest first.
func (l *List[T]) Sorted() []Scored[T] {
	slices.SortStableFunc(l.kept, func(x, y Scored[T]) int { return cmp.Compare(y.Score, x.Score) })
	l.kept = l.kept[:min(len(l.kept), l.Count)]
	return l.kept
}

// Of returns at most count items with a positive score, highest first. Equals keep their order.
func Of(scores []float64, count int) []Scored[int32] {
	if count < 1 {
		return nil
	}
	l := List[int32]{Count: count, kept: make([]Scored[int32], 0, 2*min(count, len(scores)/2)+2)}
	for i, score := range scores {
		if score > l.Floor {
			l.Offer(int32(i), score)
		}
	}
	return l.Sorted()
}
