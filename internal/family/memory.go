package family

// MaxAutoComponents is where a search stops doubling the components.
const MaxAutoComponents = 64

// MaxAutoEntries returns the most entries that a search gives the blocks of all its components.
// Past 30 parameters for each observation they are slow and gain nothing, and 16 million take about 1 GB.
func MaxAutoEntries(d Data) float64 {
	const parameters, entries = 30, 16e6
	return min(2*parameters*d.Total(), entries)
}

// DataBytes returns the memory that any fit needs in proportion to its data, beside the data
// itself. A negative number of components stands for those that a search may try.
func DataBytes(d Data, components int) float64 {
	const (
		memberBytes = 16  // the held-back split, and the plans of the minors
		rowBytes    = 64  // the same, for each subset
		shareBytes  = 24  // a component's share of a subset
		itemBytes   = 96  // an item's quality and counts in a component
		sizeBytes   = 8e3 // the steps that the recurrence for e_k keeps, for each k
	)
	t := Subsets(d)
	if t == nil {
		return 0
	}
	if components < 0 {
		components = MaxAutoComponents
	}
	var members float64
	for r := range t.Len() {
		members += float64(len(t.At(r)))
	}
	rows, items := float64(t.Len()), float64(t.Catalogue().Len())
	return memberBytes*members + rowBytes*rows + sizeBytes*float64(t.MaxSize()) + float64(components)*(shareBytes*rows+itemBytes*items)
}
