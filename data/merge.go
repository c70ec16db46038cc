package data

import (
	"github.com/dppfit/dppfit/data/internal/collect"
	"github.com/dppfit/dppfit/subset"
)

// merge builds the table of the subsets that read collects.
func merge(opts Options, read func(*reading) error) (*subset.Table, Summary, error) {
	m := &merger{builder: subset.NewBuilder(subset.Catalogue{}), alone: opts.Threads == 1}
	r, err := newReading(opts, m.add)
	if err != nil {
		return nil, Summary{}, err
	}
	defer r.Close()
	err = read(r)
	m.wait()
	if err != nil {
		return nil, r.summary, err
	}
	catalogue, number, err := r.Catalogue()
	if err != nil {
		return nil, r.summary, err
	}
	renumber := func(i int32) int32 { return number[i] }
	if r.Network {
		renumber = func(edge int32) int32 {
			u, v := subset.Ends(int(edge))
			return int32(subset.Edge(int(number[u]), int(number[v])))
		}
	}
	return m.builder.Renumbered(catalogue, renumber), r.summary, nil
}

// A merger adds subsets to a builder. Merging many waits mostly on memory, so
// past the first few it runs beside the reading, a batch behind.
type merger struct {
	builder        *subset.Builder
	alone          bool
	added          int
	filling, spare batch
	busy           chan struct{} // closed when spare has been merged
}

type batch struct {
	items   []int32
	ends    []int
	weights []float64
}

// A batch is worth a goroutine at so many subsets, or at eight times as many items.
const batchSize = 1 << 15

func (m *merger) add(s *collect.Subset) error {
	m.added++
	if m.alone || m.added <= batchSize {
		m.builder.Add(s.Items, s.Weight)
		return nil
	}
	b := &m.filling
	b.items = append(b.items, s.Items...)
	b.ends, b.weights = append(b.ends, len(b.items)), append(b.weights, s.Weight)
	if len(b.ends)+len(b.items)/8 >= batchSize {
		m.join()
		m.filling, m.spare, m.busy = m.spare, m.filling, make(chan struct{})
		go func() {
			defer close(m.busy)
			m.spare.drain(m.builder)
		}()
	}
	return nil
}

func (m *merger) join() {
	if m.busy != nil {
		<-m.busy
	}
}

// wait returns when all that was added is in the builder.
func (m *merger) wait() {
	m.join()
	m.filling.drain(m.builder)
}

func (b *batch) drain(into *subset.Builder) {
	start := 0
	for r, end := range b.ends {
		into.Add(b.items[start:end], b.weights[r])
		start = end
	}
	*b = batch{b.items[:0], b.ends[:0], b.weights[:0]}
}
