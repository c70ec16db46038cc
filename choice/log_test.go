package choice_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/enumerate"
)

var schema = choice.Schema{Numbers: []string{"x"}}

func candidate(item string, x float64, chosen bool) choice.Candidate {
	return choice.Candidate{Item: item, Numbers: []float64{x}, Chosen: chosen}
}

func requests() []choice.Request {
	return []choice.Request{
		{ID: "c", Candidates: []choice.Candidate{candidate("tea", 1, true), candidate("jam", 2, false)}},
		{ID: "b", Candidates: []choice.Candidate{candidate("tea", 1, false), candidate("jam", 3, false)}},
		{ID: "a", Candidates: []choice.Candidate{candidate("jam", 2, true), candidate("tea", 1, true)}},
	}
}

func TestEqualCandidatesMakeOneOffer(t *testing.T) {
	log := enumerate.Must(choice.NewLog(schema, requests()))
	if got := fmt.Sprint(log.Offers(), log.Sizes()); got != "[[2 0] [1]] [1 1 1]" {
		t.Errorf("the offers and sizes are %s", got)
	}
	if want := (choice.Counts{Requests: 3, Candidates: 6, Largest: 2, NoneChosen: 1, AllChosen: 1}); log.Counts() != want {
		t.Errorf("the counts are %+v", log.Counts())
	}
	var kept []choice.Request
	for _, r := range log.Part(func(r int32) bool { return r != 1 }).Requests() {
		kept = append(kept, r)
	}
	if all := requests(); !reflect.DeepEqual(kept, []choice.Request{all[0], all[2]}) {
		t.Errorf("the part has %v", kept)
	}
}

func TestFingerprintSeesEachValue(t *testing.T) {
	original := enumerate.Must(choice.NewLog(schema, requests())).Fingerprint()
	for _, changed := range []choice.Candidate{candidate("tea", 1, false), candidate("tea", 1.5, true), candidate("teas", 1, true)} {
		rs := requests()
		rs[0].Candidates[0] = changed
		if enumerate.Must(choice.NewLog(schema, rs)).Fingerprint() == original {
			t.Errorf("%v made no difference", changed)
		}
	}
}

func TestFaultsInSlices(t *testing.T) {
	for want, spoil := range map[string]func(r *choice.Request){
		`request "b", item "tea": column "x": the value is missing`:  func(r *choice.Request) { r.Candidates[0].Numbers[0] = math.NaN() },
		`request "b", item "tea": column "x": the value is infinite`: func(r *choice.Request) { r.Candidates[0].Numbers[0] = math.Inf(1) },
		`request "b", item "tea": it has 0 numbers`:                  func(r *choice.Request) { r.Candidates[0].Numbers = nil },
		`request "b", item "tea": it has an embedding`:               func(r *choice.Request) { r.Candidates[0].Embedding = []float64{1} },
		`request "b", item "jam": it is a candidate twice`:           func(r *choice.Request) { r.Candidates[0].Item = " jam" },
		`request "b" has no candidates`:                              func(r *choice.Request) { r.Candidates = nil },
		`two requests have the ID "c"`:                               func(r *choice.Request) { r.ID = "c" },
	} {
		rs := requests()
		spoil(&rs[1])
		if _, err := choice.NewLog(schema, rs); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
