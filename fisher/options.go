// Package fisher tells which parts of a model mean anything: the rank of its
// Fisher information and the directions that no amount of data would see, and
// the standard errors that one sample leaves.
package fisher

import (
	"fmt"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/pairs"
	"github.com/dppfit/dppfit/subset"
)

// An Option changes what a call assumes, or how it works.
type Option func(*options)

type options struct {
	interacting *int
	sizes       []int
	thorough    bool
	threads     int
	data        Data
	findings    *pairs.Findings
	loss        func(*subset.Table) kernel.Loss
}

// Data is what a model was fitted to: a *subset.Table, or the data of its own family.
type Data = family.Data

// Interacting gives the size of the dense block in the family that was fitted:
// 0 for diagonal kernels. The kernel cannot tell, since a fit may cut items
// loose. With a block of B items the family's dimension is B(B+1)/2 + N − B.
// Without this option, Rank and Errors let all N items interact.
func Interacting(items int) Option { return func(o *options) { o.interacting = &items } }

// Sizes asks ModelRank about kdpp with these sizes, in place of the model's own law and sizes.
func Sizes(sizes ...int) Option { return func(o *options) { o.sizes = sizes } }

// Thorough lets a rank take seconds before it settles for bounds.
func Thorough() Option { return func(o *options) { o.thorough = true } }

// Threads limits a call to so many threads. Zero means the model's own limit, or all.
func Threads(n int) Option { return func(o *options) { o.threads = n } }

// On gives ModelRank the data of the fit, for a family whose rank depends on it.
func On(d Data) Option { return func(o *options) { o.data = d } }

// Loss gives the custom loss of the fit, as learn.Settings.Loss did. The standard errors then come from it.
func Loss(of func(*subset.Table) kernel.Loss) Option { return func(o *options) { o.loss = of } }

// Substitutes gives what pairs.Find found in the same subsets, which saves the errors from finding it again.
func Substitutes(found *pairs.Findings) Option { return func(o *options) { o.findings = found } }

func optionsOf(opts []Option) (o options) {
	for _, set := range opts {
		set(&o)
	}
	return o
}

func checkComponent(m *model.Model, component int) error {
	if err := m.Check(); err != nil {
		return err
	}
	if n := max(1, len(m.Components)); component < 0 || component >= n {
		return fmt.Errorf("there is no component %d among %d, counted from 0", component, n)
	}
	return nil
}
