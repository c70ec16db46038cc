package dense

// A chunkSpace is one worker's memory for a chunk of subsets.
type chunkSpace struct {
	buffer           []float64
	logDets, weights [largestChunk]float64

	// waiting holds copies of subsets whose weights are not zero, until they fill a chunk.
	waiting        group
	waitingWeights [largestChunk]float64
}

// eliminate returns the log-determinants of a chunk's minors, spare lanes
// included. With invert it also returns minus their inverses.
func (s *chunkSpace) eliminate(chunk group, l Matrix, invert bool) (logDets, minors []float64) {
	const columns = 6 // that the kernels need, each of k + 1 vectors
	k, count := chunk.k, wholeBatches(chunk.count)
	logDets = s.logDets[:count]
	if k == 0 {
		clear(logDets)
		return logDets, nil
	}
	space := grow(&s.buffer, count*triangle(k)+columns*(k+1)*lanes)
	minors, work := space[:count*triangle(k)], space[count*triangle(k):]
	gatherMinors(minors, l.Data, chunk.items, l.Stride, k, count)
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
	l, g   Matrix
	c, sum float64
}

// addWhole takes a chunk whose lanes all hold a subset that counts, or a copy of one.
func (s *inverseSum) addWhole(chunk group, weights []float64) {
	logDets, minors := s.eliminate(chunk, s.l, true)
	s.sum += dot(weights, logDets)
	scale(weights, s.c)
	scatterMinors(minors, s.g.Data, weights, chunk.items, s.g.Stride, chunk.k, len(weights))
}

// addSome takes any chunk. It sets aside the subsets with weights, so that the others cost nothing.
func (s *inverseSum) addSome(chunk group, weights []float64) {
	size := chunkSize(chunk.k)
	if s.waiting.k != chunk.k {
		s.flush()
	}
	s.waiting.k, s.waiting.items = chunk.k, Resized(s.waiting.items, size*chunk.k)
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
	from, to := chunk.items[chunk.at(subset):], s.waiting.items[s.waiting.at(s.waiting.count):]
	for i := 0; i < chunk.k*lanes; i += lanes {
		to[i] = from[i]
	}
	s.waitingWeights[s.waiting.count] = weight
	s.waiting.count++
}

// flush adds the subsets that wait. Spare lanes repeat the first, so they are singular only if it is.
func (s *inverseSum) flush() {
	if s.waiting.count == 0 {
		return
	}
	for s.waiting.count < wholeBatches(s.waiting.count) {
		s.wait(s.waiting, 0, 0)
	}
	s.addWhole(s.waiting, s.waitingWeights[:s.waiting.count])
	s.waiting.count = 0
}
