package records

import (
	"io"

	"github.com/dppfit/dppfit/internal/naming"
)

// NewNamedWriter is NewWriter with, if there are names, a column of them after
// each field that holds items. Write fills those, and takes no values for them.
func NewNamedWriter(to io.Writer, format Format, names naming.Names, fields ...Field) *Writer {
	if len(names) == 0 {
		return NewWriter(to, format, fields...)
	}
	var all []Field
	named := make([]bool, len(fields))
	for c, field := range fields {
		all = append(all, field)
		if beside := naming.Beside[field.Name]; beside != "" && (field.Type == Label || field.Type == Labels) {
			all, named[c] = append(all, Field{beside, field.Type}), true
		}
	}
	w := NewWriter(to, format, all...)
	w.names, w.named = names, named
	return w
}

// withNames returns a row's values, with the names after each that holds items.
func (w *Writer) withNames(values []any) []any {
	if len(values) != len(w.named) {
		return values
	}
	all := make([]any, 0, len(w.row))
	for c, value := range values {
		all = append(all, value)
		if label, ok := value.(string); ok && w.named[c] {
			all = append(all, w.names.Of(label))
		}
		if labels, ok := value.([]string); ok && w.named[c] {
			all = append(all, w.names.All(labels))
		}
	}
	return all
}
