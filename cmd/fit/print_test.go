package main

import (
	"bytes"
	"math"
	"strings"
	"testing"
)

func TestCountMarksThousands(t *testing.T) {
	for n, want := range map[float64]string{
		0: "0", 999: "999", 1000: "1,000", -123456: "-123,456", 1234567.5: "1,234,567.50", 0.004: "0.004", 1e20: "1e+20",
	} {
		if got := count(n); got != want {
			t.Errorf("count(%g) = %q, want %q", n, got, want)
		}
	}
}

func TestPrint(t *testing.T) {
	result := map[string]any{"<a>": []number{1.5, number(math.Inf(-1)), number(math.NaN())}}
	text := func(p *page) {
		p.field("A", "%s", shown("tab\there"))
		p.field("Long", "%s", strings.Repeat("word ", 15)+"next")
	}
	for asJSON, want := range map[bool]string{
		true:  `{"<a>":[1.5,null,null]}` + "\n",
		false: `A     "tab\there"` + "\nLong " + strings.Repeat(" word", 15) + "\n      next\n",
	} {
		var out bytes.Buffer
		if err := (&app{stdout: &out, json: asJSON}).print(result, text); err != nil || out.String() != want {
			t.Errorf("got %q and %v, want %q", &out, err, want)
		}
	}
}
