package report

import (
	"fmt"
	"html/template"
	"math"
	"strings"
	"unicode"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/naming"
	"github.com/dppfit/dppfit/internal/prose"
	"github.com/dppfit/dppfit/model"
)

// The most characters of a label, in a figure and elsewhere.
const (
	figureLabel = 24
	figureName  = 34 // with its name
	textLabel   = 80
)

// words returns the template's functions.
func words(names naming.Names) template.FuncMap {
	return template.FuncMap{
		"count":    count,
		"counted":  counted,
		"skipped":  func(skipped, kept float64) string { return prose.Share(skipped, skipped+kept, "subset") },
		"label":    func(label string) string { return shortened(label, textLabel) },
		"name":     func(label string) string { return shortened(names.Of(label), textLabel) },
		"lift":     prose.Ratio,
		"number":   func(x float64) string { return strings.Replace(prose.Number(x), "-", "−", 1) },
		"likelier": prose.Likelier,
		"runs":     runs,
		"percent":  func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
		"nats":     nats,
		"ratio":    ratio,
		"square":   func(x float64) float64 { return x * x },
		"next":     func(i int) int { return i + 1 },
		"colour":   func(c int) string { r := seriesColour(c); return fmt.Sprintf("#%02x%02x%02x", r.R, r.G, r.B) },
	}
}

// count marks the thousands of an int, or of a sum of weights, which it rounds as a person would.
func count(n any) string {
	switch x, weight := n.(float64); {
	case !weight:
		return prose.Count(n.(int))
	case x != 0 && x < 0.1 || x >= 1e15:
		return fmt.Sprintf("%.2g", x)
	case x < 10 && x != math.Round(x):
		return fmt.Sprintf("%.1f", x)
	default:
		return prose.Count(math.RoundToEven(x))
	}
}

func counted(n any, noun string) string {
	if count(n) != "1" {
		noun += "s"
	}
	return count(n) + " " + noun
}

func nats(x float64) string {
	return strings.NewReplacer("-0.0000", "0.0000", "-", "−", "Inf", "∞").Replace(fmt.Sprintf("%.4f", x))
}

func ratio(x, y float64) string {
	if x >= 1000*y {
		return "> 1,000×"
	}
	return fmt.Sprintf("%.1f×", x/y)
}

// runs words increasing numbers, as in "1 to 4, 7".
func runs(numbers []int) string {
	var parts []string
	for len(numbers) > 0 {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[0]+n {
			n++
		}
		part := fmt.Sprint(numbers[0])
		if n > 1 {
			part += fmt.Sprint(" to ", numbers[n-1])
		}
		parts, numbers = append(parts, part), numbers[n:]
	}
	return strings.Join(parts, ", ")
}

// inFigure returns an item as an axis shows it.
func inFigure(m *model.Model, item int32) string {
	label, names := m.Catalogue.Label(int(item)), naming.Names(m.Names)
	if names.Of(label) == "" {
		return shortened(label, figureLabel)
	}
	return shortened(names.Show(label), figureName)
}

// shortened returns a label on one line of at most that many characters. It cuts
// the middle, since labels that share a start often differ at the end.
func shortened(label string, most int) string {
	runes := []rune(label)
	if len(runes) > most {
		runes = append(append(runes[:most-8], '…'), runes[len(runes)-7:]...)
	}
	for i, r := range runes {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			runes[i] = unicode.ReplacementChar
		}
	}
	return string(runes)
}

// Family describes the model's kernels, to start a sentence.
func (p *page) Family() string {
	text := p.Model.Describe().Words
	return strings.ToUpper(text[:1]) + text[1:]
}

// Trained returns the number of subsets that the model was fitted to.
func (p *page) Trained() float64 { return floats.Sum(p.Model.Sizes) }

// Observation returns the noun for one observation of the model's data.
func (p *page) Observation() string {
	if _, ofLog := p.Model.Schema(); ofLog {
		return "request"
	}
	return "subset"
}
