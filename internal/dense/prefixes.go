package dense

// Among very many subsets, thousands begin with the same item p. Their minors then share
// the first step of their elimination: det L_A = L_pp · det S_{A∖p}, where S is the Schur
// complement of p in L. Those that also have the same second item share the next step.

const (
	// groupCost is the cycles that it takes to turn from one group to the next.
	groupCost = 400
	// mostShared bounds the memory: each shared item takes two matrices on each thread.
	mostShared = 4
)

// complementCost returns the cycles that a Schur complement of n rows takes, with its way back.
func complementCost(n int) int64 { return int64(12*triangle(n)/max(lanes, 2) + 150*n) }

// sharePrefixes cuts groups that share the same items into some that share more, wherever
// that saves time. Those with a prefix in common come together in the result.
func (m *Minors) sharePrefixes(groups []group) (cut []group) {
	saved := make([]int64, m.n)
	for _, g := range groups {
		g.eachStretch(func(stretch group, next int) { saved[next] += stretch.saving() })
	}
	longer := make([][]group, m.n)
	for _, g := range groups {
		rest := g
		g.eachStretch(func(stretch group, next int) {
			if saved[next] > complementCost(m.n-next-1) {
				before := stretch.first - rest.first
				cut, rest = append(cut, rest.part(0, before)), rest.after(before+stretch.count)
				stretch.shared++
				longer[next] = append(longer[next], stretch)
			}
		})
		cut = append(cut, rest)
	}
	for _, same := range longer {
		if same != nil {
			cut = append(cut, m.sharePrefixes(same)...)
		}
	}
	return cut
}

// saving returns the cycles that the group gains if it shares one more item.
func (g group) saving() int64 {
	return (batchCost(g.own())-batchCost(g.own()-1))*g.batches() - groupCost
}

// eachStretch calls do with each run of batches whose subsets all have the same next item, if sharing that gains.
func (g group) eachStretch(do func(stretch group, next int)) {
	if g.own() < 2 || g.shared == mostShared {
		return
	}
	for from, end := 0, 0; from < g.count; from = end {
		next := g.nextItem(from)
		end = from + lanes
		for end < g.count && g.nextItem(end) == next {
			end += lanes
		}
		if stretch := g.part(from, min(end, g.count)-from); next >= 0 && stretch.saving() > 0 {
			do(stretch, next)
		}
	}
}

// nextItem returns the first item that is not shared in the batch that starts with a subset, or −1 if its lanes differ.
func (g group) nextItem(subset int) int {
	items := g.ownItems()[g.at(subset):][:lanes]
	for _, item := range items {
		if item != items[0] {
			return -1
		}
	}
	return int(items[0])
}
