package layout

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dppfit/dppfit/subset"
)

// A role is what a column's name says that it holds.
type role int

const (
	unknown role = iota
	index        // the row numbers of pandas or R
	someID       // "id", or the id of something unknown
	subsetID
	item
	weight
	detail // a price, a date, a quantity
	node
)

const (
	subsetWords = " basket order transaction trans txn tx tid invoice receipt ticket bill cart session subset set group visit trip purchase sale" +
		" user customer client member person patient playlist team match game document doc recipe registry sample observation obs graph network" +
		" bon beleg bestellung auftrag rechnung warenkorb kunde commande panier facture pedido factura "
	itemWords = " item product prod sku article stock good upc ean gtin asin isbn barcode element label genre tag token word term movie song track book" +
		" ingredient hero player page feature artikel produkt produit producto articulo produto "
	weightWords = " count weight frequency freq n times occurrences cnt "
	detailWords = " quantity qty amount price unitprice total value cost date time timestamp datetime day month year rating score country store" +
		" category description name size menge preis datum anzahl prix "
	nodeWords = " source target src dst from to node "
	idEndings = "id ids no nr num number nummer key code name names description desc title list s " // and none
)

func among(words, word string) bool { return word != "" && strings.Contains(words, " "+word+" ") }

// letters returns a name in lower case, without spaces and punctuation.
func letters(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, name)
}

func roleOf(name string) role {
	word := letters(name)
	switch {
	case name == "", strings.HasPrefix(name, "__index_level_"), name == "__null_dask_index__", word == "unnamed0", word == "index":
		return index
	case among(weightWords, word) || word == "countstar":
		return weight
	case among(detailWords, word), strings.HasSuffix(word, "date"), strings.HasSuffix(word, "price"):
		return detail
	case among(nodeWords, word):
		return node
	}
	if strings.ContainsAny(word, "0123456789") {
		return unknown
	}
	for ending := range strings.SplitSeq(idEndings, " ") {
		stem, ends := strings.CutSuffix(word, ending)
		if !ends {
			stem, ends = strings.CutPrefix(word, ending)
		}
		if ends && among(itemWords, stem) {
			return item
		} else if ends && among(subsetWords, stem) {
			return subsetID
		}
	}
	if lower := strings.ToLower(name); word == "id" || strings.HasSuffix(lower, "_id") || strings.HasSuffix(lower, " id") {
		return someID
	}
	return unknown
}

func (r role) isID() bool { return r == someID || r == subsetID }

// isPlural reports whether a name promises several items in a cell.
func isPlural(name string) bool {
	word := letters(name)
	return roleOf(name) == item && (strings.HasSuffix(word, "s") || strings.HasSuffix(word, "list"))
}

// sameName compares the names of columns, whose case does not matter.
func sameName(a, b string) bool { return strings.EqualFold(subset.Clean(a), subset.Clean(b)) }

// numbered splits a name such as "Item 2".
func numbered(name string) (stem string, n int, ok bool) {
	word := letters(name)
	stem = strings.TrimRight(word, "0123456789")
	n, err := strconv.Atoi(word[len(stem):])
	return stem, n, err == nil
}

// series returns the most columns that share a stem and are numbered from 0 or 1, as in Item 1, Item 2.
func series(names []string) (stem string, columns []int) {
	runs, least, most := map[string][]int{}, map[string]int{}, map[string]int{}
	var stems []string
	for c, name := range names {
		if s, n, ok := numbered(name); ok && roleOf(name) != index {
			if runs[s] == nil {
				stems, least[s] = append(stems, s), n
			}
			runs[s], least[s], most[s] = append(runs[s], c), min(least[s], n), max(most[s], n)
		}
	}
	for _, s := range stems {
		if len(runs[s]) > max(1, len(columns)) && least[s] <= 1 && most[s]-least[s] == len(runs[s])-1 {
			stem, columns = s, runs[s]
		}
	}
	return stem, columns
}

// isSlot reports whether the stem of a series names places for items.
func isSlot(stem string) bool {
	return stem != "" && (roleOf(stem) == item || slices.Contains([]string{"v", "col", "column", "field"}, stem))
}

// IsItemName reports whether a header would give this name to items or nodes.
func IsItemName(name string) bool {
	return roleOf(name) == item || among(" id name node nodes ", letters(name))
}

// IsIDName reports whether a header would give this name to subsets or graphs.
func IsIDName(name string) bool { return roleOf(name).isID() }

// IsIndexName reports whether the name is one that row numbers are written under.
func IsIndexName(name string) bool { return roleOf(name) == index }
