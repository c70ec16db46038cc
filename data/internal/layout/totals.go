package layout

import (
	"math"

	"github.com/dppfit/dppfit/data/internal/grid"
)

const totalWords = " total totals grandtotal sum all summe gesamt "

// IsTotal reports whether a row is called a total, as the margin of a pivot table is.
func IsTotal(row *grid.Row) bool {
	first := row.At(0)
	return first.Kind == grid.Text && len(first.Text) >= len("sum") && len(first.Text) <= len(" Grand total: ") && among(totalWords, letters(first.Text))
}

// Sums adds up the numbers of rows, to tell a row of totals from an item that is called Total.
type Sums struct {
	sums []float64
	rows int
}

// Add adds the numbers of a row.
func (s *Sums) Add(numbers ...float64) {
	for c, x := range numbers {
		if c == len(s.sums) {
			s.sums = append(s.sums, 0)
		}
		s.sums[c] += x
	}
	s.rows++
}

// Match reports whether the numbers are the sums of at least so many rows.
func (s *Sums) Match(rows int, numbers ...float64) bool {
	const rounding = 1e-3 // a spreadsheet may save fewer digits than it adds
	for c, x := range numbers[:min(len(numbers), len(s.sums))] {
		if math.Abs(x-s.sums[c]) > rounding*max(1, math.Abs(x)) {
			return false
		}
	}
	return s.rows >= rows && len(numbers) == len(s.sums) && len(numbers) > 0
}

// AreIn reports whether a row with these numbers is called a total, and is one.
func (s *Sums) AreIn(row *grid.Row, numbers ...float64) bool {
	return s.Match(2, numbers...) && IsTotal(row)
}
