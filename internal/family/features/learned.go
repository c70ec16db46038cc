package features

import (
	"fmt"
	"math/rand/v2"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/family/full"
	"github.com/dppfit/dppfit/internal/objective"
	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/param"
)

// Learned learns each item's quality, and the metric M under which their features repel.
// Its fields are those of Family.
type Learned Family

// Traits implements family.Family.
func (Learned) Traits() family.Traits {
	return family.Traits{Name: "metric", Stored: "metric", Law: likelihood.KDPP, Prior: true, Nests: true, Unlisted: true}
}

// Configure implements family.Family.
func (f Learned) Configure(d family.Data, components int) (family.Shape, error) {
	shape, err := Family(f).Configure(d, components)
	if err != nil {
		return shape, err
	}
	_, columns := f.Vectors.Dims()
	if err := spectral.CheckMetric(min(columns, d.Catalogue().Len())); err != nil {
		return shape, fmt.Errorf("%w: %w", ErrFeatures, err)
	}
	return shape, nil
}

// Search implements family.Family.
func (f Learned) Search(s family.Search) error { return s.Priors(f.Traits(), 1) }

// Method implements family.Family.
func (f Learned) Method(c family.Candidate) family.Method {
	if c.Independent {
		return full.Diagonal{}.Method(c)
	}
	return family.Single{Of: f}
}

// Independent implements family.KernelFamily.
func (Learned) Independent(p family.Problem) kernel.Kernel { return full.Diagonal{}.Independent(p) }

// Interact implements family.KernelFamily.
func (f Learned) Interact(p family.Problem, independent kernel.Kernel, _ *rand.Rand) (kernel.Kernel, error) {
	k, err := Family(f).kernel(p.All.Catalogue())
	if err != nil {
		return nil, err
	}
	return structured.NewMetric(p.Work, k, core.Diagonal(independent), spectral.FirstMetric(p.Work, k.Dimension(), nil)), nil
}

// Prior acts on the qualities, and draws M towards the cosine.
func (Learned) Prior(p family.Problem) objective.Prior {
	return objective.Prior{Strength: p.Prior, Barrier: kernel.Term{Weight: 1, Loss: metricPrior(p.Prior)}}
}

type metricPrior float64

func (p metricPrior) Evaluate(k kernel.Kernel, g kernel.Gradient) (float64, error) {
	return objective.MetricPrior(p).Evaluate(k.(*structured.Metric).Matrix(), g)
}

func (metricPrior) Gauges() kernel.Gauges { return kernel.Scale | kernel.Sign }

// Coordinates implements family.KernelFamily.
func (Learned) Coordinates(like kernel.Kernel, work *core.Workspace) param.Chart {
	return param.Metric(like.(*structured.Metric), work)
}

// Polish implements family.KernelFamily.
func (Learned) Polish(p family.Problem, k kernel.Kernel, loss kernel.Loss, _ bool) kernel.Kernel {
	if kernel.GaugesOf(loss).Has(kernel.Scale) {
		return param.FixMetricScale(k.(*structured.Metric), family.MeanSize(p.Data), p.Work)
	}
	return k
}

// Describe implements family.Family.
func (Learned) Describe(f family.Fitted) family.Description {
	k := family.KernelOf(f.Params).(*structured.Metric)
	return family.Description{
		Words:      "a kernel from a metric learned on " + prose.Counted(k.Matrix().Len(), "feature") + " of each item",
		Parameters: []family.Parameter{{Name: "weight", Title: "Weight", Symbol: "w", Value: k.Weight()}},
	}
}

// Decode implements family.Family.
func (Learned) Decode(r family.Record) (family.Params, error) {
	return family.Decode(r, structured.MetricFromArrays)
}
