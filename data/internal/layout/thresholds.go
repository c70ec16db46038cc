package layout

// Shares of the first rows. Real files have a few strays, such as a total or a
// mistyped cell, which should get an error with their row and not hide the layout.
const (
	nearlyAll = 0.9
	// Words that are mistaken for flags would turn a list into a one-hot table, so that needs more.
	allButStrays = 0.95
)

// Chances that a row of data would be as new as a suspected title or header is.
// The less else speaks for the suspicion, the smaller the chance must be.
const (
	unlikelyWithNames = 0.1   // the row is in the words of a header, or is a sentence
	unlikelyWithHint  = 0.05  // a blank line or an option sets it apart
	unlikelyWithForm  = 0.01  // its cells are numbered, or it is a phrase
	unlikelyAlone     = 0.001 // nothing else does
)

// How often a pattern must show before chance is ruled out.
const (
	fewTimes  = 3  // of a pattern that a list seldom has at all
	manyTimes = 10 // of one that a short list can have by chance
)

// reaches reports whether part is at least a share of whole.
func reaches(part, whole int, share float64) bool { return float64(part) >= share*float64(whole) }

// count returns how many elements have a property.
func count[T any](elements []T, has func(T) bool) (n int) {
	for _, element := range elements {
		if has(element) {
			n++
		}
	}
	return n
}

// all reports whether there are elements, and each has a property.
func all[T any](elements []T, has func(T) bool) bool {
	for _, element := range elements {
		if !has(element) {
			return false
		}
	}
	return len(elements) > 0
}

// where returns the elements that have a property.
func where[T any](elements []T, has func(T) bool) (chosen []T) {
	for _, element := range elements {
		if has(element) {
			chosen = append(chosen, element)
		}
	}
	return chosen
}
