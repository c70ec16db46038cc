package full

import (
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

// freshShare is the part of a carried kernel's correlations that comes from a fresh
// start. A link that is exactly zero would stay so, and a larger part would undo the old fit.
const freshShare = 0.02

// Like implements family.Repeater.
func (Family) Like(f family.Fitted) family.Family {
	switch f.Interacting {
	case 0:
		return Diagonal{}
	case f.Catalogue.Len(), DefaultInteracting:
		return Family{}
	}
	return Family{Interacting: f.Interacting}
}

// CarryKernel implements family.KernelCarrier.
func (f Family) CarryKernel(p family.Problem, k kernel.Kernel, old subset.Catalogue) (kernel.Kernel, error) {
	places := family.OldPlaces(p.All.Catalogue(), old)
	diagonal := spectral.NewDiagonal(family.CarryDiagonal(k, places, f.Independent(p)))
	block := f.blockOf(p)
	if p.Independent || len(block) < 2 {
		return diagonal, nil
	}
	fresh := fromPairs(p, diagonal, block, p.Rand(family.StartStream))
	l := fresh.Entries().Clone()
	for a, i := range block {
		for b, j := range block[:a] {
			entry := freshShare * l.At(a, b)
			if min(places[i], places[j]) >= 0 {
				entry += (1 - freshShare) * k.At(places[i], places[j])
			}
			l.Set(a, b, entry)
			l.Set(b, a, entry)
		}
	}
	return withBlock(p.Work, diagonal.Lambda(), block, l), nil
}
