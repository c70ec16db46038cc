package dense

import "math"

// A chunkSpace is one worker's memory for a chunk of subsets.
type chunkSpace struct {
	buffer           []float64
	logDets, weights [largestChunk]float64

	// waiting holds copies of subsets whose weights are not zero, until they fill a chunk.
	waiting        group
	waitingWeights [largestChunk]float64

	// complements starts with the whole matrix. Each other has one more item eliminated.
	complements [mostShared + 1]complement
}

// eliminate returns the log-determinants of a chunk's minors, spare lanes
// included. With invert it also returns minus their inverses.
func (s *chunkSpace) eliminate(chunk group, l Matrix, invert bool) (logDets, minors []float64) {
	const columns = 6 // that the kernels need, each of k + 1 vectors
	k, count := chunk.own(), wholeBatches(chunk.count)
	logDets = s.logDets[:count]
	if k == 0 {
		clear(logDets)
		return logDets, nil
	}
	space := grow(&s.buffer, count*triangle(k)+columns*(k+1)*lanes)
	minors, work := space[:count*triangle(k)], space[count*triangle(k):]
	gatherMinors(minors, l.Data, chunk.ownItems(), l.Stride, chunk.k, k, count)
	if invert {
		sweepMinors(minors, logDets, work, k)
	} else {
		factorMinors(minors, logDets, work, k)
	}
	return logDets, minors
}

// An inverseSum adds up weighted inverses and log-determinants of minors, chunk by chunk.
type inverseSum struct {
	*chunkSpace
	depth  int // the complement in use
	c, sum float64
}

// condition moves to the complement of the items that a group shares. If that would lose
// too many digits, it stops short of some. It returns the group with what it then shares.
func (s *inverseSum) condition(g group) group {
	kept := 0
	for kept < min(s.depth, g.shared) && s.complements[kept+1].pivot == int(g.items[kept*lanes]) {
		kept++
	}
	s.unwind(kept)
	for ; s.depth < g.shared; s.depth++ {
		parent, p := &s.complements[s.depth], int(g.items[s.depth*lanes])
		if !parent.canEliminate(p, s.complements[0].l) {
			break
		}
		s.complements[s.depth+1].eliminate(p, parent)
	}
	g.shared = s.depth
	return g
}

// unwind settles all that waits, and all the complements past a depth.
func (s *inverseSum) unwind(depth int) {
	s.flush()
	for ; s.depth > depth; s.depth-- {
		last := &s.complements[s.depth]
		s.sum += last.weight * math.Log(last.diagonal)
		last.addTo(&s.complements[s.depth-1], s.c)
	}
}

// addWhole takes a chunk whose lanes all hold a subset that counts, or a copy of one.
func (s *inverseSum) addWhole(chunk group, weights []float64) {
	in := &s.complements[s.depth]
	logDets, minors := s.eliminate(chunk, in.l, true)
	s.sum += dot(weights, logDets)
	in.weight += total(weights)
	scale(weights, s.c)
	scatterMinors(minors, in.g.Data, weights, chunk.ownItems(), in.g.Stride, chunk.k, chunk.own(), len(weights))
}

// addSome takes any chunk. It sets aside the subsets with weights, so that the others cost nothing.
func (s *inverseSum) addSome(chunk group, weights []float64) {
	size := chunkSize(chunk.own())
	s.waiting.k, s.waiting.items = chunk.own(), Resized(s.waiting.items, size*chunk.own())
	for subset, w := range weights {
		if w != 0 {
			s.wait(chunk, subset, w)
		}
		if s.waiting.count == size {
			s.flush()
		}
	}
}

func (s *inverseSum) wait(chunk group, subset int, weight float64) {
	from, to := chunk.ownItems()[chunk.at(subset):], s.waiting.items[s.waiting.at(s.waiting.count):]
	for i := 0; i < chunk.own()*lanes; i += lanes {
		to[i] = from[i]
	}
	s.waitingWeights[s.waiting.count] = weight
	s.waiting.count++
}

// flush adds the subsets that wait.
func (s *inverseSum) flush() {
	if s.waiting.count == 0 {
		return
	}
	s.waiting.fillSpareLanes()
	weights := s.waitingWeights[:wholeBatches(s.waiting.count)]
	clear(weights[s.waiting.count:])
	s.addWhole(s.waiting, weights)
	s.waiting.count = 0
}
