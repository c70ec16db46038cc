package dense

import "github.com/dppfit/dppfit/internal/parallel"

//go:generate go -C asm run . -out ../kernels_amd64.s -pkg dense

// eps is the gap between 1 and the next float64.
const eps = 0x1p-52

// An Engine holds threads and scratch memory, for one goroutine at a time.
// Once warm it allocates nothing, except in the methods that return spectra.
type Engine struct {
	pool    *parallel.Pool
	scratch [][]float64  // for each worker, within one piece
	chunks  []chunkSpace // the same

	// Tasks live here, so that running one allocates nothing.
	product   product
	transpose transposition
	mulVec    mulVec
	minors    minorsTask

	transposed, blocks, noise, factor, minor []float64 // buffers
}

// NewEngine returns an Engine with that many threads, or every core if threads ≤ 0.
func NewEngine(threads int) *Engine {
	pool := parallel.NewPool(threads)
	return &Engine{pool: pool, scratch: make([][]float64, pool.Threads()), chunks: make([]chunkSpace, pool.Threads())}
}

// Close ends the Engine's goroutines.
func (e *Engine) Close() { e.pool.Close() }

// Pool returns the Engine's threads.
func (e *Engine) Pool() *parallel.Pool { return e.pool }

// poolIf returns the threads if a job is large enough to repay them, or else a serial pool.
func (e *Engine) poolIf(large bool) *parallel.Pool {
	if large {
		return e.pool
	}
	return nil
}
