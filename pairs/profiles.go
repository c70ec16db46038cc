package pairs

import (
	"context"

	"github.com/dppfit/dppfit/model"
)

// typicalItems is as many as it takes to recognise a segment.
const typicalItems = 10

// A Profile describes a segment by its share of the subsets, and the items that set it apart.
type Profile struct {
	Weight  float64             `json:"weight"`
	Typical []model.TypicalItem `json:"typical"`
}

func profiles(ctx context.Context, mixture *model.Model, threads int) ([]Profile, error) {
	all := []Profile{}
	if len(mixture.Components) == 1 {
		return all, nil
	}
	mixture.Threads = threads
	d, err := mixture.Distribution(ctx)
	if err != nil {
		return nil, err
	}
	segments, err := d.Segments(ctx, typicalItems)
	for _, s := range segments {
		all = append(all, Profile{s.Weight, s.Typical})
	}
	return all, err
}
