package report

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

func draws(t *testing.T, m *model.Model, count int) *subset.Table {
	b := subset.NewBuilder(m.Catalogue)
	for items, err := range enumerate.Must(m.Distribution(t.Context())).Draws(t.Context(), 1, count) {
		b.Add(enumerate.Must(items, err), 1)
	}
	return b.Table()
}

// written returns a page, once it has passed the checks that hold for every page.
func written(t *testing.T, m *model.Model, o Options) string {
	t.Helper()
	var out bytes.Buffer
	if err := Write(t.Context(), &out, m, o); err != nil {
		t.Fatal(err)
	}
	html := out.String()
	if len(html) > 500_000 {
		t.Errorf("the page has %d bytes", len(html))
	}
	if bad := regexp.MustCompile(`NaN|[+-]Inf|%!|ZgotmplZ|<script|<img|<link|src=|url\(|href="[^#]`).FindString(html); bad != "" {
		t.Errorf("the page holds %q", bad)
	}
	return html
}

// figureTexts parses each figure as XML, and returns all their texts.
func figureTexts(t *testing.T, html string) (texts []string) {
	t.Helper()
	for _, svg := range regexp.MustCompile(`(?s)<svg .*?</svg>`).FindAllString(html, -1) {
		for d := xml.NewDecoder(strings.NewReader(svg)); ; {
			token, err := d.Token()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatal(err)
			}
			if text, ok := token.(xml.CharData); ok {
				texts = append(texts, strings.TrimSpace(string(text)))
			}
		}
	}
	return texts
}

func holds(t *testing.T, html string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(html, phrase) {
			t.Errorf("the page lacks %q", phrase)
		}
	}
}

func TestEveryFamilyAndLaw(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	features := func(n int) kernel.Kernel {
		vectors := mat.NewDense(n, 3, nil)
		vectors.Apply(func(int, int, float64) float64 { return r.NormFloat64() }, vectors)
		return enumerate.Must(kernel.NewFeatures(vectors, slices.Repeat([]float64{2 / math.Sqrt(float64(n))}, n), 0.6))
	}
	long := make([]float64, 16_000)
	for i := range long {
		long[i] = 0.5 / float64(i+1)
	}
	for name, k := range map[string]kernel.Kernel{
		"one item": kernel.NewDiagonal([]float64{2}), "two items": kernel.Random(2, 1), "full": kernel.Random(6, 1),
		"diagonal": kernel.NewDiagonal(long), "features": features(7), "many features": features(mostDecomposed + 5),
		"singular": enumerate.Must(kernel.FromMatrix(mat.NewDense(3, 3, []float64{1, 1, 0, 1, 1, 0, 0, 0, 0}))),
		"one edge": enumerate.Must(kernel.NewNetwork(2, 1, 0)), "network": enumerate.Must(kernel.NewNetwork(5, 0.8, 0.5)),
	} {
		for _, law := range []likelihood.Law{likelihood.KDPP, likelihood.DPP, likelihood.NonEmpty} {
			t.Run(fmt.Sprint(name, " ", law), func(t *testing.T) {
				t.Parallel()
				c := subset.Numbered(k.Len())
				if network, ok := k.(*kernel.Network); ok {
					c = enumerate.Must(subset.NewNetwork(subset.Numbered(network.Nodes()).Names()))
				}
				var sizes []int
				if law == likelihood.KDPP {
					sizes = []int{1, min(3, k.Rank())}
				}
				m := enumerate.Must(model.New(c, law, k, sizes...))
				holds(t, written(t, m, Options{}), "<h3>Sizes", "<h3>Spectrum", "What can be identified")
				html := written(t, m, Options{Subsets: draws(t, m, 200)})
				holds(t, html, "Item frequencies", "200 given subsets")
				if !slices.Contains(figureTexts(t, html), "Observed") || strings.Contains(html, "The pairs that attract") {
					t.Error("the model's own draws are not plotted, or they attract")
				}
			})
		}
	}
}

func TestTwoMillionEdges(t *testing.T) {
	c := enumerate.Must(subset.NewNetwork(subset.Numbered(2000).Names()))
	m := enumerate.Must(model.New(c, likelihood.DPP, enumerate.Must(kernel.NewNetwork(2000, 0.016, 0.3))))
	graphs := enumerate.Must(subset.FromIndices([][]int{{0, 1, 5000}, {7, 1_500_000}}, nil, c))
	holds(t, written(t, m, Options{Subsets: graphs}), "1,999,000", "too large for exact inclusion", "Map of the correlations", "the similarity ρ")
}

func TestAWithheldIntervalHasItsReason(t *testing.T) {
	m := enumerate.Must(model.New(subset.Numbered(50), likelihood.KDPP, kernel.Random(50, 1), 3))
	holds(t, written(t, m, Options{Subsets: draws(t, m, 50)}), "withheld: the two items are too rare", "The largest effects", "The 36 likeliest")
}

func TestLabelsStayText(t *testing.T) {
	labels := []string{"<script>x</script>", "</text><img>", "]]>&amp;\"'", "{{.}} $x^$", "<!--", "日本語", "a\nb\x00\xff\u202e", strings.Repeat("<b>", 999)}
	c := subset.NewCatalogue(slices.Sorted(slices.Values(labels)))
	one := enumerate.Must(model.New(c, likelihood.KDPP, kernel.Random(len(labels), 1), 2, 3))
	mixture := *one
	mixture.Components = []model.Component{{Kernel: one.Kernel(), Weight: 0.6}, {Kernel: kernel.Random(len(labels), 2), Weight: 0.4}}
	for _, m := range []*model.Model{one, &mixture} {
		html := written(t, m, Options{Title: "</title><script>", Subsets: draws(t, m, 500)})
		texts := figureTexts(t, html)
		for _, label := range append(labels[:6:6], "a\ufffdb\ufffd\ufffd\ufffd") {
			if !slices.Contains(texts, label) {
				t.Errorf("no figure shows %q", label)
			}
		}
		holds(t, html, "<h1>&lt;/title&gt;&lt;script&gt;</h1>")
		if strings.Contains(html, "<b>") || strings.Contains(html, "<!--") {
			t.Error("a label became markup")
		}
	}
}

func TestTheFindingsOfAFit(t *testing.T) {
	c := subset.NewCatalogue(append(subset.Numbered(26).Names(), "butter", "butterine", "gin", "tonic"))
	l := mat.NewDense(c.Len(), c.Len(), nil)
	for i := range c.Len() {
		l.Set(i, i, 1)
	}
	for _, entry := range [][3]int{{26, 26, 5}, {27, 27, 5}, {26, 27, 5}, {27, 26, 5}} {
		l.Set(entry[0], entry[1], float64(entry[2]))
	}
	source := draws(t, enumerate.Must(model.New(c, likelihood.KDPP, enumerate.Must(kernel.FromMatrix(l)), 2, 3, 4)), 2900)
	b := subset.NewBuilder(c)
	for r, w := range source.Weights() {
		b.Add(source.At(r), w)
	}
	b.Add([]int32{28, 29}, 100)
	table := b.Table()
	m := enumerate.Must(learn.Fit(t.Context(), table, learn.Settings{}))
	m.Names = map[string]string{"butter": "Salted <butter>"}

	html := written(t, m, Options{Subsets: table})
	holds(t, html, "<h3>The final fit", "<h3>The search", `class="yes"`, "--predict", "Learnt from 3,000 subsets", "<dt>Gain on held-back",
		`substitutes are <bdi>Salted &lt;butter&gt;</bdi> <bdi class="code">butter</bdi> <span class="and">and</span> <bdi>butterine</bdi>`,
		`complements are <bdi>gin</bdi> <span class="and">and</span> <bdi>tonic</bdi>`)
	if !slices.Contains(figureTexts(t, html), "Salted <butter> (butter)") {
		t.Error("no figure has the name")
	}
	if !regexp.MustCompile(`(?s)<h2>Substitutes.*<h2>Complements.*<h2>Pairs that the model keeps apart.*<h2>What can be identified`).MatchString(html) {
		t.Error("the findings do not come first")
	}
	if html != written(t, m, Options{Subsets: table}) {
		t.Error("a second page differs")
	}
	holds(t, written(t, m, Options{Subsets: source}), "not the subsets that the model was fitted to")
	holds(t, written(t, m, Options{}), "give the subsets of the fit")

	m.Training.Converged, m.Training.LogLikelihood = false, 0 // as in a checkpoint
	html = written(t, m, Options{Subsets: table})
	holds(t, html, "has not converged", "short of its optimum", "3,000 given subsets")
	if strings.Contains(html, "<dt>Gain") {
		t.Error("a checkpoint has a gain")
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Write(ctx, io.Discard, m, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}

func TestAMixtureSaysEachThingOnce(t *testing.T) {
	m := enumerate.Must(model.New(subset.Numbered(8), likelihood.KDPP, kernel.Random(8, 1), 2, 3))
	m.Components = nil
	for c := range 32 {
		qualities := slices.Repeat([]float64{1}, 8)
		qualities[c%8] += float64(c + 1)
		m.Components = append(m.Components, model.Component{Kernel: kernel.NewDiagonal(qualities), Weight: float64(c+1) / 528})
	}
	html := written(t, m, Options{})
	holds(t, html, "Segment 32", "The largest segment has 6.1%", "<summary>The next 26", "<dt>Each segment")
	said := map[string]bool{}
	for _, sentence := range regexp.MustCompile(`[A-Z][a-z]+ [^<>{};]{12,}?\.[ <]`).FindAllString(html, -1) {
		if said[sentence] {
			t.Fatalf("the page repeats %q", sentence)
		}
		said[sentence] = true
	}
	if got := runs([]int{1, 2, 3, 5, 7, 8}); got != "1 to 3, 5, 7 to 8" {
		t.Error(got)
	}
}

func TestSubsetsThatTheModelCannotScore(t *testing.T) {
	m := enumerate.Must(model.New(subset.NewCatalogue([]string{"a", "b"}), likelihood.DPP, enumerate.Must(kernel.FromMatrix(mat.NewDense(2, 2, []float64{1, 1, 1, 1})))))
	odd := enumerate.Must(subset.FromLabels([][]string{{"a"}, {"a", "b"}, {"z"}}, []float64{1, 2, 3}, nil))
	holds(t, written(t, m, Options{Subsets: odd}), "does not know: 3 of ", "model:</span> 2 subsets", "−∞")
	if Write(t.Context(), io.Discard, m, Options{Subsets: enumerate.Must(subset.FromLabels([][]string{{"z"}}, nil, nil))}) == nil {
		t.Error("subsets of unknown items alone gave a page")
	}
}

func TestClustersAreNeighbours(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	group := r.Perm(20)
	items := make([]int32, len(group))
	for i := range group {
		group[i], items[i] = group[i]%4, int32(i)
	}
	order := clustered(entries(items, func(i, j int) float64 {
		if group[i] == group[j] {
			return 0.5 + 0.3*r.Float64()
		}
		return 0.3 * r.Float64()
	}))
	runs := slices.CompactFunc(slices.Clone(order), func(i, j int) bool { return group[i] == group[j] })
	if slices.Sort(order); len(runs) != 4 || len(slices.Compact(order)) != 20 {
		t.Errorf("%d runs in %v", len(runs), order)
	}
}

func TestNetworkEigenvaluesMatchTheMatrix(t *testing.T) {
	for nodes := 2; nodes <= 6; nodes++ {
		k := enumerate.Must(kernel.NewNetwork(nodes, 0.7, 0.3))
		theta := slices.Sorted(slices.Values(enumerate.Must(kernel.FromMatrix(entries(bestItems(k, nil, k.Len()), k.At))).Theta()))
		points := repeatedEigenvalues(k)
		for _, p := range points {
			if want := theta[len(theta)-int(p.X)] / math.Ln10; math.Abs(p.Y-want) > 1e-9 {
				t.Errorf("%d nodes, rank %g: %g, want %g", nodes, p.X, p.Y, want)
			}
		}
		if last := points[len(points)-1].X; int(last) != k.Len() {
			t.Errorf("%d nodes: the last rank is %g", nodes, last)
		}
	}
}

func TestAVastCatalogueIsLeftToPairs(t *testing.T) {
	items := subset.Numbered(mostSearched + 1)
	m := enumerate.Must(model.New(items, likelihood.KDPP, kernel.NewDiagonal(slices.Repeat([]float64{1}, items.Len())), 2))
	table := enumerate.Must(subset.FromIndices([][]int{{0, 1}, {1, 2}}, nil, items))
	holds(t, written(t, m, Options{Subsets: table}), "too large for this page to search")
}
