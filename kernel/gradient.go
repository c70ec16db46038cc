package kernel

import "github.com/dppfit/dppfit/subset"

// A Gradient collects the derivative of a loss. Each method names something
// that can be read from a kernel, and takes c, the derivative of the loss with
// respect to it. Where the value is found on the way it is returned, without the
// factor c, so a loss that is linear in it need not read it first.
//
// A Gradient is for one goroutine, and is valid during one evaluation.
type Gradient struct {
	tape   Tape
	factor float64
}

// A Tape is the way back from what a loss read to the parameters of one family
// of kernels. Its methods are those of Gradient. Only a new family needs one.
type Tape interface {
	AddLogMinors(t *subset.Table, c float64) float64
	AddLogDetPlusI(c float64) float64
	AddLogElementary(weights []float64, c float64) float64
	AddEntry(i, j int, c float64)
}

// NewGradient returns a Gradient that adds to the tape.
func NewGradient(tape Tape) Gradient { return Gradient{tape, 1} }

// Times returns a Gradient that multiplies all that it is given by c.
// A loss that wraps another passes this on.
func (g Gradient) Times(c float64) Gradient { return Gradient{g.tape, c * g.factor} }

// AddLogMinors is for Σ w_A log det L_A over a table's subsets and weights,
// which is −Inf if a minor with a weight is singular. For a loss that is not
// linear in the minors, reweight the table with each minor's own derivative.
func (g Gradient) AddLogMinors(t *subset.Table, c float64) float64 {
	return g.tape.AddLogMinors(t, c*g.factor)
}

// AddLogDetPlusI is for log det(L + I).
func (g Gradient) AddLogDetPlusI(c float64) float64 { return g.tape.AddLogDetPlusI(c * g.factor) }

// AddLogElementary is for Σ_k weights[k] log e_k(λ).
func (g Gradient) AddLogElementary(weights []float64, c float64) float64 {
	return g.tape.AddLogElementary(weights, c*g.factor)
}

// AddEntry is for At(i, j). A loss that read both At(i, j) and At(j, i) adds both.
func (g Gradient) AddEntry(i, j int, c float64) { g.tape.AddEntry(i, j, c*g.factor) }

// AddTheta is for Theta()[i], where the kernel is a Spectrum. The order of the
// eigenvalues means nothing, so the loss must be symmetric in them.
func (g Gradient) AddTheta(i int, c float64) {
	g.tape.(interface{ AddTheta(i int, c float64) }).AddTheta(i, c*g.factor)
}
