// Package prose words what both the command and the report say.
package prose

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Count returns a count or a sum of weights with its thousands marked, as in "14,970".
func Count[N int | int64 | float64](n N) string {
	if x := math.Abs(float64(n)); x != 0 && x < 1 || x >= 1e15 {
		return strconv.FormatFloat(float64(n), 'g', 3, 64)
	}
	text := strconv.FormatFloat(float64(n), 'f', 2, 64)
	for at := len(text) - len("000.00"); at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return strings.TrimSuffix(text, ".00")
}

// Counted returns a count with its noun, as in "1 item" and "2 items".
func Counted[N int | int64 | float64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Estimate returns an expected count to the digits that mean something, as in "0.012", "2.7" and "1,424".
func Estimate(x float64) string {
	switch {
	case x < 1:
		return strconv.FormatFloat(x, 'g', 2, 64)
	case x < 100:
		return strconv.FormatFloat(x, 'f', 1, 64)
	}
	return Count(math.Round(x))
}

// Ratio returns a lift or another ratio, as in "0.34", "12.5" and "1,424".
func Ratio(x float64) string {
	if x < 10 {
		return strconv.FormatFloat(x, 'f', 2, 64)
	}
	return Estimate(x)
}

// Likelier words a gain in log-likelihood, as in "22.5% more likely".
func Likelier(gain float64) string {
	switch digits := gain / math.Ln10; {
	case gain <= math.Ln2:
		return fmt.Sprintf("%.1f%% more likely", 100*math.Expm1(gain))
	case digits < 3:
		return fmt.Sprintf("%.3g times more likely", math.Exp(gain))
	default:
		return fmt.Sprintf("10^%.1f times more likely", digits)
	}
}

// Number returns a value of unknown scale: a count in full, and any other to three digits.
func Number(x float64) string {
	if math.Abs(x) >= 100 {
		return Count(math.Round(x))
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

// Share returns a part of some things, as in "12 of 400 subsets (3%)".
func Share[N int | float64](part, whole N, noun string) string {
	return Count(part) + " of " + Counted(whole, noun) + " (" + strconv.FormatFloat(100*float64(part)/float64(whole), 'g', 3, 64) + "%)"
}
