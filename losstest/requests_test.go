package losstest_test

import (
	"errors"
	"math"
	"testing"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/testlog"
	"github.com/dppfit/dppfit/losstest"
)

func TestCheckRequests(t *testing.T) {
	// The loss is −P(chosen), with its derivative multiplied by a factor and given for some set.
	loss := func(factor float64, set func(choice.Request) []int) choice.Loss {
		return func(r choice.Request, p choice.Probabilities) float64 {
			value := -math.Exp(p.Log(r.Chosen()))
			p.AddGradient(set(r), factor*value)
			return value
		}
	}
	for name, c := range map[string]struct {
		loss choice.Loss
		want error
	}{
		"right":          {loss(1, choice.Request.Chosen), nil},
		"a little wrong": {loss(1.001, choice.Request.Chosen), losstest.ErrGradient},
		"forgotten":      {loss(0, choice.Request.Chosen), losstest.ErrGradient},
		"another set":    {loss(1, func(choice.Request) []int { return []int{0} }), losstest.ErrGradient},
		"no set":         {loss(1, func(choice.Request) []int { return []int{1, 1} }), losstest.ErrValue},
		"not a number":   {func(choice.Request, choice.Probabilities) float64 { return math.NaN() }, losstest.ErrValue},
	} {
		if err := losstest.CheckRequests(c.loss, testlog.New(8, 2, 0.5, 1).Requests(3, 5, 2)...); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
