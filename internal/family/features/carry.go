package features

import (
	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/family/strength"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

// Like implements family.Repeater: the model holds its items' features.
func (Family) Like(f family.Fitted) family.Family {
	k := family.KernelOf(f.Params).(*structured.Features)
	return Family{Labels: f.Catalogue.Names(), Vectors: mat.NewDense(k.Len(), k.Dimension(), k.Arrays()["features"])}
}

// CarryKernel implements family.KernelCarrier.
func (f Family) CarryKernel(p family.Problem, old kernel.Kernel, items subset.Catalogue) (kernel.Kernel, error) {
	k, err := f.kernel(p.All.Catalogue())
	if err != nil {
		return nil, err
	}
	diagonal := family.CarryDiagonal(old, family.OldPlaces(p.All.Catalogue(), items), f.Independent(p))
	if w, most := old.(structured.Kernel).Strength(); w > 0 && w < most {
		return k.With(diagonal, w), nil
	}
	// A fit would not leave an end of the range.
	return strength.Likeliest(p, k.With(diagonal, 0), startingWeights)
}

// Like implements family.Repeater, with the features that the model holds.
func (Learned) Like(f family.Fitted) family.Family {
	k := family.KernelOf(f.Params).(*structured.Metric)
	return Learned{Labels: f.Catalogue.Names(), Vectors: mat.NewDense(k.Len(), k.Matrix().Len(), k.Arrays()["features"])}
}

// CarryKernel implements family.KernelCarrier.
func (f Learned) CarryKernel(p family.Problem, old kernel.Kernel, items subset.Catalogue) (kernel.Kernel, error) {
	k, err := Family(f).kernel(p.All.Catalogue())
	if err != nil {
		return nil, err
	}
	m := old.(*structured.Metric).Matrix()
	if m.Len() != k.Dimension() {
		m = nil
	}
	diagonal := family.CarryDiagonal(old, family.OldPlaces(p.All.Catalogue(), items), f.Independent(p))
	return structured.NewMetric(p.Work, k, diagonal, spectral.FirstMetric(p.Work, k.Dimension(), m)), nil
}
