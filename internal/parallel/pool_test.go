package parallel

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

func TestEachPieceRunsOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	closed := NewPool(3)
	closed.Close()
	for _, p := range []*Pool{nil, NewPool(1), NewPool(2), NewPool(0), NewPool(99), closed} {
		if p.Threads() > 5 {
			t.Fatalf("%d threads", p.Threads())
		}
		busy := make([]atomic.Bool, p.Threads())
		for round := range 2000 {
			if round%100 == 0 {
				time.Sleep(3 * patience) // lets the helpers park
			}
			counts := make([]int, round%23)
			p.Run(len(counts), Func(func(piece, worker int) {
				if busy[worker].Swap(true) {
					t.Errorf("worker %d has two pieces at once", worker)
				}
				counts[piece]++
				busy[worker].Store(false)
			}))
			for piece, c := range counts {
				if c != 1 {
					t.Fatalf("piece %d ran %d times", piece, c)
				}
			}
		}
		p.Close()
	}
}

func TestHelpersPanicReachesCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	p := NewPool(2)
	defer p.Close()
	for range 3 {
		started := make(chan struct{}, 2)
		func() {
			defer func() {
				if r := recover(); r != "lost" {
					t.Errorf("recovered %v", r)
				}
			}()
			p.Run(2, Func(func(_, worker int) {
				if worker == 0 {
					<-started
					return
				}
				started <- struct{}{}
				time.Sleep(3 * patience) // lets the caller park
				panic("lost")
			}))
		}()
		p.Run(4, Func(func(_, _ int) {}))
	}
}

func TestRunDoesNotAllocate(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	p, task := NewPool(2), Func(func(_, _ int) {})
	defer p.Close()
	if count := testing.AllocsPerRun(100, func() { p.Run(8, task) }); count > 0 {
		t.Errorf("%v allocations", count)
	}
}
