package rerank

import (
	"fmt"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/slate"
)

// A Request is the candidates for one slate, which are known by their indices.
// A Reranker never changes it.
type Request struct {
	// Qualities has each candidate's q = √L_ii, which is finite and not negative.
	// Only their ratios matter. For a ranker's score s, exp(s/2) makes s the log-odds.
	Qualities []float64
	// Embeddings has a vector for each candidate, all with the same dimension.
	// Only their directions matter.
	Embeddings [][]float64

	// Candidates take the place of both for the Reranker of a model, and ID names the request in errors.
	Candidates []choice.Candidate
	ID         string

	// Size is the number of candidates to pick. A slate always has that many, or
	// all of them if there are fewer.
	Size int
	// Window, unless it is 0, keeps apart only candidates that fall within that
	// many consecutive places. Each pick is then compared with the Window − 1 before it.
	Window int
	// Include lists candidates that the slate must hold. They take its first
	// places, in this order, and count towards Size.
	Include []int
}

// problem checks a request, and gives it its kernel.
func (w *worker) problem(r Request, thorough bool) (slate.Problem, error) {
	switch {
	case r.Size < 1:
		return slate.Problem{}, fmt.Errorf("Request.Size is %d, and must be at least 1", r.Size)
	case r.Window < 0:
		return slate.Problem{}, fmt.Errorf("Request.Window is %d, and must not be negative", r.Window)
	case len(r.Include) > r.Size:
		return slate.Problem{}, fmt.Errorf("Request.Include has %d candidates, and Request.Size is only %d", len(r.Include), r.Size)
	}
	qualities, similarity, err := w.kernel(r, thorough)
	if err != nil {
		return slate.Problem{}, err
	}
	n := len(qualities)
	p := slate.Problem{Qualities: qualities, Similarity: similarity, Size: min(r.Size, n), Window: r.Window, Include: r.Include}
	return p, w.checkIndices("Request.Include", r.Include, n)
}

// checkIndices returns an error unless the indices are of distinct candidates.
func (w *worker) checkIndices(name string, indices []int, candidates int) error {
	if len(indices) == 0 {
		return nil
	}
	w.marks = dense.Resized(w.marks, candidates)
	clear(w.marks)
	for _, i := range indices {
		if i < 0 || i >= candidates {
			return fmt.Errorf("%s has the index %d, and there are %d candidates", name, i, candidates)
		}
		if w.marks[i] {
			return fmt.Errorf("%s has candidate %d twice", name, i)
		}
		w.marks[i] = true
	}
	return nil
}
