package fisher

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Summary says in a few plain sentences what the rank means for the user of a fit.
func (r Result) Summary() []string {
	if b := r.Boundary; b != nil {
		return []string{fmt.Sprintf("The kernel is on the boundary: its own rank is %d, for %s, so the Fisher rank is only bounded. "+
			"Kernels of that rank have %s. A prior above 0 keeps a fit inside.",
			b.KernelRank, count(b.Items, "item"), count(b.Dimension, "parameter"))}
	}
	var lines []string
	if r.Null.Further > 0 {
		lines = append(lines, fmt.Sprintf("%s cannot identify this kernel: along %s%s it changes while the probabilities do not, "+
			"however much data there is. Trust its predictions at these sizes, but not its separate qualities and correlations, "+
			"nor predictions at other sizes.", r.subsets(), r.atLeast(), count(r.Null.Further, r.besidesScale()+"direction")))
	}
	if r.Null.Unlinked > 0 && slices.Equal(r.Sizes, []int{1}) {
		return []string{"Single items alone show relative qualities, and nothing of how items interact: the correlations are not identified."}
	}
	if r.Null.Unlinked > 0 {
		lines = append(lines, fmt.Sprintf("For %s of items the correlation is exactly zero, and a small one would not show to first order.",
			count(r.Null.Unlinked, "pair")))
	}
	switch {
	case r.Gap != nil && r.Gap.Unclear > 0:
		lines = append(lines, fmt.Sprintf("The singular values have no clear gap: the model barely sees %s, so the rank is only bounded.",
			count(r.Gap.Unclear, "direction")))
	case r.Rank == nil:
		lines = append(lines, fmt.Sprintf("It was not settled whether the model sees %s.", count(r.Upper-r.Lower, "direction")))
	case lines == nil && r.Null.Scale > 0:
		lines = append(lines, "Enough data would determine the kernel, up to its overall scale and signs.")
	case lines == nil:
		lines = append(lines, "Enough data would determine the kernel, up to signs.")
	}
	return lines
}

// subsets names what the model observes, to open a sentence.
func (r Result) subsets() string {
	switch {
	case len(r.Sizes) == 0:
		return "Subsets of so few items"
	case slices.Equal(r.Sizes, []int{1}):
		return "Single items alone"
	case slices.Equal(r.Sizes, []int{2}):
		return "Pairs alone"
	case len(r.Sizes) > 6:
		return "Subsets of these sizes"
	}
	words := make([]string, len(r.Sizes))
	for i, size := range r.Sizes {
		words[i] = strconv.Itoa(size)
	}
	return "Subsets of size " + strings.Join(words, " or ")
}

func (r Result) atLeast() string {
	if r.Rank == nil {
		return "at least "
	}
	return ""
}

func (r Result) besidesScale() string {
	if r.Null.Scale > 0 {
		return "further "
	}
	return ""
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
