// Package guard shields the library from a user's loss.
package guard

import (
	"fmt"
	"math"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/kernel"
)

// Loss returns the loss with its panics and NaNs turned into errors. The
// optimiser calls it on a goroutine of its own, where a panic would end the program.
func Loss(loss kernel.Loss) kernel.Loss { return guarded{loss} }

type guarded struct{ loss kernel.Loss }

func (l guarded) Gauges() kernel.Gauges { return kernel.GaugesOf(l.loss) }

func (l guarded) Evaluate(k kernel.Kernel, g kernel.Gradient) (value float64, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case core.CatalogueError:
			err = r
		default:
			err = fmt.Errorf("the loss panicked: %v", r)
		}
	}()
	if value, err = l.loss.Evaluate(k, g); err != nil {
		return value, fmt.Errorf("the loss failed: %w", err)
	}
	if math.IsNaN(value) || math.IsInf(value, -1) {
		return value, fmt.Errorf("the loss returned %g", value)
	}
	return value, nil
}

// Value returns the guarded loss at k, without its derivative.
func Value(work *core.Workspace, loss kernel.Loss, k kernel.Kernel) (float64, error) {
	return Loss(loss).Evaluate(k, kernel.NewGradient(core.Values{Kernel: k, Work: work}))
}
