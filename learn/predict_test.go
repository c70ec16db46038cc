package learn_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dppfit/dppfit/fisher"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// shop returns baskets of twelve bundles, each of four items and bought by chance whatever
// else is, and of three milks, of which nobody takes two.
func shop(seed uint64, baskets int) *subset.Table {
	rng := rand.New(rand.NewPCG(seed, 0))
	sets := make([][]string, baskets)
	for r := range sets {
		for bundle := range 12 {
			rate := 0.005
			if rng.Float64() < 0.12 {
				rate = 0.7
			}
			for item := range 4 {
				if rng.Float64() < rate {
					sets[r] = append(sets[r], fmt.Sprintf("%c%d", 'a'+bundle, item))
				}
			}
		}
		if milk := rng.IntN(4); milk < 3 {
			sets[r] = append(sets[r], fmt.Sprint("milk", milk))
		}
	}
	return enumerate.Must(subset.FromLabels(sets, nil, nil))
}

var shopModel = sync.OnceValue(func() *model.Model {
	return enumerate.Must(learn.Fit(context.Background(), shop(1, 2000), learn.Settings{Predict: true}))
})

func TestPredictFindsPlantedBundlesAndSubstitutes(t *testing.T) {
	m := shopModel()
	d := m.Describe()
	if len(d.Sections) != 2 || len(d.Sections[0].Rows) < 10 {
		t.Fatalf("the description is %+v", d)
	}
	if milks := d.Sections[1].Rows[0]; strings.Count(strings.Join(milks.Items, ""), "milk") != 3 || len(milks.Items) != 3 || milks.Values[0] > 0.1 {
		t.Errorf("the substitutes are %v", milks)
	}
	for _, row := range d.Sections[0].Rows[:10] {
		if bundle := row.Items; len(bundle) != 4 || strings.Count(strings.Join(bundle, ""), bundle[0][:1]) != 4 {
			t.Errorf("%v is no planted bundle", bundle)
		}
	}
	for _, item := range enumerate.Must(m.Completer().Next(t.Context(), []string{"c0", "c1", "milk0"}, 2)) {
		if item.Label[0] != 'c' {
			t.Errorf("%s does not complete the bundle", item.Label)
		}
	}
	if !slices.IsSorted(m.Training.Objective) || len(m.Training.Objective) < 2 {
		t.Errorf("the objective went %v", m.Training.Objective)
	}
	if r := enumerate.Must(fisher.ModelRank(t.Context(), m, 0)); r.Rank == nil || *r.Rank < 3 || r.Covers == "" {
		t.Errorf("the rank is %+v", r)
	}
}

func TestPredictGoesOnFromAModel(t *testing.T) {
	later, test := shop(2, 2000), shop(3, 1000)
	m := fit(t, later, learn.Settings{Start: shopModel()})
	got, was := enumerate.Must(m.Score(test)).LogLikelihood, enumerate.Must(shopModel().Score(test)).LogLikelihood
	if len(m.Training.Trials) > 0 || m.Training.Chosen.Pool != shopModel().Training.Chosen.Pool || math.Abs(got-was) > 0.1 {
		t.Errorf("%+v scores %g, and its start %g", m.Training.Chosen, got, was)
	}
}

func TestPredictFindsNothingInUniformSubsets(t *testing.T) {
	uniform := func(seed uint64) *subset.Table {
		rng, sets := rand.New(rand.NewPCG(seed, 0)), make([][]int, 2000)
		for r := range sets {
			sets[r] = rng.Perm(20)[:1+rng.IntN(5)]
		}
		return enumerate.Must(subset.FromIndices(sets, nil, subset.Numbered(20)))
	}
	score := func(s learn.Settings) float64 {
		return enumerate.Must(fit(t, uniform(1), s).Score(uniform(2))).LogLikelihood
	}
	if got, want := score(learn.Settings{Predict: true}), score(learn.Settings{Family: learn.Diagonal{}}); math.Abs(got-want) > 0.01 {
		t.Errorf("got %g, and independent items %g", got, want)
	}
}

func TestInterruptedPoolEndsAsAnUnbrokenOne(t *testing.T) {
	s := learn.Settings{Predict: true}
	s.Checkpoint = resumable(t)
	var got *model.Model
	breaks := 0
	for err := context.Canceled; err != nil; breaks++ {
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		s.Threads, s.Progress = 1+breaks%2, func(learn.Progress) {
			calls++
			if calls > 100+10*breaks {
				cancel()
			}
		}
		got, err = learn.Fit(ctx, shop(1, 2000), s)
		cancel()
		if err != nil && !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
	}
	want := shopModel()
	if breaks < 3 || !reflect.DeepEqual(stored(got), stored(want)) {
		t.Errorf("after %d breaks, got %+v, want %+v", breaks, got.Training, want.Training)
	}
}

func TestPredictRefusesWhatItWouldChoose(t *testing.T) {
	plain := fit(t, shop(1, 50), learn.Settings{Family: learn.Diagonal{}})
	for _, s := range []learn.Settings{{Components: 3}, {Family: learn.Diagonal{}}, {Law: likelihood.DPP}, {Start: plain}} {
		s.Predict = true
		if err := s.Check(); err == nil || !strings.Contains(err.Error(), "Settings.Predict") {
			t.Errorf("%+v: %v", s, err)
		}
	}
}
