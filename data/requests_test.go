package data_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/internal/enumerate"
)

func readLog(t *testing.T, text string) (*choice.Log, error) {
	opts := data.LogOptions{ChosenColumn: "clicked", QualityColumns: []string{"x", "kind"}, EmbeddingColumn: "v"}
	opts.Stdin = strings.NewReader(text)
	log, _, err := data.ReadLog(t.Context(), opts, "-")
	return log, err
}

const logHeader = "request,item,clicked,x,kind,v\n"

func TestLogsInAnyDressAreOneLog(t *testing.T) {
	want := enumerate.Must(choice.NewLog(choice.Schema{Numbers: []string{"x"}, Categories: []string{"kind"}, Embedding: "v"}, []choice.Request{
		{Candidates: []choice.Candidate{
			{Item: "a", Chosen: true, Numbers: []float64{0.5}, Categories: []string{"u"}, Embedding: []float64{1, 0}},
			{Item: "b", Numbers: []float64{1}, Categories: []string{"w"}, Embedding: []float64{0, 1}},
		}},
		{Candidates: []choice.Candidate{{Item: "a", Numbers: []float64{0}, Categories: []string{"u"}, Embedding: []float64{1, 1}}}},
	}))
	for _, text := range []string{
		logHeader + "1,a,1,0.5,u,\"[1, 0]\"\n1,b,0,1,w,\"[0, 1]\"\n2,a,0,0,u,\"[1, 1]\"\n",
		"Our clicks\n\nv;kind;x;Clicked;Item;Request_ID\n[0 2]; w ;TRUE;no;b;1\n[3 3];u;false;No;a; 2\n;;;;;\n[1 0];u;0,5;YES; a;1\n",
		`{"query": 2, "sku": "a", "clicked": false, "x": 0, "kind": "u", "v": [1, 1]}
		{"query": 1.0, "sku": "b", "clicked": 0, "x": 1, "kind": "w", "v": [0, 1]}
		{"query": 1, "sku": "a", "clicked": true, "x": 0.5, "kind": "u", "v": [1, 0]}`,
	} {
		if got, err := readLog(t, text); err != nil || got.Fingerprint() != want.Fingerprint() {
			t.Errorf("%s\ngave another log: %v", text, err)
		}
	}
}

func TestFaultsOfALogNameTheRequestAndTheColumn(t *testing.T) {
	for row, want := range map[string]string{
		"7,c,1,,u,[1 0]":      `line 4: request "7", item "c": column "x": a number is missing`,
		"7,c,1,NA,u,[1 0]":    `request "7", item "c": column "x": a number is missing`,
		"7,c,1,inf,u,[1 0]":   `request "7", item "c": column "x": "inf" is not a finite number`,
		"7,c,1,big,u,[1 0]":   `request "7", item "c": column "x": "big" is not a finite number`,
		"7,c,1,1,,[1 0]":      `request "7", item "c": column "kind": the value is missing`,
		"7,c,2,1,u,[1 0]":     `request "7", item "c": column "clicked": "2" is not 1 or 0`,
		"7,c,,1,u,[1 0]":      `request "7", item "c": column "clicked": "" is not 1 or 0`,
		"7,a,1,1,u,[1 0]":     `request "7", item "a": column "item": it is a candidate twice`,
		"7,c,1,1,u,[1 0 1]":   `request "7", item "c": column "v": the embedding has 3 numbers, and the first has 2`,
		"7,c,1,1,u,[]":        `request "7", item "c": column "v": the embedding is missing`,
		"7,c,1,1,u,[0 0]":     `request "7", item "c": column "v": the numbers are all zero`,
		"7,c,1,1,U.,[1 0]":    `column "kind" has both "U." and "u"`,
		"7,,1,1,u,[1 0]":      `request "7": column "item": the value is missing`,
		",c,1,1,u,[1 0]":      `line 4: column "request": the value is missing`,
		"7,c,1,1,u,[1 0],end": `line 4: it has 7 cells`,
	} {
		if _, err := readLog(t, logHeader+"7,a,1,0.5,u,[1 0]\n7,b,0,1,w,[0 1]\n"+row+"\n"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", row, err, want)
		}
	}
}

func TestNumbersWithAUnitAreNotTakenForCategories(t *testing.T) {
	for _, cells := range [][2]string{{"40 kg", "2.5 kg"}, {"$40", "$2.50"}, {"15%", "20%"}} {
		_, err := readLog(t, logHeader+"7,a,1,"+cells[0]+",u,[1 0]\n7,b,0,"+cells[1]+",w,[0 1]\n")
		if want := `column "x" holds numbers with a unit, such as "` + cells[0]; !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestALogIsNotTakenForBaskets(t *testing.T) {
	read := func(flag string, opts data.Options) string {
		opts.Stdin = strings.NewReader("order,item," + flag + "\n1,a,1\n1,b,0\n2,a,0\n2,c,1\n")
		_, summary, err := data.Read(t.Context(), opts, "-")
		return fmt.Sprint(err, summary.Notes)
	}
	named := data.Options{IDColumn: "order", Column: "item"}
	for _, c := range [][2]string{
		{read("is_clicked", data.Options{}), `"is_clicked" seems to say which candidates were chosen`},
		{read("Chosen", named), `"Chosen" seems to say which candidates were chosen`},
		{read("y", named), `<nil> [standard input: column "y" was not used; if it says which candidates were chosen`},
		{read("chosen", data.Options{IDColumn: "order", Column: "item", Layout: "long"}), "<nil> []"},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
