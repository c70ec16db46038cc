package main

import (
	"context"
	"fmt"
	"time"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// call prints the seconds that one library call takes, with its input at hand.
func call(args []string) error {
	f, err := prepare(context.Background(), args[0], args[1])
	start, calls := time.Now(), 0
	for ; err == nil && time.Since(start) < time.Second/2; calls++ {
		err = f()
	}
	fmt.Println(time.Since(start).Seconds() / float64(calls))
	return err
}

func prepare(ctx context.Context, name, path string) (func() error, error) {
	switch name {
	case "read":
		return func() error { _, _, err := data.Read(ctx, data.Options{}, path); return err }, nil
	case "load":
		return func() error { _, err := model.Load(path); return err }, nil
	case "fit", "custom":
		var settings learn.Settings
		if name == "custom" {
			settings.Loss = func(t *subset.Table) kernel.Loss { return likelihood.Loss{Law: likelihood.KDPP, Subsets: t} }
		}
		t, _, err := data.Read(ctx, data.Options{}, path)
		return func() error { _, err := learn.Fit(ctx, t, settings); return err }, err
	}
	m, err := model.Load(path)
	if err != nil {
		return nil, err
	}
	if name == "complete" {
		completer := m.Completer()
		return func() error { _, err := completer.Next(ctx, []string{"1", "20", "300"}, 10); return err }, nil
	}
	var seed uint64
	d, err := m.Distribution(ctx, model.Size(10))
	return func() error { seed++; _, err := d.Sample(ctx, seed); return err }, err
}
