package data

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// lookalikes returns two labels that differ only in what is hard to see, such as a no-break space, if there are any.
func lookalikes(n int, label func(int) string) (odd, other string, found bool) {
	odds := map[string]string{}
	for i := range n {
		if plain := visible(label(i)); plain != label(i) {
			odds[plain] = label(i)
		}
	}
	for i := 0; i < n && len(odds) > 0; i++ {
		if odd, found := odds[label(i)]; found {
			return odd, label(i), true
		}
	}
	return "", "", false
}

func visible(label string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsSpace(c) {
			return ' '
		} else if !unicode.IsGraphic(c) {
			return -1
		}
		return c
	}, norm.NFKC.String(label))
}
