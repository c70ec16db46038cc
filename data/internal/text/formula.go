package text

import (
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// isFormula reports whether a spreadsheet would run the text, leading apostrophes aside.
// A negative number comes out as it went in, and is left alone.
func isFormula(s string) bool {
	s = strings.TrimLeft(s, "'")
	if s == "" || !strings.ContainsAny(s[:1], "=+-@\t\r") {
		return false
	}
	_, isNumber := grid.TextOf(s).Number()
	return s[0] != '-' || !isNumber || !strings.ContainsAny(s[1:2], "0123456789.")
}

// Guard returns a label as a cell that a spreadsheet takes for text.
func Guard(label string) string {
	if isFormula(label) {
		return "'" + label
	}
	return label
}

// unguard undoes Guard, and the ="007" with which exports keep leading zeros.
func unguard(cell string) string {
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
