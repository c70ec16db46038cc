package rerank

import (
	"fmt"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/family/conditional"
	"github.com/dppfit/dppfit/internal/slate"
	"github.com/dppfit/dppfit/kernel"
)

// mostShare is the largest part of a candidate that a learned metric lets others explain.
const mostShare = 1 - 1e-9

// embedded is the repulsion of embeddings: by their cosine or, with a root, by a learned metric.
type embedded struct {
	scorer *conditional.Scorer
	weight float64 // w, or the diversity of a metric
	// root is R, with M = RRᵀ, and images has Rᵀφ for the model's own embeddings.
	root, images dense.Matrix

	cosine       slate.Cosine
	vectors      [][]float64
	unit, buffer []float64
}

func cosine(s *conditional.Scorer, weight float64) func() repulsion {
	return func() repulsion { return &embedded{scorer: s, weight: weight} }
}

func learnedMetric(s *conditional.Scorer, diversity float64) func() repulsion {
	shared := embedded{scorer: s, weight: diversity, root: s.Matrix.Root(), images: dense.New(s.Vectors.Rows, s.Dimension)}
	for row := range s.Vectors.Rows {
		shared.image(shared.images.Row(row), s.Vectors.Row(row))
	}
	return func() repulsion { return new(shared) }
}

// image sets v = Rᵀφ. The share |v|²/(1 + |v|²) is to this candidate what w is to
// the cosine, so v is then scaled to multiply that by the diversity.
func (e *embedded) image(v, phi []float64) {
	clear(v)
	for a, x := range phi {
		dense.Axpy(x, e.root.Row(a), v)
	}
	if square := dense.Dot(v, v); square > 0 && e.weight != 1 {
		share := min(e.weight*square/(1+square), mostShare)
		dense.Scale(math.Sqrt(share/(1-share)/square), v)
	}
}

func (e *embedded) of(r Request, _ []int) (slate.Similarity, error) {
	d, learned := e.scorer.Dimension, e.root.Rows > 0
	e.vectors = dense.Resized(e.vectors, len(r.Candidates))
	for i := range r.Candidates {
		vector, row, err := e.scorer.Embedding(&r.Candidates[i])
		if err != nil {
			return nil, r.blame(i, err)
		}
		e.vectors[i] = vector
		if row >= 0 {
			if learned {
				e.vectors[i] = e.images.Row(row)
			}
			continue
		}
		e.buffer = dense.Resized(e.buffer, d*len(r.Candidates))
		e.vectors[i], e.unit = e.buffer[i*d:(i+1)*d], append(e.unit[:0], vector...)
		if reason := dense.Normalise(e.unit); reason != "" {
			return nil, r.blame(i, fmt.Errorf("the numbers in its embedding %s", reason))
		}
		if learned {
			e.image(e.vectors[i], e.unit)
		} else {
			copy(e.vectors[i], e.unit)
		}
	}
	if learned {
		e.cosine.Reset(e.vectors, 1, 1)
	} else {
		e.cosine.Reset(e.vectors, e.weight, 0)
	}
	return &e.cosine, nil
}

// correlated is the repulsion corr(L) of a kernel of items, times a factor. An unknown item repels none.
type correlated struct {
	kernel kernel.Kernel
	factor float64
	items  []int
}

func correlations(k kernel.Kernel, diversity float64) func() repulsion {
	if diversity > 1 {
		diversity = min(diversity, mostFactor(k))
	}
	return func() repulsion { return &correlated{kernel: k, factor: diversity} }
}

// mostFactor returns a factor up to which I + factor · (corr(L) − I) is sure to be semidefinite.
func mostFactor(k kernel.Kernel) float64 {
	least := 1.0 // a lower bound on the eigenvalues of corr(L)
	switch k := k.(type) {
	case core.LowRank:
		own, _, err := k.Factors()
		if err != nil {
			return 1
		}
		for i, d := range own {
			if l := k.At(i, i); l > 0 {
				least = min(least, d/l)
			}
		}
	case interface{ Entries() dense.Matrix }:
		engine := dense.NewEngine(1)
		least = slices.Min(append(engine.Eigenvalues(k.Entries().Correlations()), least))
	default:
		return 1
	}
	return 1 / (1 - max(0, least))
}

func (c *correlated) of(_ Request, items []int) (slate.Similarity, error) {
	c.items = items
	return c, nil
}

// Row implements slate.Similarity.
func (c *correlated) Row(dst []float64, i int, others []int) error {
	for a, j := range others {
		dst[a] = 0
		if c.items[i] >= 0 && c.items[j] >= 0 {
			dst[a] = c.factor * core.Correlation(c.kernel, c.items[i], c.items[j])
		}
	}
	return nil
}
