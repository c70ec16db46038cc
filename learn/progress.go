package learn

import (
	"fmt"
	"math"

	"github.com/dppfit/dppfit/checkpoints"
)

// A meter guesses how far a fit has come: the gain of an epoch falls roughly
// geometrically from its first value to the tolerance.
type meter struct {
	first, fraction float64
}

func (m *meter) update(pace, tolerance float64) {
	m.first = max(m.first, pace)
	if pace > tolerance {
		m.fraction = max(m.fraction, math.Log(m.first/pace)/math.Log(m.first/tolerance))
	}
}

// reportProgress tells the caller of an iteration in the step under way.
func (l *learner) reportProgress(iterations, evaluations int, loss float64) {
	training := l.training()
	if l.state.Stage == checkpoints.Signs { // a trial's own loss would only confuse
		iterations, loss = 0, l.lastLoss()
	}
	l.Progress(Progress{
		Phase:       l.phaseInWords(),
		Iteration:   training.Iterations + iterations,
		Evaluations: training.Evaluations + evaluations,
		Objective:   -loss,
		Fraction:    max(l.meter.fraction, min(1, float64(training.Iterations+iterations)/float64(l.MaxIterations))),
	})
}

func (l *learner) phaseInWords() string {
	c, verb := l.current(), "fitting"
	if l.state.Phase == checkpoints.Search {
		verb = "trying"
	}
	switch {
	case l.state.Stage == checkpoints.Signs:
		return "searching signs"
	case l.state.Stage == checkpoints.Seeds:
		return fmt.Sprintf("seeding %d segments, start %d", c.components, l.state.Step+1)
	case l.state.Stage == checkpoints.Segments:
		return fmt.Sprintf("%s %d segments, prior %g", verb, c.components, c.prior)
	case c.components > 1:
		return fmt.Sprintf("%s %d kernels, prior %g", verb, c.components, c.prior)
	case c.independent:
		return verb + " independent items"
	case c.prior > 0:
		return fmt.Sprintf("%s prior %g", verb, c.prior)
	}
	return verb
}
