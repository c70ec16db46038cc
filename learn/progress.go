package learn

import (
	"fmt"

	"github.com/dppfit/dppfit/internal/family"
)

// Progress is a report on a fit under way.
type Progress struct {
	Phase       string  // in words, such as "trying prior 8"
	Iteration   int     // in this fit
	Evaluations int     // in all fits
	Objective   float64 // the loss negated: the mean log-likelihood with the prior
	Fraction    float64 // a rough share of this phase that is done, from 0 to 1
	Last        bool    // whether this is the final fit, which no other follows
}

// report tells the caller of the step under way.
func (l *learner) report(step family.Step) {
	if l.Progress == nil {
		return
	}
	r := l.run
	iteration := r.Iterations + step.Iterations
	l.Progress(Progress{
		Phase:       phaseInWords(r),
		Last:        r.Phase == family.Final,
		Iteration:   iteration,
		Evaluations: r.Evaluations + step.Evaluations,
		Objective:   -step.Loss,
		Fraction:    max(r.Fraction, min(1, float64(iteration)/float64(r.MaxIterations))),
	})
}

func phaseInWords(r *family.Run) string {
	words := "fitting"
	switch r.Phase {
	case family.Trying:
		words = "trying"
	case family.Sampled:
		return "fitting a sample first"
	}
	switch {
	case r.Pool.Members > 0:
		words += fmt.Sprintf(" %s, prior %g", r.Pool, r.Prior)
	case r.Components > 1:
		words += fmt.Sprintf(" %d components, prior %g", r.Components, r.Prior)
	case r.Independent:
		words += " independent items"
	case r.Prior > 0:
		words += fmt.Sprintf(" prior %g", r.Prior)
	}
	switch {
	case r.Attempt > 0:
		words += fmt.Sprintf(" (start %d)", r.Attempt)
	case r.Stage != family.Descent:
		words += fmt.Sprintf(" (%s)", r.Stage)
	}
	return words
}
