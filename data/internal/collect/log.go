package collect

import (
	"math"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// LogLabel is Label for a cell of a log that names a request, an item or a
// category. That may also be a time, a truth value or a fraction.
func LogLabel(v grid.Value, separator byte) (_ string, err error) {
	if v.Kind == grid.Text && separator != 0 {
		v, err = asWritten(v, strings.Contains(v.Text, "."))
		if err != nil {
			return "", err
		}
	}
	switch v.Kind {
	case grid.Time, grid.Bool, grid.Bytes:
		return v.String(), nil
	case grid.Float:
		if f, _ := v.Number(); f != math.Trunc(f) {
			return strings.Clone(v.String()), nil
		}
	}
	return Label(v)
}
