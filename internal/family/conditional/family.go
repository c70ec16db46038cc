package conditional

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/family/full"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/likelihood"
)

// maxColumns is the most numbers and levels together. An epoch takes time in their cube.
const maxColumns = 2000

// Options say which conditional DPP to fit.
type Options struct {
	Law likelihood.Law
	// Similarity is by default Cosine if there are embeddings, and otherwise None.
	Similarity Similarity
	// Labels names each row of Vectors, which are embeddings by item.
	Labels  []string
	Vectors mat.Matrix
	// Effects gives each item one. A log without features has them anyway.
	Effects bool
	// Interacting is the size of the block of a Full kernel, as in package full.
	Interacting int
	Loss        choice.Loss
}

// Family is the conditional DPP. Its zero value reads and describes models, and New returns one that fits them.
type Family struct {
	options Options
	design  *Design
}

// New returns the family for a log.
func New(log *choice.Log, o Options, work *core.Workspace) (Family, error) {
	schema := log.Schema()
	d := &Design{Schema: schema, Constant: o.Law != likelihood.KDPP, Levels: log.Categories(), Items: log.Catalogue(), Dimension: log.Dimension()}
	embedded := o.Vectors != nil || d.Dimension > 0
	if embedded {
		o.Similarity = cmp.Or(o.Similarity, Cosine)
	}
	o.Similarity = cmp.Or(o.Similarity, None)
	o.Effects = o.Effects || o.Similarity == Full || len(schema.Numbers)+len(schema.Categories) == 0
	if err := o.check(log); err != nil {
		return Family{}, err
	}
	if !o.Similarity.Embeds() {
		d.Dimension, d.Schema.Embedding = 0, ""
	} else if o.Vectors != nil {
		if err := d.embed(o.Labels, o.Vectors); err != nil {
			return Family{}, err
		}
	}
	d.measureRanges(log)
	switch {
	case d.columns() > maxColumns:
		return Family{}, fmt.Errorf("the features have %d numbers and levels, and the limit is %d: is a column of numbers being read as categories?", d.columns(), maxColumns)
	case o.Similarity == Learned && spectral.CheckMetric(d.Dimension) != nil:
		return Family{}, spectral.CheckMetric(d.Dimension)
	}
	b, err := bind(d, o.Similarity, log)
	if err != nil {
		return Family{}, err
	}
	d.survey(newSweep(work, o.Law, b))
	return Family{o, d}, nil
}

func (o Options) check(log *choice.Log) error {
	switch n := log.Counts(); {
	case !slices.Contains([]Similarity{None, Cosine, Learned, Full}, o.Similarity):
		return fmt.Errorf("there is no similarity %q: choose none, cosine, learned or full", o.Similarity)
	case o.Law == likelihood.NonEmpty:
		return errors.New(`requests are fitted under Settings.Law "kdpp" or Settings.Law "dpp", not nonempty`)
	case o.Vectors != nil && log.Dimension() > 0:
		return errors.New("there are embeddings both by item and by candidate: give one kind")
	case o.Similarity.Embeds() && o.Vectors == nil && log.Dimension() == 0:
		return fmt.Errorf("the %s metric needs embeddings, by item or by candidate", o.Similarity)
	case o.Interacting < 0 || o.Interacting > full.MaxInteracting:
		return fmt.Errorf("the number of interacting items is %d, and must be from 1 to %d", o.Interacting, full.MaxInteracting)
	case o.Loss != nil:
	case n.NoneChosen == n.Requests:
		return errors.New("no candidate was chosen in any request, so there is nothing to learn")
	case n.AllChosen == n.Requests:
		return errors.New("every candidate was chosen, so there is nothing to learn: the log needs those that were passed over too")
	case o.Law == likelihood.KDPP && n.NoneChosen+n.AllChosen == n.Requests:
		return errors.New("each request has none or all of its candidates chosen, so kdpp has nothing to learn")
	}
	return nil
}

// Traits implements family.Family. The cosine holds independent items at w = 0, so they are no rival to it.
func (f Family) Traits() family.Traits {
	s := f.options.Similarity
	return family.Traits{
		Name: stored, Stored: stored, Law: likelihood.KDPP, Prior: true, Unlisted: true,
		Independent: s == None, Nests: s == Learned || s == Full,
	}
}

// Configure implements family.Family.
func (f Family) Configure(d family.Data, _ int) (family.Shape, error) {
	if f.design == nil {
		return family.Shape{}, errors.New("the conditional family is fitted to requests, not to subsets")
	}
	o := f.options
	shape := family.Shape{Settings: map[string]string{"similarity": string(o.Similarity), "item-effects": strconv.FormatBool(o.Effects)}}
	switch {
	case o.Similarity == Full:
		shape.Interacting = f.blockSize()
		shape.Settings["interacting"] = strconv.Itoa(shape.Interacting)
		return shape, full.CheckMemory(d, shape.Interacting, 1)
	case o.Similarity != None:
		shape.Interacting = f.design.Items.Len()
	}
	if f.design.Embedded.Len() > 0 {
		hash := sha256.New()
		fmt.Fprintf(hash, "%q %b", f.design.Embedded.Names(), f.design.Vectors.Flat())
		shape.Settings["features"] = fmt.Sprintf("%x", hash.Sum(nil)[:8])
	}
	return shape, nil
}

func (f Family) blockSize() int {
	return min(cmp.Or(f.options.Interacting, full.DefaultInteracting), f.design.Items.Len())
}

// Parameters returns how many numbers the family learns.
func (f Family) Parameters() int {
	n := f.design.columns()
	if f.options.Effects {
		n += f.design.Items.Len()
	}
	switch f.options.Similarity {
	case Learned:
		return n + below(f.design.Dimension+1, 0)
	case Full:
		return n + below(f.blockSize(), 0)
	}
	return n
}

// Accepts returns an error unless the family's models can score a log.
func (f Family) Accepts(log *choice.Log) error {
	_, err := bind(f.design, f.options.Similarity, log)
	return err
}

// Search implements family.Family.
func (f Family) Search(s family.Search) error { return s.Priors(f.Traits(), 1) }

// Method implements family.Family.
func (f Family) Method(family.Candidate) family.Method { return method{f} }
