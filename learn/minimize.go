package learn

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"maps"
	"slices"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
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
	if start == nil || loss == nil {
		return Result{}, errors.New("a minimisation needs a starting kernel and a loss")
	}
	if err := c.check(); err != nil {
		return Result{Kernel: start}, err
	}
	l := newLearner(Settings{Control: c})
	defer l.work.Close()
	l.fixedLoss = loss
	training := &model.Training{Data: fingerprint(start), Settings: c.describe()}
	training.Settings["loss"] = "custom"
	l.state = checkpoints.State{
		Model:    &model.Model{Catalogue: catalogueOf(start), Law: likelihood.DPP, Components: single(start), Training: training},
		Position: checkpoints.Position{Phase: checkpoints.Final, Stage: checkpoints.Descent, Components: 1},
	}
	err := l.resume()
	if err == nil {
		err = l.run(ctx)
	}
	if training = l.training(); err == nil && training.Stalled {
		err = ErrStalled
	} else if err == nil {
		l.finish()
	}
	r := Result{Kernel: l.state.Model.Kernel(), Converged: training.Converged, Iterations: training.Iterations, Evaluations: training.Evaluations}
	if n := len(training.Objective); n > 0 {
		r.Loss = -training.Objective[n-1]
	}
	return r, err
}

// catalogueOf numbers a kernel's items, without listing the edges of a network.
func catalogueOf(k kernel.Kernel) subset.Catalogue {
	if _, ok := k.(*kernel.Network); ok {
		_, nodes := subset.Ends(k.Len())
		edges, _ := subset.NewNetwork(subset.Numbered(nodes).Names()) // the kernel is within the limit
		return edges
	}
	return subset.Numbered(k.Len())
}

// fingerprint identifies a starting kernel, which stands for the data in a checkpoint.
func fingerprint(k kernel.Kernel) string {
	hash, arrays := sha256.New(), k.Record().Arrays
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		_ = binary.Write(hash, binary.LittleEndian, arrays[name]) // a hash cannot fail
	}
	return hex.EncodeToString(hash.Sum(nil))
}
