package choice

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Candidates returns those of some rows, such as encoding/json makes of a list of objects.
// A row has the schema's columns, in any case. Where the schema names no column for the
// item or the embedding, those are "item" and "embedding". Other keys are ignored.
func (s Schema) Candidates(rows []map[string]any) ([]Candidate, error) {
	candidates := make([]Candidate, len(rows))
	for i, row := range rows {
		c := &candidates[i]
		column := cmp.Or(s.Item, "item")
		label, err := asLabel(cell(row, column, "item"))
		if err != nil {
			return nil, fmt.Errorf("candidate %d: column %q: %w", i+1, column, err)
		}
		c.Item = label
		if column, err := s.readFeatures(c, row); err != nil {
			return nil, &Error{Item: label, Err: fmt.Errorf("column %q: %w", column, err)}
		}
	}
	return candidates, nil
}

// readFeatures returns the column of any error.
func (s Schema) readFeatures(c *Candidate, row map[string]any) (column string, err error) {
	c.Numbers, c.Categories = make([]float64, len(s.Numbers)), make([]string, len(s.Categories))
	for j, name := range s.Numbers {
		c.Numbers[j], err = asNumber(cell(row, name))
		if err != nil {
			return name, err
		}
	}
	for j, name := range s.Categories {
		c.Categories[j], err = asLabel(cell(row, name))
		if err != nil {
			return name, err
		}
	}
	column = cmp.Or(s.Embedding, "embedding")
	c.Embedding, err = asVector(cell(row, column))
	return column, err
}

// cell returns the value under the first of the names that the row has, or nil.
func cell(row map[string]any, names ...string) any {
	for _, name := range names {
		if value, ok := row[name]; ok {
			return value
		}
		var found string // the least of the keys that match, so that a map's order plays no part
		for key := range row {
			if strings.EqualFold(key, name) && (found == "" || key < found) {
				found = key
			}
		}
		if found != "" {
			return row[found]
		}
	}
	return nil
}

var errMissing = errors.New("the value is missing")

// exactIntegers is the size below which a float64 holds every whole number.
const exactIntegers = 1 << 53

func asLabel(value any) (string, error) {
	switch v := value.(type) {
	case nil:
		return "", errMissing
	case string:
		if strings.TrimSpace(v) == "" {
			return "", errMissing
		}
		return v, nil
	case json.Number:
		return strings.TrimSuffix(v.String(), ".0"), nil
	case int, int64, bool:
		return fmt.Sprint(v), nil
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < exactIntegers {
			return strconv.FormatInt(int64(v), 10), nil
		}
	}
	return "", fmt.Errorf("%.30s is not text or a whole number of up to 15 digits", fmt.Sprint(value))
}

func asNumber(value any) (float64, error) {
	switch v := value.(type) {
	case nil:
		return 0, errMissing
	case float64:
		return v, nil
	case bool:
		if v {
			return 1, nil
		}
		return 0, nil
	case int, int64, json.Number, string:
		if x, err := strconv.ParseFloat(strings.TrimSpace(fmt.Sprint(v)), 64); err == nil {
			return x, nil
		}
	}
	return 0, fmt.Errorf("%.30q is not a finite number", fmt.Sprint(value))
}

func asVector(value any) (vector []float64, err error) {
	switch v := value.(type) {
	case nil:
		return nil, nil
	case []float64:
		return v, nil
	case []any:
		vector = make([]float64, len(v))
		for a := 0; a < len(v) && err == nil; a++ {
			vector[a], err = asNumber(v[a])
		}
		return vector, err
	}
	return nil, errors.New("it is not a list of numbers")
}
