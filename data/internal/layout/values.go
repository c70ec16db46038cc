package layout

import (
	"math"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/text"
	"github.com/dppfit/dppfit/internal/lazy"
)

// flagWord returns the truth of a word, and a name for the pair of words that it belongs to.
func flagWord(v grid.Value) (on bool, pair string) {
	if v.Kind != grid.Text || len(v.Text) > len(" falsch ") {
		return false, ""
	}
	switch word := strings.ToLower(strings.TrimSpace(v.Text)); word {
	case "true", "false", "wahr", "falsch", "vrai", "faux":
		return len(word) == 4 && word != "faux", "true"
	case "yes", "no":
		return word == "yes", "yes"
	case "y", "n":
		return word == "y", "y"
	case "t", "f", "?":
		return word == "t", "t"
	case "x", "✓":
		return true, "x"
	}
	return false, ""
}

// Count returns how often a cell of a one-hot table holds its item.
func Count(v grid.Value) (n float64, ok bool) {
	if len(v.Text) == 1 && v.Text[0]|1 == '1' {
		return float64(v.Text[0] & 1), true
	}
	if n, ok := v.Number(); ok {
		return n, n >= 0 && n == float64(int64(n))
	}
	on, pair := flagWord(v)
	if strings.HasSuffix(v.Text, ",0") && len(v.Text) == 3 {
		return Count(grid.TextOf(v.Text[:1]))
	}
	return float64(grid.BoolOf(on).Int), pair != ""
}

// IsMissing reports whether a value is empty, or a word that stands for a missing number.
func IsMissing(v grid.Value) bool {
	switch strings.TrimSpace(v.Text) {
	case "NA", "NaN", "nan", "NULL", "null", "None", "<NA>", "N/A", "#N/A":
		return true
	}
	return v.Empty()
}

// areFlags reports whether the values are true and false in one spelling, or missing.
func areFlags(values []grid.Value) bool {
	spelling := ""
	for _, v := range values {
		if IsMissing(v) {
			continue
		}
		_, pair := flagWord(v)
		if n, ok := Count(v); !ok || n > 1 || pair != "" && spelling != "" && pair != spelling {
			return false
		} else if pair != "" {
			spelling = pair
		}
	}
	return true
}

// mostlyFlags is areFlags, but passes over a few strays, which should get an error with their row and not hide the layout.
func mostlyFlags(values []grid.Value) (flags []grid.Value, ok bool) {
	flags = slices.DeleteFunc(slices.Clone(values), func(v grid.Value) bool { return !areFlags([]grid.Value{v}) })
	return flags, reaches(len(flags), len(values), allButStrays) && areFlags(flags)
}

func isNumber(v grid.Value) bool { _, ok := v.Number(); return ok }

// isMeasure reports whether a value is a date, a time or a fraction.
func isMeasure(v grid.Value) bool {
	if f, ok := v.Number(); ok {
		return f != math.Trunc(f)
	}
	return isDate(v) || timeOrPrice().MatchString(v.String())
}

func isDate(v grid.Value) bool { return v.Kind == grid.Time || date().MatchString(v.String()) }

var (
	date        = lazy.Regexp(`^(\d{1,4}[-/.:]\d\d?[-/.:]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})([ T.][\d:.+ TZAPM-]*)?$`)
	timeOrPrice = lazy.Regexp(`^(-?\d+[:,]\d\d ?([AP]M|[£€])?|\$[\d,]+\.\d\d)$`)
)

// chanceOfNew estimates the probability that n more values like these would all be new, from the share of them that occur once.
func chanceOfNew(n int, like []grid.Value, counts map[string]int) float64 {
	once := count(like, func(v grid.Value) bool { return counts[v.String()] == 1 })
	return math.Pow(float64(once+1)/float64(len(like)+1), float64(n))
}

// areLists reports whether the values are lists, or lists printed as text. R prints a list of one bare.
func areLists(values []grid.Value) bool {
	printed, missing := 0, 0
	for _, v := range values {
		switch {
		case v.Kind == grid.List, strings.HasPrefix(v.Text, `c("`):
			return true
		case text.IsList(v) && !IsComplex(v):
			printed++
		case IsMissing(v):
			missing++
		}
	}
	return 2*printed > len(values)-missing
}

func tally(values []grid.Value) map[string]int {
	counts := map[string]int{}
	for _, v := range values {
		counts[v.String()]++
	}
	return counts
}

func areDistinct(values []grid.Value) bool { return len(tally(values)) == len(values) }

// inRuns reports whether equal values stand together.
func inRuns(values []grid.Value) bool {
	runs := 0
	for r, v := range values {
		if r == 0 || v != values[r-1] {
			runs++
		}
	}
	return runs == len(tally(values))
}

// packing returns the separator of several items within the values, or 0.
// Where they are promised, one tight separator is enough to show it.
func packing(values []grid.Value, promised bool) byte {
	whole := tally(values)
	for _, separator := range []string{"|", ";", ",", "\t", " "} {
		parts := map[string]bool{}
		divided, tight, codes := 0, 0, true
		for cell := range whole {
			for part := range strings.SplitSeq(cell, separator) {
				parts[strings.TrimSpace(part)] = true
				codes = codes && strings.ContainsAny(part, "0123456789")
			}
			divided += min(1, strings.Count(cell, separator))
			tight += min(1, strings.Count(cell, separator)-strings.Count(cell, separator+" "))
		}
		recombine := len(parts) < len(whole)
		if separator == " " {
			if divided > 0 && (codes || recombine && promised) {
				return ' '
			}
		} else if divided > 0 && (recombine || promised && (tight > 0 || 2*divided > len(whole)) || 2*tight > len(whole)) {
			return separator[0]
		}
	}
	return 0
}
