package main

import "context"

type dataResult struct {
	Kind     string `json:"kind"`
	Subsets  number `json:"subsets"`
	Distinct int    `json:"distinct"`
	Items    int    `json:"items"`
}

func (a *app) inspectData(ctx context.Context, f *dataFlags, paths []string) error {
	t, err := a.readSubsets(ctx, f, paths, false)
	if err != nil {
		return err
	}
	return a.print(dataResult{"data", number(t.Total()), t.Len(), t.Catalogue().Len()}, func(p *page) {
		p.field("Subsets", "%s, of which %s are distinct", count(t.Total()), count(t.Len()))
		p.field("Items", "%s", count(t.Catalogue().Len()))
	})
}
