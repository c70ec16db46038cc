package records

import (
	"strings"

	"github.com/dppfit/dppfit/internal/lazy"
)

var negativeNumber = lazy.Regexp(`^-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// isFormula reports whether a spreadsheet would run the text, leading apostrophes aside.
// A negative number comes out as it went in, and is left alone.
func isFormula(s string) bool {
	s = strings.TrimLeft(s, "'")
	return s != "" && strings.ContainsAny(s[:1], "=+-@\t\r") && !negativeNumber().MatchString(s)
}

// guard returns a label as a cell that a spreadsheet takes for text.
func guard(label string) string {
	if isFormula(label) {
		return "'" + label
	}
	return label
}

// Unguard undoes guard, and the ="007" with which exports keep leading zeros.
func Unguard(cell string) string {
	if cell == "" || cell[0] != '\'' && cell[0] != '=' {
		return cell
	}
	if cell[0] == '\'' && isFormula(cell) {
		return cell[1:]
	}
	if digits, ok := strings.CutPrefix(cell, `="`); ok && strings.TrimLeft(digits, "0123456789") == `"` {
		return digits[:len(digits)-1]
	}
	return cell
}
