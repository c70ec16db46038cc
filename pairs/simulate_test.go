package pairs

import (
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/dppfit/dppfit/subset"
)

// A shop has equally likely segments. Within each, items 2p and 2p+1 have a
// correlation of 0.9 for each p below planted, and all else is independent.
type shop struct {
	items, segments, planted, baskets int
	// spread is the deviation of an item's log-odds between segments. At 0, each segment has its own aisles.
	spread float64
}

const plantedLift = 1 - 0.9*0.9

func (s shop) odds(rng *rand.Rand) [][]float64 {
	odds := make([][]float64, s.segments)
	for i := range s.items {
		usual := 5 / float64(s.items) * math.Exp(0.4*rng.NormFloat64())
		for c := range odds {
			factor := math.Exp(s.spread*rng.NormFloat64() - s.spread*s.spread/2)
			if s.spread == 0 {
				factor = 0.3
				if i/2%s.segments == c {
					factor += 0.7 * float64(s.segments)
				}
			}
			odds[c] = append(odds[c], usual*factor)
		}
	}
	return odds
}

func (s shop) draw(seed uint64) *subset.Table {
	rng := rand.New(rand.NewPCG(seed, 0))
	odds, b := s.odds(rng), subset.NewBuilder(subset.Numbered(s.items))
	for range s.baskets {
		var basket []int32
		own := odds[rng.IntN(s.segments)]
		for i := int32(0); int(i) < s.items; i += 2 {
			x, y := own[i], own[i+1]
			both := x * y
			if int(i) < 2*s.planted {
				both *= plantedLift
			}
			switch u := rng.Float64() * (1 + x + y + both); {
			case u < x:
				basket = append(basket, i)
			case u < x+y:
				basket = append(basket, i+1)
			case u < x+y+both:
				basket = append(basket, i, i+1)
			}
		}
		if len(basket) > 0 {
			b.Add(basket, 1)
		}
	}
	return b.Table()
}

// countPlanted returns how many of some pairs were planted.
func (s shop) countPlanted(found []Pair) (n int) {
	for _, p := range found {
		i, _ := strconv.Atoi(p.Items[0])
		j, _ := strconv.Atoi(p.Items[1])
		if i/2 == j/2 && i/2 < s.planted {
			n++
		}
	}
	return n
}
