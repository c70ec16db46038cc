// Package conditional is the family of DPPs on each request's own candidates C:
//
//	P(A | C) = det L_A / e_|A|(L_C)      L = Q S Q      log q_i² = βᵀx_i + an effect of the item
//
// Under dpp the normaliser is det(L_C + I), and x has a constant.
package conditional

import (
	"fmt"
	"slices"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/subset"
)

// A Similarity is a form of S.
type Similarity string

// The forms. Row i of Φ is candidate i's embedding, at unit length.
const (
	None    Similarity = "none"    // I
	Cosine  Similarity = "cosine"  // (1 − w) I + w ΦΦᵀ
	Learned Similarity = "learned" // corr(I + ΦMΦᵀ)
	Full    Similarity = "full"    // a kernel of the items, restricted to those on offer
)

// Embeds reports whether the similarity comes from embeddings.
func (s Similarity) Embeds() bool { return s == Cosine || s == Learned }

// A Design is how candidates become x and Φ. A fit leaves it as it is.
//
// The columns of x are the constant if there is one, the numbers, and then an
// indicator for each level of each category.
type Design struct {
	Schema   choice.Schema
	Constant bool
	// A number enters x as (number − centre)/scale.
	Centres, Scales []float64
	Levels          []subset.Catalogue
	Roles           []Role // by column

	Items subset.Catalogue
	// Vectors has the embedding of each item of Embedded, for candidates that bring none.
	Embedded  subset.Catalogue
	Vectors   dense.Matrix
	Dimension int
}

// A Role is what the data makes of a column.
type Role string

// The roles. A fit holds the coefficient of a gauge, which is each of the last three, at zero.
const (
	Free       Role = "free"
	Separating Role = "separating" // it alone orders every request's choices, so its likelihood has no peak
	Reference  Role = "reference"  // a category's first level, with which the others are compared
	Unvarying  Role = "unvarying"  // it is the same for all the candidates that are compared
	Dependent  Role = "dependent"  // it follows from earlier columns
)

func (r Role) isGauge() bool { return r != Free && r != Separating }

// constantName is the name of the constant's coefficient.
const constantName = "(intercept)"

// firstNumber returns the column of the first number.
func (d *Design) firstNumber() int {
	if d.Constant {
		return 1
	}
	return 0
}

// firstLevel returns the column of a category's first level or, after the last category, the number of columns.
func (d *Design) firstLevel(category int) int {
	column := d.firstNumber() + len(d.Centres)
	for _, levels := range d.Levels[:category] {
		column += levels.Len()
	}
	return column
}

func (d *Design) columns() int { return d.firstLevel(len(d.Levels)) }

// names returns the name of each column, such as "price" and "colour=red".
func (d *Design) names() []string {
	names := append(slices.Repeat([]string{constantName}, d.firstNumber()), d.Schema.Numbers...)
	for j, levels := range d.Levels {
		for _, level := range levels.Names() {
			names = append(names, d.Schema.Categories[j]+"="+level)
		}
	}
	return names
}

// levelColumn returns the column of a level of a category.
func (d *Design) levelColumn(category int, level string) (int, error) {
	at, ok := d.Levels[category].Index(level)
	if !ok {
		return 0, d.unknownLevel(category, level)
	}
	return d.firstLevel(category) + at, nil
}

func (d *Design) unknownLevel(category int, level string) error {
	const shown = 5
	known := d.Levels[category].Names()
	return fmt.Errorf("column %q: the category %q is unknown to the model, which has %d, such as %q",
		d.Schema.Categories[category], level, len(known), known[:min(shown, len(known))])
}

// vector returns the embedding of an item.
func (d *Design) vector(item string) ([]float64, error) {
	row, ok := d.Embedded.Index(item)
	if !ok {
		return nil, ErrNoEmbedding
	}
	return d.Vectors.Row(row), nil
}

func (d *Design) checkDimension(dimension int) error {
	if dimension == d.Dimension {
		return nil
	}
	err := fmt.Errorf("the embedding has %d numbers, and the model's have %d", dimension, d.Dimension)
	if d.Schema.Embedding != "" {
		err = fmt.Errorf("column %q: %w", d.Schema.Embedding, err)
	}
	return err
}
