package slate

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/dense"
)

// The squared length of a vector must lie between these, so that products of two stay in range.
const leastSquare, mostSquare = 1e-300, 1e300

// A Cosine is the Similarity of candidates with a vector each:
//
//	S_ij = weight · v_i·v_j / √((offset + |v_i|²)(offset + |v_j|²))
//
// An offset of 0 gives (1 − w) I + w ΦΦᵀ for vectors of any length. An offset of
// 1 gives corr(I + ΦMΦᵀ), for the vectors M^½ φ_i. A vector is first read, and
// checked, when an entry needs it.
type Cosine struct {
	vectors        [][]float64
	weight, offset float64
	scales         []float64 // 1/√(offset + |v|²), or 0 until that is needed
	rows           [][]float64
}

// Reset keeps the vectors, which have equal lengths, until the next Reset.
func (c *Cosine) Reset(vectors [][]float64, weight, offset float64) {
	c.vectors, c.weight, c.offset = vectors, weight, offset
	c.scales = dense.Resized(c.scales, len(vectors))
	clear(c.scales)
	clear(c.rows[:cap(c.rows)])
}

// Row implements Similarity.
func (c *Cosine) Row(dst []float64, i int, others []int) error {
	if err := c.Measure(i); err != nil {
		return err
	}
	c.rows = c.rows[:0]
	for _, j := range others {
		if err := c.Measure(j); err != nil {
			return err
		}
		c.rows = append(c.rows, c.vectors[j])
	}
	dense.Dots(dst, c.vectors[i], c.rows)
	scale := c.weight * c.scales[i]
	for a, j := range others {
		dst[a] *= scale * c.scales[j]
	}
	return nil
}

// Measure finds the length of a candidate's vector, or says why it has no direction.
func (c *Cosine) Measure(i int) error {
	if c.scales[i] != 0 {
		return nil
	}
	return c.measure(i)
}

func (c *Cosine) measure(i int) error {
	v := c.vectors[i]
	square := c.offset + dense.Dot(v, v)
	if square >= leastSquare && square <= mostSquare {
		c.scales[i] = 1 / math.Sqrt(square)
		return nil
	}
	reason := "has a length outside 1e-150 to 1e150"
	switch largest := floats.Norm(v, math.Inf(1)); {
	case floats.HasNaN(v) || math.IsInf(largest, 0):
		reason = "holds a value that is not a finite number"
	case largest == 0:
		reason = "is all zero, and so has no direction"
	}
	return &EmbeddingError{i, reason}
}

// An EmbeddingError tells why a candidate's vector cannot be used.
type EmbeddingError struct {
	Candidate int
	Reason    string
}

func (e *EmbeddingError) Error() string {
	return fmt.Sprintf("Request.Embeddings[%d] %s", e.Candidate, e.Reason)
}
