package conditional

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/subset"
)

// ErrNoEmbedding is the fault of a candidate whose similarity to others cannot be found.
var ErrNoEmbedding = errors.New("it has no embedding")

// embed adds the embeddings of some items, which replace any that they had.
func (d *Design) embed(labels []string, vectors mat.Matrix) error {
	rows, dimension := vectors.Dims()
	if rows != len(labels) || dimension == 0 {
		return fmt.Errorf("there are %d labels for %d embeddings of %d numbers", len(labels), rows, dimension)
	}
	if d.Dimension == 0 {
		d.Dimension = dimension
	}
	if err := d.checkDimension(dimension); err != nil {
		return err
	}
	all := append([]string{}, d.Embedded.Names()...)
	for _, label := range labels {
		all = append(all, subset.Clean(label))
	}
	embedded := subset.NewCatalogue(all)
	phi, given := dense.New(embedded.Len(), dimension), make([]bool, embedded.Len())
	for row, label := range d.Embedded.Names() {
		i, _ := embedded.Index(label)
		copy(phi.Row(i), d.Vectors.Row(row))
	}
	for row, label := range all[d.Embedded.Len():] {
		i, _ := embedded.Index(label)
		if given[i] {
			return fmt.Errorf("the item %q has two embeddings", label)
		}
		given[i] = true
		if reason := dense.Normalise(mat.Row(phi.Row(i), row, vectors)); reason != "" {
			return fmt.Errorf("the numbers in the embedding of the item %q %s", label, reason)
		}
	}
	d.Embedded, d.Vectors = embedded, phi
	return nil
}

// WithEmbeddings returns the parameters with the embeddings of more items, such as those that are new since the fit.
func (p *Params) WithEmbeddings(labels []string, vectors mat.Matrix) (*Params, error) {
	if p.Dimension == 0 {
		return nil, errors.New("the model was fitted without embeddings")
	}
	wider, design := *p, *p.Design
	wider.Design = &design
	return &wider, design.embed(labels, vectors)
}
