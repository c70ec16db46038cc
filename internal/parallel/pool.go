// Package parallel shares fixed pieces of work among a few goroutines, with a
// hand-off cheap enough for regions that last tens of microseconds.
package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

// patience is how long an idle goroutine spins before it parks. It spans the
// serial gaps within one evaluation, and bounds the waste on a busy machine.
const patience = 250 * time.Microsecond

// A Task is work in numbered pieces. Which worker gets a piece varies from run
// to run, so worker may select scratch memory but must not affect a result.
type Task interface {
	Do(piece, worker int)
}

// Func is a function used as a Task.
type Func func(piece, worker int)

// Do calls f.
func (f Func) Do(piece, worker int) { f(piece, worker) }

// A Pool runs one Task at a time, for one goroutine at a time.
// A nil Pool is serial.
type Pool struct {
	helpers []*sleeper // started by the first Run that can use them
	threads int
	caller  *sleeper
	task    Task
	closed  atomic.Bool
	failure atomic.Pointer[any] // the first panic of this Run

	_       [64]byte      // keeps the counters off the cache line of the rest
	open    atomic.Uint64 // the unclaimed pieces, as first<<32 | end
	pending atomic.Int64  // the number of unfinished pieces
	_       [64]byte
}

// NewPool returns a Pool of that many threads, the caller's included, but at
// most GOMAXPROCS. If threads ≤ 0 it uses every core.
func NewPool(threads int) *Pool {
	if most := runtime.GOMAXPROCS(0); threads <= 0 || threads > most {
		threads = most
	}
	return &Pool{threads: threads}
}

// Threads returns the number of workers.
func (p *Pool) Threads() int {
	if p == nil {
		return 1
	}
	return p.threads
}

// Close ends the Pool's goroutines. From then on, Run is serial.
func (p *Pool) Close() {
	if p == nil {
		return
	}
	p.closed.Store(true)
	for _, h := range p.helpers {
		h.wake()
	}
}

// Run calls t.Do once for each piece, and returns when all have finished. The
// caller is worker 0. A panic in a piece is raised again in the caller.
// A piece must not call Run on the same Pool.
func (p *Pool) Run(pieces int, t Task) {
	if pieces <= 1 || p.Threads() == 1 || p.closed.Load() {
		for i := range pieces {
			t.Do(i, 0)
		}
		return
	}
	if p.helpers == nil {
		p.start()
	}
	p.task = t
	p.pending.Store(int64(pieces))
	p.open.Store(uint64(pieces))
	for _, h := range p.helpers[:min(pieces, p.threads)-1] {
		h.wake()
	}
	p.drain(0)
	p.caller.await(func() bool { return p.pending.Load() == 0 })
	p.task = nil
	if p.failure.Load() != nil {
		panic(*p.failure.Swap(nil))
	}
}

func (p *Pool) start() {
	p.caller = newSleeper()
	for worker := 1; worker < p.threads; worker++ {
		h := newSleeper()
		p.helpers = append(p.helpers, h)
		go func() {
			for !p.closed.Load() {
				p.drain(worker)
				h.await(func() bool {
					open := p.open.Load()
					return uint32(open>>32) < uint32(open) || p.closed.Load()
				})
			}
		}()
	}
}

// drain does pieces until none is unclaimed. The caller takes from the front
// and the others from the back, so that data tends to stay in one core's cache
// from one Run to the next.
func (p *Pool) drain(worker int) {
	done := int64(0)
	for {
		open := p.open.Load()
		first, end := uint32(open>>32), uint32(open)
		if first >= end {
			break
		}
		piece, rest := first, open+1<<32
		if worker > 0 {
			piece, rest = end-1, open-1
		}
		if p.open.CompareAndSwap(open, rest) {
			p.do(int(piece), worker)
			done++
		}
	}
	if done > 0 && p.pending.Add(-done) == 0 && worker > 0 {
		p.caller.wake()
	}
}

func (p *Pool) do(piece, worker int) {
	defer func() {
		if r := recover(); r != nil {
			p.failure.CompareAndSwap(nil, new(r))
		}
	}()
	p.task.Do(piece, worker)
}

// A sleeper is the place where one goroutine waits.
type sleeper struct {
	parked atomic.Bool
	bell   chan struct{}
}

func newSleeper() *sleeper { return &sleeper{bell: make(chan struct{}, 1)} }

// await returns once ready is true. Whoever makes it true must then call wake.
func (s *sleeper) await(ready func() bool) {
	for !ready() {
		for start := time.Now(); time.Since(start) < patience; {
			for range 256 {
				if ready() {
					return
				}
			}
		}
		s.parked.Store(true)
		if !ready() || !s.parked.CompareAndSwap(true, false) {
			<-s.bell
		}
	}
}

func (s *sleeper) wake() {
	if s.parked.Load() && s.parked.CompareAndSwap(true, false) {
		s.bell <- struct{}{}
	}
}
