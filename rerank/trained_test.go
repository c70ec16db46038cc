package rerank

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/testlog"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/model"
)

func eachTrained(t *testing.T, test func(*testing.T, *testlog.World, *model.Model)) {
	for _, s := range []learn.Similarity{learn.NoSimilarity, learn.Cosine, learn.LearnedMetric, learn.FullSimilarity} {
		t.Run(string(s), func(t *testing.T) {
			world := testlog.New(10, 3, 0.8, 1)
			labels := world.Labels
			world.Labels = labels[:8] // the others are new to the model
			log := world.Log(200, 5, 2, 3)
			world.Labels = labels
			test(t, world, enumerate.Must(learn.FitRequests(t.Context(), log, learn.RequestSettings{
				Similarity: s, Labels: labels, Embeddings: world.Embeddings, ItemEffects: true, Prior: new(1.0),
			})))
		})
	}
}

// The model's own likelihood, which is tested against enumeration, is the answer.
func TestTrainedSlatesHaveTheModelsProbabilities(t *testing.T) {
	eachTrained(t, func(t *testing.T, world *testlog.World, m *model.Model) {
		reranker, log := enumerate.Must(FromModel(m, 1)), world.Log(10, 7, 3)
		want := enumerate.Must(m.ScoreLog(log)).Each
		for number, r := range log.Requests() {
			for i, c := range r.Candidates[:number%3] { // a candidate may bring its own, at any length
				for _, x := range world.Embeddings.RawRowView(slices.Index(world.Labels, c.Item)) {
					r.Candidates[i].Embedding = append(r.Candidates[i].Embedding, 7*x)
				}
			}
			got := enumerate.Must(reranker.LogProbability(Request{Candidates: r.Candidates, Size: 3}, r.Chosen()))
			if math.Abs(got-want[number]) > 1e-6 {
				t.Errorf("request %s: log P = %v, want %v", r.ID, got, want[number])
			}
		}
	})
}

func TestDiversityScalesEachSimilarity(t *testing.T) {
	eachTrained(t, func(t *testing.T, world *testlog.World, m *model.Model) {
		candidates := world.Requests(1, 10, 1)[0].Candidates
		known := slices.DeleteFunc(candidates, func(c choice.Candidate) bool { return c.Item >= world.Labels[8] })
		// Beside an item that repels none, the odds of a pair show its 1 − s².
		odds := func(diversity float64) float64 {
			reranker, r := enumerate.Must(FromModel(m, diversity)), Request{Candidates: known[:3], Size: 2}
			return enumerate.Must(reranker.LogProbability(r, []int{0, 1})) - enumerate.Must(reranker.LogProbability(r, []int{0, 2}))
		}
		// The odds are c (1 − F²a)/(1 − F²b). Two values of F give a and b, which must explain a third.
		ratio := func(f float64) float64 { return math.Exp(odds(f) - odds(0)) }
		if half, whole := ratio(0.5), ratio(1); m.Fitted().Interacting > 0 {
			b := (4*(half-1) - (whole - 1)) / (half - whole)
			a := 1 - whole*(1-b)
			if got, want := ratio(0.75), (1-0.5625*a)/(1-0.5625*b); !(math.Abs(got-want) < 1e-6) {
				t.Errorf("at a diversity of 0.75 the odds change by %v, want %v", got, want)
			}
		}
		if most := odds(1e9); math.IsNaN(most) || math.IsInf(most, 0) {
			t.Errorf("at a great diversity the odds are %v", most)
		}
	})
}

func TestTrainedRerankerAllocatesNothing(t *testing.T) {
	skipUnderRace(t)
	eachTrained(t, func(t *testing.T, world *testlog.World, m *model.Model) {
		reranker, picks := enumerate.Must(FromModel(m, 1)), make([]int, 0, 4)
		r := Request{Candidates: world.Requests(1, 10, 1)[0].Candidates, Size: 4}
		r.Candidates[0].Embedding = []float64{1, 2, 3}
		if n := testing.AllocsPerRun(20, func() { picks = enumerate.Must(reranker.Select(picks[:0], r)) }); n > 0 || len(picks) != 4 {
			t.Errorf("%v allocations for the slate %v", n, picks)
		}
	})
}

func TestFaultsNameTheCandidate(t *testing.T) {
	world := testlog.New(6, 3, 0.8, 2)
	m := enumerate.Must(learn.FitRequests(t.Context(), world.Log(300, 5, 2), learn.RequestSettings{Labels: world.Labels, Embeddings: world.Embeddings}))
	schema, _ := m.Schema()
	reranker := enumerate.Must(FromModel(m, 1))
	for row, want := range map[string]string{
		`"item": 1, "SCORE": "0.5", "price": true, "colour": "red", "other": {}`:       "",
		`"item": "new", "score": 1, "price": 2, "colour": "red", "embedding": [1,2,3]`: "",
		`"item": "new", "score": 1, "price": 2, "colour": "red"`:                       `item "new": it has no embedding`,
		`"item": 0, "score": 1, "price": 2, "colour": "red"`:                           `item "0": it is a candidate twice`,
		`"item": 1, "score": 1, "colour": "red"`:                                       `item "1": column "price": the value is missing`,
		`"item": 1, "score": "inf", "price": 2, "colour": "red"`:                       `column "score": the value is infinite`,
		`"item": 1, "score": [1], "price": 2, "colour": "red"`:                         `column "score": "[1]" is not a finite number`,
		`"item": 1, "score": 1, "price": 2, "colour": "pink"`:                          `column "colour": the category "pink" is unknown`,
		`"item": 1, "score": 1, "price": 2, "colour": "red", "embedding": [1]`:         "the embedding has 1 numbers, and the model's have 3",
		`"item": 1, "score": 1, "price": 2, "colour": "red", "embedding": [0,0,0]`:     "are all zero",
		`"score": 1, "price": 2, "colour": "red"`:                                      `candidate 2: column "item": the value is missing`,
	} {
		var rows []map[string]any
		err := json.Unmarshal([]byte(`[{"item": "0", "score": 1, "price": 2, "colour": "red"}, {`+row+`}]`), &rows)
		candidates, unread := schema.Candidates(rows)
		_, unranked := reranker.Select(nil, Request{Candidates: candidates, Size: 2})
		if err = errors.Join(err, unread, unranked); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", row, err, want)
		}
	}
}
