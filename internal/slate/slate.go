// Package slate picks a few of a request's candidates under the kernel
// L = Q S Q, greedily or at random. It sees S only through a [Similarity], so
// one method serves every kind of model.
package slate

// A Similarity gives the entries of a correlation matrix S, which must be semidefinite.
type Similarity interface {
	// Row sets dst[a] to the entry of S between candidate i and others[a], none of which is i.
	Row(dst []float64, i int, others []int) error
}

// ridge is the least share of a candidate that others cannot explain. Both
// methods use (1 − ridge) S + ridge I, which is never singular, so duplicates
// still fill a slate. It is far above rounding, and far below any real difference.
const ridge = 1e-9

// A Problem is a request with its kernel. The caller has checked it.
type Problem struct {
	Qualities  []float64  // √L_ii, finite and not negative
	Similarity Similarity // nil for S = I
	Size       int        // at most the number of candidates
	Window     int        // the number of neighbouring places that repel, or 0 for all
	Include    []int      // distinct, and at most Size of them
}

// similarities is Similarity.Row with the ridge.
func (p *Problem) similarities(dst []float64, i int, others []int) error {
	if p.Similarity == nil {
		clear(dst)
		return nil
	}
	err := p.Similarity.Row(dst, i, others)
	for a := range dst {
		dst[a] *= 1 - ridge
	}
	return err
}
