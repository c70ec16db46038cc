package query_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/query"
)

func TestLabelsSurviveJSON(t *testing.T) {
	rng, parts := rand.New(rand.NewPCG(1, 2)), []string{"", "", ",", ",", `"`, `\`, " ", "[", "]", "é", "a"}
	for trial := range 5000 {
		want := make([]string, rng.IntN(4))
		for at := range want {
			want[at] = parts[rng.IntN(len(parts))] + parts[rng.IntN(len(parts))]
		}
		text := enumerate.Must(json.Marshal(want))
		if trial%2 == 0 {
			text = enumerate.Must(json.MarshalIndent(want, "", ""))
		}
		var got query.Labels
		err := json.Unmarshal(text, &got)
		if err != nil || got == nil || !slices.Equal(got, want) {
			t.Fatalf("%s became %q, with the error %v", text, got, err)
		}
	}
	for text, want := range map[string][]string{`["a", "b"]`: {"a", "b"}, `["a",7,"b"]`: {"a", "7", "b"}, `["a", ","]`: {"a", ","}, `["a",1,","]`: {"a", "1", ","}, `["a", ",","b"]`: {"a", ",", "b"}, `["a" ,",","b"]`: {"a", ",", "b"}} {
		var got query.Labels
		err := json.Unmarshal([]byte(text), &got)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s became %q, with the error %v", text, got, err)
		}
	}
}
