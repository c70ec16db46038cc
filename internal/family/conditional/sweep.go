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

	lanes   int // of the run under way
	visitor visitor
}

func newSweep(work *core.Workspace, law likelihood.Law, log *bound) *sweep {
	s := &sweep{log: log, pool: work.Engine.Pool(), offers: make([]offer, work.Engine.Pool().Threads())}
	for worker := range s.offers {
		s.offers[worker] = offer{log: log, law: law, engine: dense.NewEngine(1), places: make([]int, log.design.columns())}
	}
	return s
}

// A visitor is told of each offer, with its lane.
type visitor interface {
	visit(o *offer, lane int)
}

type visitorFunc func(o *offer, lane int)

func (f visitorFunc) visit(o *offer, lane int) { f(o, lane) }

func (s *sweep) run(lanes int, v visitor) {
	s.lanes, s.visitor = lanes, v
	s.pool.Run(lanes, s)
}

// Do implements parallel.Task.
func (s *sweep) Do(lane, worker int) {
	all, o := s.log.Offers(), &s.offers[worker]
	for _, requests := range all[lane*len(all)/s.lanes : (lane+1)*len(all)/s.lanes] {
		o.load(requests)
		s.visitor.visit(o, lane)
	}
}

// sum returns the total of what add adds, for each offer, to a vector of that size.
func (s *sweep) sum(size int, add func(o *offer, sum []float64)) []float64 {
	return (&summation{add: add}).over(s, size)
}

// A summation is sum in memory that it reuses.
type summation struct {
	add    func(o *offer, sum []float64)
	sums   dense.Matrix // by lane
	buffer []float64
}

func (t *summation) visit(o *offer, lane int) { t.add(o, t.sums.Row(lane)) }

func (t *summation) over(s *sweep, size int) []float64 {
	t.sums = dense.Carve(&t.buffer, min(lanesFor(size), len(s.log.Offers())), size)
	t.sums.Zero()
	s.run(t.sums.Rows, t)
	for lane := 1; lane < t.sums.Rows; lane++ {
		dense.Axpy(1, t.sums.Row(lane), t.sums.Row(0))
	}
	return t.sums.Row(0)
}
