package pairs

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// A pair's count is taken to be Poisson. It varies less than that, since the
// segments were fitted to its items' own counts, so the tests err towards silence.

// atMost returns the chance that a Poisson count is x or less.
func atMost(x, mean float64) float64 { return mathext.GammaIncRegComp(x+1, mean) }

// atLeast returns the chance that a Poisson count is x or more, for x > 0.
func atLeast(x, mean float64) float64 { return mathext.GammaIncReg(x, mean) }

// surprise returns the log-likelihood ratio of a count. It orders tails that underflow.
func surprise(x, mean float64) float64 {
	if x == 0 {
		return mean
	}
	return x*math.Log(x/mean) - x + mean
}

// meanInterval returns the means under which a count is in neither tail of that probability.
func meanInterval(x, tail float64) (lower, upper float64) {
	if x > 0 {
		lower = distuv.Gamma{Alpha: x, Beta: 1}.Quantile(tail)
	}
	return lower, mathext.GammaIncRegCompInv(x+1, tail)
}
