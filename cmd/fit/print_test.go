package main

import (
	"bytes"
	"math"
	"strings"
	"testing"
)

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
