package structured

import (
	"math"
	"slices"
	"sync"
	"weak"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/parallel"
	"github.com/dppfit/dppfit/subset"
)

// spectra holds the eigenvalues b of each subset's overlaps B_A. They do not
// depend on the parameters, and det(I + tB_A) = Π(1 + tb) for every t.
type spectra struct {
	values []float64
	starts []int
}

func (s *spectra) at(r int) []float64 { return s.values[s.starts[r]:s.starts[r+1]] }

// logDetAlong returns Σ log(1 + tb) and its derivative in t.
func logDetAlong(eigenvalues []float64, t float64) (value, slope float64) {
	const run = 16 // factors to a logarithm: too few to overflow or underflow
	for part := range slices.Chunk(eigenvalues, run) {
		product := 1.0
		for _, b := range part {
			factor := max(1+t*b, 0)
			product *= factor
			slope += b / factor
		}
		value += math.Log(product)
	}
	return value, slope
}

// A spectraCache is shared by all the kernels with the same overlaps, so a fit,
// its score and its standard errors factorise each subset once between them.
type spectraCache struct {
	mutex sync.Mutex
	known map[weak.Pointer[subset.Rows]]*spectra
}

// A solver sets dst to the eigenvalues of one subset's overlaps.
type solver interface {
	solve(s *solverSpace, dst []float64, items []int32)
}

// A solverSpace is one worker's memory for spectra.
type solverSpace struct {
	dense.Eigensolver
	engine *dense.Engine
	buffer []float64
}

func (c *spectraCache) get(e *dense.Engine, rows *subset.Rows, of solver) *spectra {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	key := weak.Make(rows)
	if s, ok := c.known[key]; ok {
		return s
	}
	for old := range c.known {
		if old.Value() == nil {
			delete(c.known, old)
		}
	}
	if c.known == nil {
		c.known = map[weak.Pointer[subset.Rows]]*spectra{}
	}
	c.known[key] = newSpectra(e, rows, of)
	return c.known[key]
}

func newSpectra(e *dense.Engine, rows *subset.Rows, of solver) *spectra {
	s := &spectra{starts: make([]int, rows.Len()+1)}
	for r := range rows.Len() {
		s.starts[r+1] = s.starts[r] + len(rows.At(r))
	}
	s.values = make([]float64, s.starts[rows.Len()])

	// Threads share out the small subsets, and work together on each large one.
	const large, piece = 2000, 16
	small := rows.Len()
	for ; small > 0 && len(rows.At(small-1)) > large; small-- {
		of.solve(&solverSpace{engine: e}, s.at(small-1), rows.At(small-1))
	}
	spaces := make([]solverSpace, e.Pool().Threads())
	for worker := range spaces {
		spaces[worker].engine = dense.NewEngine(1)
		defer spaces[worker].engine.Close()
	}
	e.Pool().Run((small+piece-1)/piece, parallel.Func(func(p, worker int) {
		for r := p * piece; r < min((p+1)*piece, small); r++ {
			of.solve(&spaces[worker], s.at(r), rows.At(r))
		}
	}))
	return s
}
