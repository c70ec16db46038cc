package report

import (
	"strings"
	"testing"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/testlog"
	"github.com/dppfit/dppfit/learn"
)

func TestPageOfChoices(t *testing.T) {
	schema := testlog.Schema
	schema.Numbers = []string{"<b>score", "price"}
	for w, want := range map[float64]string{0: "finds no repulsion", 0.9: "finds a weight w = 0."} {
		world := testlog.New(12, 2, w, 1)
		log := enumerate.Must(choice.NewLog(schema, world.Requests(300, 5, 2)))
		m := enumerate.Must(learn.FitRequests(t.Context(), log, learn.RequestSettings{Labels: world.Labels, Embeddings: world.Embeddings}))
		var page strings.Builder
		if err := Write(t.Context(), &page, m, Options{}); err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{want, "300 requests", "&lt;b&gt;score", "colour=red", "5 of 5", "training requests"} {
			if !strings.Contains(page.String(), text) {
				t.Errorf("at w = %v the page lacks %q", w, text)
			}
		}
	}
}
