package uncertainty

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dppfit/dppfit/internal/prose"
)

// Summary says in plain words what the intervals rest on, and why any are withheld.
func (u Result) Summary() []string { return slices.Concat(u.Caveats, u.reading()) }

func (u Result) reading() (lines []string) {
	switch {
	case u.Withheld != "":
		return []string{"There are no standard errors: " + u.Withheld + "."}
	case u.Method == Profile:
		lines = append(lines, "The errors and intervals are from the profile likelihood, with the other parameters fitted afresh.")
		if u.SizeMisfit != nil {
			lines = append(lines, u.SizeMisfit.String())
		}
		return lines
	case len(u.Qualities) == 0:
		return nil
	case u.Method == Counts:
		lines = append(lines, "The intervals rest on how often each item and pair was seen, and not on the prior, so a fitted value may lie at one end.")
	case len(u.Pairs) == 0:
		lines = append(lines, "The kernel's items are independent, and the intervals take that as given.")
	default:
		lines = append(lines, "Each interval allows for the prior's pull, and for other kernels that fit about as well.")
	}
	var unsettled bool
	reasons := map[string]int{}
	note := func(e Estimate, rough bool) {
		unsettled = unsettled || rough
		if e.Withheld != "" {
			reasons[e.Withheld]++
		}
	}
	for _, q := range u.Qualities {
		note(q.Estimate, q.Unsettled)
	}
	for _, p := range u.Pairs {
		note(p.Estimate, p.Unsettled)
	}
	if unsettled {
		lines = append(lines, "The likelihood is nearly flat in some directions. A standard error that did not settle (~) is rough.")
	}
	for _, why := range slices.Sorted(maps.Keys(reasons)) {
		lines = append(lines, fmt.Sprintf("The interval is withheld for %s, where %s.", prose.Counted(reasons[why], "estimate"), why))
	}
	if len(u.Pairs) > 0 {
		lines = append(lines, "The intervals of the first pairs allow for their being picked as the strongest. "+
			"A repulsion is supported if the two items are substitutes by the rule of dppfit pairs: they meet less often than segments and sizes explain.")
	}
	return lines
}
