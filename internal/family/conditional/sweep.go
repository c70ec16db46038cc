package conditional

import (
	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/parallel"
	"github.com/dppfit/dppfit/likelihood"
)

const (
	maxLanes = 32
	// laneBudget is how many numbers the lanes' sums may hold together: 128 MB.
	laneBudget = 1 << 24
)

// lanesFor returns the number of lanes if each keeps sums of that size.
func lanesFor(size int) int { return max(1, min(maxLanes, laneBudget/max(1, size))) }

// A sweep visits the offers of a log in parallel. They are cut into lanes, each
// with sums of its own, so that no result depends on the number of threads.
type sweep struct {
	log    *bound
	pool   *parallel.Pool
	offers []offer // by worker
}

func newSweep(work *core.Workspace, law likelihood.Law, log *bound) *sweep {
	s := &sweep{log: log, pool: work.Engine.Pool(), offers: make([]offer, work.Engine.Pool().Threads())}
	for worker := range s.offers {
		s.offers[worker] = offer{log: log, law: law, engine: dense.NewEngine(1), places: make([]int, log.design.columns())}
	}
	return s
}

func (s *sweep) run(lanes int, visit func(o *offer, lane int)) {
	all := s.log.Offers()
	s.pool.Run(lanes, parallel.Func(func(lane, worker int) {
		o := &s.offers[worker]
		for _, requests := range all[lane*len(all)/lanes : (lane+1)*len(all)/lanes] {
			o.load(requests)
			visit(o, lane)
		}
	}))
}

// sum returns the total of what visit adds, for each offer, to a vector of that size.
func (s *sweep) sum(size int, visit func(o *offer, sum []float64)) []float64 {
	sums := dense.New(min(lanesFor(size), len(s.log.Offers())), size)
	s.run(sums.Rows, func(o *offer, lane int) { visit(o, sums.Row(lane)) })
	for lane := 1; lane < sums.Rows; lane++ {
		dense.Axpy(1, sums.Row(lane), sums.Row(0))
	}
	return sums.Row(0)
}
