package learn

import (
	"context"
	"errors"

	"github.com/dppfit/dppfit/internal/families"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/subset"
)

// A Result is where Minimize ended.
type Result struct {
	Kernel      kernel.Kernel
	Loss        float64
	Converged   bool
	Iterations  int
	Evaluations int
}

// ErrStalled is the error for a loss that no step lowers, although its gradient says that one should.
var ErrStalled = errors.New("no step lowers the loss, although its gradient is not small: test the gradient with losstest.Check")

// Minimize minimises any loss over the kernels of the same shape as start: its
// independent items stay independent. kernel.Random gives a start in which all interact.
//
// It stops, saves and resumes as Fit does, and with an error it returns the last good kernel.
func Minimize(ctx context.Context, start kernel.Kernel, loss kernel.Loss, c Control) (Result, error) {
	p, err := planOfLoss(start, loss, c)
	if err != nil {
		return Result{Kernel: start}, err
	}
	l := newLearner(p)
	defer l.work.Close()
	if err := l.resume(); err != nil {
		return Result{Kernel: start}, err
	}
	r, err := l.solve(ctx, l.problem(family.Final, p.unchosen, nil))
	switch {
	case err != nil:
		err = l.saveAfter(err)
	case r.Stalled:
		err = ErrStalled
	case r.limited:
		err = l.save()
	}
	if err == nil {
		r.Params = p.family.Method(p.unchosen).Finish(l.run.Problem, r.Params, r.converged)
	}
	out := Result{Kernel: family.KernelOf(r.Params), Converged: r.converged, Iterations: r.Iterations, Evaluations: r.Evaluations}
	if len(r.Course) > 0 {
		out.Loss = r.Loss()
	}
	return out, err
}

// planOfLoss is a plan with no data. The start stands for the data in a checkpoint.
func planOfLoss(start kernel.Kernel, loss kernel.Loss, c Control) (plan, error) {
	if start == nil || loss == nil {
		return plan{}, errors.New("a minimisation needs a starting kernel and a loss")
	}
	if err := c.check(); err != nil {
		return plan{}, err
	}
	f, err := families.OfKernel(start)
	s := Settings{Control: c.withDefaults(), Loss: func(*subset.Table) kernel.Loss { return loss }}
	described := c.describe()
	described["loss"] = "custom"
	return plan{
		Settings: s, family: f, start: family.One(start), unchosen: family.Candidate{Components: 1},
		fingerprint: family.Fingerprint(family.One(start)), described: described,
	}, err
}
