package learn

import (
	"context"

	"github.com/dppfit/dppfit/internal/family"
)

// With very many subsets the prior is next to nothing, and a fit spends hundreds of iterations
// on the signs of weak links. A strong prior settles most of them sooner, and needs only a sample.
// The final fit starts from there, and converges on all the data.

const (
	// The sample has about sampleRows draws, and its prior is samplePrior for each unit of their weight.
	// Those took the fewest passes over a million subsets and over ten million, and affect only the start.
	sampleRows, samplePrior = 100_000, 3e-4
	// sampleTolerance lets the sample's fit cross its plateaus, which are cheap there.
	sampleTolerance = 1e-5
)

// fitSample fits the chosen candidate to a sample, if that is the quickest start for the final fit.
func (l *learner) fitSample(ctx context.Context, chosen family.Candidate) error {
	if !l.startsOnSample || !chosen.Like(l.unchosen) || l.run.Phase == family.Final {
		return nil
	}
	sample := sampleOf(family.Subsets(l.all), sampleRows, family.Problem{Seed: l.Seed}.Rand(family.SampleStream))
	chosen.Prior = samplePrior * sample.Total()
	_, err := l.solve(ctx, l.problem(family.Sampled, chosen, sample))
	return err
}
