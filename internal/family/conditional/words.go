package conditional

import (
	"fmt"
	"math"
	"strconv"

	"github.com/dppfit/dppfit/internal/uncertainty"
)

// These say why coefficients have no interval, for one and for several.
var (
	roleInWords = map[Role][2]string{
		Separating: {
			"separates the choices perfectly, so the data would make its coefficient infinite: only the prior keeps it finite",
			"each separate the choices perfectly, so the data would make their coefficients infinite: only the prior keeps them finite",
		},
		Unvarying: {
			"cannot be identified: it is the same for all the candidates that are compared",
			"cannot be identified: each is the same for all the candidates that are compared",
		},
		Dependent: {
			"cannot be identified: it is constant, or follows from the features before it",
			"cannot be identified: each is constant, or follows from the features before it",
		},
	}
	tooFewInWords     = [2]string{"cannot be identified from so few requests", "cannot be identified from so few requests"}
	confoundedInWords = [2]string{
		"cannot be identified, since the items' own effects could do its work",
		"cannot be identified, since the items' own effects could do their work",
	}
)

// OfRepulsion returns a weight's estimate in words.
func (e Estimate) OfRepulsion() string {
	switch {
	case e.Status == uncertainty.Unidentified:
		return "no repulsion, but none could show: any weight fits these requests as well"
	case e.Lower == nil && e.Value == 0:
		return "no repulsion"
	case e.Lower == nil:
		return fmt.Sprintf("weight w = %.3f", e.Value)
	case e.Value == 0:
		return fmt.Sprintf("no repulsion that the data can show: w = 0 (95%% bound: at most %.3f)", *e.Upper)
	case *e.Lower == 0:
		return fmt.Sprintf("no repulsion that the data can show: w = 0 fits about as well as the best weight, %.3f (95%% bound: at most %.3f)", e.Value, *e.Upper)
	case e.Status == uncertainty.AtUpperEnd:
		return fmt.Sprintf("weight w = 1, the most that there can be (95%% bound: at least %.3f)", *e.Lower)
	}
	return fmt.Sprintf("weight w = %.3f (95%% interval %.3f to %.3f), where 0 is none and 1 the most", e.Value, *e.Lower, *e.Upper)
}

// Cells returns a coefficient as a table shows it: its value, its two errors, and its interval or why it has none.
func (e Estimate) Cells() [4]string {
	switch e.Status {
	case uncertainty.Interior:
	case uncertainty.Gauge:
		return [4]string{"0", "", "", "the level that the others are compared with"}
	case uncertainty.Unidentified:
		return [4]string{fmt.Sprintf("%.4g", e.Value), "", "", "cannot be identified"}
	case Separates:
		return [4]string{fmt.Sprintf("%.4g", e.Value), "", "", "separates the choices"}
	default:
		return [4]string{fmt.Sprintf("%.4g", e.Value)}
	}
	cells := [4]string{e.rounded(e.Value), e.rounded(*e.StandardError), "", e.rounded(*e.Lower) + " to " + e.rounded(*e.Upper)}
	if e.Clustered != nil {
		cells[2] = e.rounded(*e.Clustered)
	}
	return cells
}

// mostPlaces is the most decimal places, or zeros before the point, that are written without an exponent.
const mostPlaces = 7

// rounded writes a number to the place of the standard error's second digit.
func (e Estimate) rounded(x float64) string {
	places := 1 - math.Floor(math.Log10(*e.StandardError))
	if !(math.Abs(places) <= mostPlaces) {
		return strconv.FormatFloat(x, 'e', 3, 64)
	}
	return strconv.FormatFloat(x, 'f', int(max(0, places)), 64)
}
