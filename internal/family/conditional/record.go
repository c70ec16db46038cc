package conditional

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/spectral"
	"github.com/dppfit/dppfit/subset"
)

// storedDesign is all of a model that is not an array of numbers.
type storedDesign struct {
	Columns    choice.Schema `json:"columns"`
	Constant   bool          `json:"constant"`
	Levels     [][]string    `json:"levels"`
	Roles      []Role        `json:"roles"`
	Items      []string      `json:"items"`
	Embedded   []string      `json:"embedded"`
	Dimension  int           `json:"dimension"`
	Similarity Similarity    `json:"similarity"`
}

// Records implements family.Params.
func (p *Params) Records() []family.Record {
	d := storedDesign{p.Schema, p.Constant, nil, p.Roles, p.Items.Names(), p.Embedded.Names(), p.Dimension, p.Similarity}
	for _, levels := range p.Levels {
		d.Levels = append(d.Levels, levels.Names())
	}
	design, _ := json.Marshal(d) // it holds only text and whole numbers
	r := family.Record{
		Family: stored, Weight: 1, Texts: map[string]string{"design": string(design)},
		Arrays: map[string][]float64{
			"centres": p.Centres, "scales": p.Scales, "coefficients": p.Beta, "effects": p.Effects,
			"features": p.Vectors.Flat(), "weight": {p.Weight},
		},
	}
	if p.Matrix != nil {
		maps.Copy(r.Arrays, p.Matrix.Arrays())
	}
	if findings, err := json.Marshal(p.Findings); p.Findings != nil && err == nil {
		r.Texts["findings"] = string(findings)
	}
	return []family.Record{r}
}

// Decode implements family.Family.
func (Family) Decode(r family.Record) (family.Params, error) {
	var s storedDesign
	if err := json.Unmarshal([]byte(r.Texts["design"]), &s); err != nil {
		return nil, fmt.Errorf("the model's design: %w", err)
	}
	d := &Design{
		Schema: s.Columns, Constant: s.Constant, Centres: r.Arrays["centres"], Scales: r.Arrays["scales"], Roles: s.Roles,
		Items: subset.NewCatalogue(s.Items), Embedded: subset.NewCatalogue(s.Embedded), Dimension: s.Dimension,
	}
	for _, levels := range s.Levels {
		d.Levels = append(d.Levels, subset.NewCatalogue(levels))
	}
	features, weight := r.Arrays["features"], r.Arrays["weight"]
	if d.Dimension < 0 || len(features) != d.Embedded.Len()*d.Dimension || len(weight) != 1 {
		return nil, errMismatch
	}
	d.Vectors = dense.FromSlice(d.Embedded.Len(), d.Dimension, features)
	p := &Params{Design: d, Beta: r.Arrays["coefficients"], Similarity: s.Similarity, Weight: weight[0]}
	if len(r.Arrays["effects"]) > 0 {
		p.Effects = r.Arrays["effects"]
	}
	if p.Similarity == Learned || p.Similarity == Full {
		k, err := spectral.FromArrays(r.Arrays)
		if err != nil {
			return nil, err
		}
		p.Matrix = k.(*spectral.Kernel)
	}
	if text, ok := r.Texts["findings"]; ok {
		if err := json.Unmarshal([]byte(text), &p.Findings); err != nil {
			return nil, fmt.Errorf("the model's findings: %w", err)
		}
	}
	return p, p.check()
}

var errMismatch = errors.New("the model's arrays do not match its design")

func (p *Params) check() error {
	numbers := len(p.Schema.Numbers)
	switch {
	case !slices.Contains([]Similarity{None, Cosine, Learned, Full}, p.Similarity):
		return fmt.Errorf("the similarity %q is unknown to this version", p.Similarity)
	case len(p.Centres) != numbers, len(p.Scales) != numbers, slices.Contains(p.Scales, 0), len(p.Levels) != len(p.Schema.Categories),
		len(p.Beta) != p.columns(), len(p.Roles) != p.columns(), p.Effects != nil && len(p.Effects) != p.Items.Len(),
		p.Weight < 0 || p.Weight > 1, p.Similarity.Embeds() && p.Dimension == 0,
		p.Similarity == Learned && (p.Matrix.Len() != p.Dimension || len(p.Matrix.Block()) != p.Dimension),
		p.Similarity == Full && p.Matrix.Len() != p.Items.Len():
		return errMismatch
	}
	return nil
}
