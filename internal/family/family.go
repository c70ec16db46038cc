// Package family says what a kind of model must offer in order to be fitted,
// stored and shown. Each family has a package below this one, and a line in the
// table of package families.
package family

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/objective"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/param"
	"github.com/dppfit/dppfit/subset"
)

// A Family is a kind of model.
type Family interface {
	Traits() Traits
	// Configure checks that so many of the family's models suit the data and the machine.
	Configure(d Data, components int) (Shape, error)
	// Search scores the candidates that are worth a try. The learner keeps the best.
	Search(s Search) error
	// Method returns the way to fit one candidate.
	Method(c Candidate) Method
	// Describe returns what the summary, inspect and the report show.
	Describe(f Fitted) Description
	// Decode is the inverse of Params.Records, for one record.
	Decode(r Record) (Params, error)
}

// Traits are the facts about a family that need no data.
type Traits struct {
	Name   string         // as users ask for it
	Stored string         // as Params.Family gives it
	Law    likelihood.Law // the default
	// FormerLaw is the default of the first release, if that was another. Its checkpoints resume under it.
	FormerLaw likelihood.Law
	Prior     bool // whether it takes one
	Mixes     bool // whether it can be a component of a mixture
	Graphs    bool // whether its subsets are of edges
	// Unlisted is set if users ask for it by other means than its name.
	Unlisted bool
	// Independent is set if no items interact, and Nests if independent items are
	// a rival that the search may choose.
	Independent, Nests bool
}

// A Shape is what a family makes of one set of data.
type Shape struct {
	Interacting int // how many items may interact
	// Underdetermined is set if the parameters are costly and far outnumber the subsets.
	// The family must then fit a smaller model for a Pilot candidate.
	Underdetermined bool
	// StartsOnSample is set if the subsets are so many that a fit to a sample of them is the quickest start.
	StartsOnSample bool
	Settings       map[string]string // the family's own, as the model records them
}

// A Method fits one candidate. It is also Charted or a Solver.
type Method interface {
	// Start returns the first parameters, and the stage that takes them on.
	Start(p Problem, from From) (Params, Stage, error)
	// Finish turns the last parameters into the result: zeros exact, and gauges fixed.
	Finish(p Problem, params Params, converged bool) Params
}

// From holds the parameters that are at hand for a start. Either may be nil.
type From struct {
	Same        Params // of the candidate's own kind
	Independent Params // with as many components, and no interactions
	OfPart      bool   // whether they were fitted to only a part of the problem's data
}

// A Charted method leaves the stage Descent to the learner.
type Charted interface {
	// Chart returns the problem's objective, in coordinates for parameters of that shape.
	Chart(p Problem, like Params) Chart
}

// A Chart is param.Chart for any parameters, with its loss bound.
type Chart interface {
	Centre(p Params) (param.Point, error)
	Evaluate(grad, x []float64) (float64, error)
	Params(x []float64) Params
}

// A Solver takes a run through stages of its own. If it is Charted too, those follow the descent.
type Solver interface {
	Solve(ctx context.Context, r *Run) error
}

// Objectives is a method that can tell what each of its kernels minimises.
type Objectives interface {
	Objectives(p Problem, k Kernels) []objective.Objective
}

// Data is what a family is fitted to: a *subset.Table, or a kind of its own.
type Data interface {
	Catalogue() subset.Catalogue
	Total() float64   // the number of observations
	Sizes() []float64 // their number at each size
	Fingerprint() string
}

// Params are what a fit learns. They never change.
type Params interface {
	// Family returns the name under which the table knows them.
	Family() string
	// LogLikelihood returns the mean over the data, without any prior.
	LogLikelihood(work *core.Workspace, law likelihood.Law, d Data) float64
	// Records returns the form that files store.
	Records() []Record
}

// A Record is a component of a model as files store it.
type Record struct {
	Family string
	Weight float64
	BySize []float64
	Arrays map[string][]float64
	Texts  map[string]string
}

// Fingerprint identifies parameters by the numbers of their records.
func Fingerprint(p Params) string {
	hash := sha256.New()
	for _, r := range p.Records() {
		for _, name := range slices.Sorted(maps.Keys(r.Arrays)) {
			_ = binary.Write(hash, binary.LittleEndian, r.Arrays[name]) // a hash cannot fail
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Fitted is a model, as a family may read it.
type Fitted struct {
	Params      Params
	Catalogue   subset.Catalogue
	Law         likelihood.Law
	Sizes       []float64 // the weight of the subsets of each size, if the law takes that from them
	Interacting int       // how many items the fit let interact; it may have cut some loose
	Candidate   Candidate
}

// A Description is a model in words and named numbers.
type Description struct {
	Words      string // such as "a kernel of independent items"
	Parameters []Parameter
	Sections   []Section
}

// A Section is a table of a family's own, which inspect and the report show as it is.
type Section struct {
	Name  string `json:"name"` // for programs, such as "bundles"
	Title string `json:"title"`
	Lead  string `json:"lead"` // a sentence or two on how to read it
	// Columns are the headings: that of the rows' items or text, and then one for each value.
	Columns []string `json:"columns"`
	Rows    []Row    `json:"rows"` // the most important first, since few are shown
}

// A Row is about some items, which get their names, or else about a text, such as a feature.
type Row struct {
	Items  []string  `json:"items,omitempty"`
	Text   string    `json:"text,omitempty"`
	Values []float64 `json:"values"` // finite
}

// A Parameter is a number that has a name, such as the weight of features.
type Parameter struct {
	Name   string // its key in JSON
	Title  string // its name in a summary
	Symbol string
	Value  float64
}
