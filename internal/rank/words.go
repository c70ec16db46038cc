package rank

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dppfit/dppfit/internal/prose"
)

// Summary says in a few plain sentences what the rank means for the user of a fit.
func (r Result) Summary() []string {
	if r.Findings != nil {
		return r.Findings
	}
	if b := r.Boundary; b != nil {
		return []string{fmt.Sprintf("The kernel is on the boundary: its own rank is %d, for %s, so the Fisher rank is only bounded. "+
			"Kernels of that rank have %s. A prior above 0 keeps a fit inside.",
			b.KernelRank, prose.Counted(b.Items, "item"), prose.Counted(b.Dimension, "parameter"))}
	}
	var lines []string
	if r.Null.Further > 0 {
		lines = append(lines, fmt.Sprintf("%s cannot identify this kernel: along %s%s it changes while the probabilities do not, "+
			"however much data there is. Trust its predictions at these sizes, but not its separate qualities and correlations, "+
			"nor predictions at other sizes.", r.subsets(), r.atLeast(), prose.Counted(r.Null.Further, r.besidesScale()+"direction")))
	}
	if r.Null.Unlinked > 0 && slices.Equal(r.Sizes, []int{1}) {
		return []string{"Single items alone show relative qualities, and nothing of how items interact: the correlations are not identified."}
	}
	if r.Null.Unlinked > 0 {
		lines = append(lines, fmt.Sprintf("For %s of items the correlation is exactly zero, and a small one would not show to first order.",
			prose.Counted(r.Null.Unlinked, "pair")))
	}
	switch {
	case r.Gap != nil && r.Gap.Unclear > 0:
		lines = append(lines, fmt.Sprintf("The singular values have no clear gap: the model barely sees %s, so the rank is only bounded.",
			prose.Counted(r.Gap.Unclear, "direction")))
	case r.Rank == nil:
		lines = append(lines, fmt.Sprintf("It was not settled whether the model sees %s.", prose.Counted(r.Upper-r.Lower, "direction")))
	case r.Null.Further == 0:
		what, gauges := "the kernel", "signs"
		if lines != nil {
			what = "the rest of the kernel"
		}
		if r.Null.Scale > 0 {
			gauges = "its overall scale and signs"
		}
		lines = append(lines, fmt.Sprintf("Enough data would determine %s, up to %s.", what, gauges))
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
	}
	return "Subsets of size " + spans(r.Sizes)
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

// A Part is one heading of an explanation.
type Part struct{ Name, Text string }

// Explain goes through the null space and the gauges, and states the tolerances.
func (r Result) Explain() (parts []Part) {
	add := func(when bool, name, format string, args ...any) {
		if when {
			parts = append(parts, Part{name, fmt.Sprintf(format, args...)})
		}
	}
	null := r.Null
	add(r.Covers != "", "Covers", "%s", r.Covers)
	add(len(r.Sizes) == 0, "Model", "%s", r.Law)
	add(len(r.Sizes) > 0, "Model", "%s, with subsets of size %s", r.Law, spans(r.Sizes))
	add(r.Rank != nil || r.Upper < r.Dimension, "Null space", "%s%s", r.atLeast(), prose.Counted(r.Dimension-r.Upper, "direction"))
	add(null.Scale > 0, "  scale", "1: every multiple of L gives the same probabilities")
	add(null.Unlinked > 0, "  unlinked", "%d: pairs that no possible subset joins by a path of nonzero entries", null.Unlinked)
	add(null.Further > 0, "  further", "%s%d: L changes by more than its scale, and the probabilities do not", r.atLeast(), null.Further)
	add(null.Counting > null.Scale, "Counting", "at least %d must be null, for there are fewer free probabilities than parameters", null.Counting)
	add(null.SignFlips > 0, "Sign copies", "2^%d kernels DLD give the same probabilities; they are separate points, and cost no rank", null.SignFlips)
	add(null.Rotations > 0, "Rotations", "%d among eigenvalues within %g of each other; null in (θ, U) only, as L stays the same", null.Rotations, tie)
	switch {
	case r.Tolerance != "":
		add(true, "Tolerance", "%s", r.Tolerance)
	case r.Gap != nil:
		add(true, "Tolerance", "a singular value is zero below %g and nonzero above %g; the smallest kept is %.2g, and the largest dropped %.2g",
			zeroBelow, nonzeroAbove, r.Gap.Kept, r.Gap.Dropped)
	case r.Method == Certified:
		add(true, "Tolerance", "each system of the proof has singular values above %g, and above ten times its rounding error", nonzeroAbove)
	case r.Method == Exact:
		add(true, "Tolerance", "none: a closed form, from the pattern of the correlations")
	}
	return parts
}

// spans writes increasing numbers as in "1 to 12, 15".
func spans(numbers []int) string {
	var words []string
	for len(numbers) > 0 {
		run := 1
		for run < len(numbers) && numbers[run] == numbers[0]+run {
			run++
		}
		word := strconv.Itoa(numbers[0])
		if run > 2 {
			word += " to " + strconv.Itoa(numbers[run-1])
		} else {
			run = 1
		}
		words, numbers = append(words, word), numbers[run:]
	}
	return strings.Join(words, ", ")
}

// inWords takes the place of the summary that suits a full kernel.
func (k Structured) inWords(r Result, null []Direction, neverSeen bool) (lines []string) {
	qualities, symbol := k.Qualities, k.Symbol
	t, most := k.Strength()
	hidden := slices.ContainsFunc(null, movesStrength)
	switch {
	case neverSeen:
		lines = append(lines, fmt.Sprintf("Such subsets cannot identify %s, however many there are.", symbol))
	case t == 0:
		lines = append(lines, fmt.Sprintf("At %s = 0 the items are independent, and a small %[1]s would not show to first order.", symbol))
	case hidden:
		lines = append(lines, fmt.Sprintf("At this value, a small change in %s would not show to first order.", symbol))
	case r.Method != Bounds:
		lines = append(lines, fmt.Sprintf("Enough data would determine %s.", symbol))
	}
	switch lost := len(slices.DeleteFunc(slices.Clone(null[r.Null.Scale:]), movesStrength)); {
	case r.Method == Bounds:
		lines = append(lines, fmt.Sprintf("It was not settled whether the model sees %s.", prose.Counted(r.Upper-r.Lower, "direction")))
	case lost > 0:
		lines = append(lines, fmt.Sprintf("The model does not see %s in %s.", prose.Counted(lost, "direction"), qualities))
	case r.Null.Scale > 0:
		lines = append(lines, k.Scale)
	case !hidden && !neverSeen:
		lines[0] = fmt.Sprintf("Enough data would determine %s and %s.", qualities, symbol)
	}
	if t == most && k.Rank() < k.Len() {
		lines = append(lines, fmt.Sprintf("At %s = %g the kernel has the rank %d, and the Fisher rank is of the subsets that stay possible.", symbol, t, k.Rank()))
	}
	return lines
}
