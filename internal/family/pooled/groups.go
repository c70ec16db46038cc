package pooled

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/highest"
	"github.com/dppfit/dppfit/subset"
)

const (
	// evening is the power of the rates that segments are pulled towards. Below 1, it gives rare items some room in each.
	evening = 0.7
	// In the search for bundles a subset's weight is divided by the power sizeDiscount of its size,
	// since a large one holds many pairs by chance. It also varies by weightNoise times its own sampling error.
	sizeDiscount, weightNoise = 0.25, 0.3
	// steadyingCount is added to each count, so that two rare items do not join on one meeting.
	steadyingCount = 5
	// Only the linksEach strongest links of each item are kept, so memory does not grow with N².
	linksEach = 32
)

// A survey holds the plain facts about the subsets that starts and priors need.
type survey struct {
	subsets  *subset.Table
	sizes    []float64
	meanSize float64
	counts   []float64 // of each item
	rates    []float64 // the share of the subsets that hold each item, never 0 or 1
	evened   []float64 // with the same sum, but nearer to one another
}

func newSurvey(t *subset.Table) *survey {
	s := &survey{subsets: t, sizes: t.Sizes(), meanSize: t.Members() / t.Total(), counts: t.Frequencies()}
	for _, count := range s.counts {
		rate := (count + 0.5) / (t.Total() + 1)
		s.rates, s.evened = append(s.rates, rate), append(s.evened, math.Pow(rate, evening))
	}
	normalise(s.evened)
	dense.Scale(s.meanSize, s.evened)
	return s
}

// attractions returns the strongest links between groups of items that are bought together.
// A subset counts for less if it is large, and by a random factor that sets the members apart.
func (s *survey) attractions(t *team, groups [][]int32, rng *rand.Rand) []link {
	groupOf := make([]int32, len(s.counts))
	for g, items := range groups {
		for _, i := range items {
			groupOf[i] = int32(g)
		}
	}
	met, holders := make([][]int32, s.subsets.Len()), make([][]int32, len(groups))
	weights, counts := make([]float64, len(met)), make([]float64, len(groups))
	reach := make([]float64, len(groups)) // the weight of all the pairs that each group is in
	var total, pairs float64
	for row, w := range s.subsets.Weights() {
		for _, i := range s.subsets.At(row) {
			met[row] = append(met[row], groupOf[i])
		}
		slices.Sort(met[row])
		met[row] = slices.Compact(met[row])
		others := float64(len(met[row]) - 1)
		weights[row] = max(0, w+weightNoise*math.Sqrt(w)*rng.NormFloat64()) * math.Pow(max(others+1, 1), -sizeDiscount)
		for _, g := range met[row] {
			holders[g] = append(holders[g], int32(row))
			counts[g] += weights[row]
			reach[g] += weights[row] * others
			pairs += weights[row] * others
		}
		total += weights[row]
	}
	steady := steadyingCount * total / s.subsets.Total()
	found := make([][]link, len(groups))
	t.each(len(groups), func(g int, w *worker) {
		if len(w.together) < len(groups) {
			w.together = make([]float64, len(groups))
		}
		for _, row := range holders[g] {
			for _, h := range met[row] {
				w.together[h] += weights[row]
			}
		}
		best := highest.List[int32]{Count: linksEach}
		for _, row := range holders[g] {
			for _, h := range met[row] {
				if w.together[h] == 0 {
					continue
				}
				score := (w.together[h] - reach[g]*reach[h]/pairs) / math.Sqrt((counts[g]+steady)*(counts[h]+steady))
				w.together[h] = 0
				if int(h) != g && score > best.Floor {
					best.Offer(h, score)
				}
			}
		}
		for _, h := range best.Sorted() {
			found[g] = append(found[g], link{min(int32(g), h.Value), max(int32(g), h.Value), h.Score})
		}
	})
	return slices.Concat(found...)
}

// gather joins groups that are bought together, up to a number of items, and returns those in each cluster.
func (s *survey) gather(t *team, groups [][]int32, largest int, rng *rand.Rand) [][]int32 {
	sizes := make([]int, len(groups))
	for g, items := range groups {
		sizes[g] = len(items)
	}
	return cluster(sizes, s.attractions(t, groups, rng), largest, 0)
}
