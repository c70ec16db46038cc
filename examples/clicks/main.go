// Command clicks generates the bundled log: a synthetic shop whose ranker offers
// twelve products to each visitor, who clicks on a few and avoids near copies.
// It writes clicks.csv, test.csv, today.csv and embeddings.csv to the current folder.
package main

//go:generate go run .

import (
	"bytes"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"github.com/dppfit/dppfit/rerank"
)

// The truth, which a fit should find.
const (
	weight     = 0.8
	perScore   = 1.0
	perPrice   = -0.02
	candidates = 12
)

var badges = []struct {
	name   string
	effect float64
}{{"none", 0}, {"none", 0}, {"none", 0}, {"sale", 0.5}, {"top", 0.2}}

var kinds = []string{"boots", "tent", "jacket", "torch", "stove", "map"}

// Each kind has so many models in the log. One more is new, and is offered only today.
const models = 10

type product struct {
	name      string
	kind      int
	embedding []float64
}

// products returns the catalogue, with the new ones last. An embedding points mostly along its kind's axis.
func products() (all []product) {
	rng := rand.New(rand.NewPCG(1, 0))
	for model := 1; model <= models+1; model++ {
		for kind, name := range kinds {
			embedding := make([]float64, len(kinds))
			for a := range embedding {
				embedding[a] = math.Round(10*rng.NormFloat64()) / 100
			}
			embedding[kind] = 1
			all = append(all, product{fmt.Sprintf("%s-%d", name, model), kind, embedding})
		}
	}
	return all
}

// visit writes the rows of one request, with its clicks unless that many are 0.
func visit(out *bytes.Buffer, id string, shelf []product, clicks int, rng *rand.Rand) error {
	request, rows := rerank.Request{Size: clicks}, make([]string, candidates)
	favoured := rng.IntN(len(kinds)) // the ranker scores one kind highly, as rankers do
	for at, i := range rng.Perm(len(shelf))[:candidates] {
		p, badge := shelf[i], badges[rng.IntN(len(badges))]
		score, price := math.Round(50*rng.NormFloat64())/100, 20+rng.IntN(60)
		if p.kind == favoured {
			score++
		}
		rows[at] = fmt.Sprintf("%s,%s,%.2f,%d,%s", id, p.name, score, price, badge.name)
		request.Qualities = append(request.Qualities, math.Exp((perScore*score+perPrice*float64(price)+badge.effect)/2))
		request.Embeddings = append(request.Embeddings, p.embedding)
	}
	if clicks > 0 {
		visitor, err := rerank.New(weight)
		if err != nil {
			return err
		}
		picks, _, err := visitor.Sample(nil, request, rng)
		if err != nil {
			return err
		}
		flags := make([]int, candidates)
		for _, at := range picks {
			flags[at] = 1
		}
		for at, flag := range flags {
			rows[at] += fmt.Sprint(",", flag)
		}
	}
	for _, row := range rows {
		fmt.Fprintln(out, row)
	}
	return nil
}

// files returns the text of each bundled file.
func files() (map[string]*bytes.Buffer, error) {
	const header = "request,item,score,price,badge"
	all, rng := products(), rand.New(rand.NewPCG(2, 0))
	texts := map[string]*bytes.Buffer{
		"clicks.csv": bytes.NewBufferString(header + ",clicked\n"), "test.csv": bytes.NewBufferString(header + ",clicked\n"),
		"today.csv": bytes.NewBufferString(header + "\n"), "embeddings.csv": bytes.NewBufferString("item,e1,e2,e3,e4,e5,e6\n"),
	}
	for _, p := range all {
		fmt.Fprint(texts["embeddings.csv"], p.name)
		for _, x := range p.embedding {
			fmt.Fprintf(texts["embeddings.csv"], ",%.2f", x)
		}
		fmt.Fprintln(texts["embeddings.csv"])
	}
	const training, testing = 1000, 250
	for r := range training + testing {
		out := texts["clicks.csv"]
		if r >= training {
			out = texts["test.csv"]
		}
		if err := visit(out, fmt.Sprint(r+1), all[:models*len(kinds)], 1+rng.IntN(4), rng); err != nil {
			return nil, err
		}
	}
	for _, id := range []string{"morning", "evening"} {
		if err := visit(texts["today.csv"], id, all[len(all)-3*len(kinds):], 0, rng); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

func main() {
	texts, err := files()
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range texts {
		if err := os.WriteFile(name, text.Bytes(), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}
