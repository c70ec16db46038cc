package data

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dppfit/dppfit/data/internal/collect"
	"github.com/dppfit/dppfit/data/internal/grid"
	"github.com/dppfit/dppfit/data/internal/layout"
)

// explain puts a doubt to the user, with the first subset under each reading.
// It tries each on the first rows, so one that fails there is never offered.
func explain(ctx context.Context, doubt *layout.Doubt, t *grid.Table, opts Options) error {
	message := doubt.Question + "."
	for _, reading := range doubt.Readings {
		first, err := firstSubset(ctx, t, opts, reading)
		outcome := "the first subset is " + first
		if _, asks := errors.AsType[*layout.Doubt](err); asks {
			outcome = "another question follows"
		} else if err != nil {
			continue
		}
		message += fmt.Sprintf(" With %s, %s.", strings.TrimSpace(reading.String()+" "+reading.If), outcome)
	}
	return errors.New(message)
}

// shownItems is enough of a subset to tell one reading from another.
const shownItems = 6

func firstSubset(ctx context.Context, t *grid.Table, opts Options, reading layout.Reading) (string, error) {
	start, err := t.Start(reading.Skip)
	if err != nil {
		return "", err
	}
	plan, err := layout.Recognise(start, reading.Apply(opts.layout()))
	if err != nil {
		return "", err
	}
	var first []string
	var c *collect.Collector
	c, _ = collect.New(nil, func(s *collect.Subset) error { // only a catalogue can be refused
		if first == nil && !c.Network {
			for _, i := range s.Items {
				first = append(first, c.Name(int(i)))
			}
		}
		return nil
	})
	defer c.Close()
	c.NoComments = true
	err = c.Read(ctx, plan, "", "all")
	if err == nil {
		err = c.Finish(ctx)
	}
	if len(first) > shownItems {
		return fmt.Sprintf("%.30q and %d more", first[:shownItems], len(first)-shownItems), err
	}
	return fmt.Sprintf("%.30q", first), err
}
