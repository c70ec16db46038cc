package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

const hostile = "\u009b\u202e\u2066\u2028\x1b\r\x7f"

func TestEscapedJSONKeepsItsValueHoweverItIsSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.StringOf(rapid.RuneFrom([]rune(hostile+"a\\\"é茶👩\u200d"))).Draw(t, "label")
		text, _ := json.Marshal(want)
		var out bytes.Buffer
		e := &escaper{out: &out}
		for len(text) > 0 {
			n, err := e.Write(text[:rapid.IntRange(1, len(text)).Draw(t, "cut")])
			if err != nil {
				t.Fatal(err)
			}
			text = text[n:]
		}
		var got string
		err := json.Unmarshal(out.Bytes(), &got)
		if err != nil || got != want || strings.ContainsAny(out.String(), hostile) {
			t.Fatalf("wrote %q for %q: %v", &out, want, err)
		}
	})
}

func TestEscapingSparesOrdinaryText(t *testing.T) {
	for text, want := range map[string]string{
		"café\t茶 👩\u200d🍳 שלום\n": "café\t茶 👩\u200d🍳 שלום\n",
		"a\x9b2J\u202eb":          `a\ufffd2J\u202eb`,
	} {
		if got := string(appendEscaped(nil, []byte(text))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoCommandPrintsAControlCharacter(t *testing.T) {
	t.Chdir(t.TempDir())
	const label, file = "x\u009b2J\u202ey", "d\u009b\u202e.csv"
	writeText(t, file, "id,item\n"+"1,a\n1,"+label+"\n2,a\n2,b\n3,b\n3,"+label+"\n")
	for _, line := range []string{
		"train " + file + " -o m\u202e.dpp --overwrite", "inspect " + file, "inspect m\u202e.dpp", "convert " + file,
		"sample m\u202e.dpp -n 20", "marginals m\u202e.dpp", "complete m\u202e.dpp --given a", "complete m\u202e.dpp " + file,
		"fisher m\u202e.dpp --data " + file, "export m\u202e.dpp -o L\u009b.npy --overwrite", "complete m\u202e.dpp --given z" + label,
		"inspect absent" + label, "train --" + label, label,
	} {
		for _, mode := range []string{"--json", "--json=false"} {
			_, stdout, stderr := runInProcess(t, append(strings.Split(line, " "), mode)...)
			text := stdout + stderr
			if strings.ContainsAny(text, hostile) || !utf8.ValidString(text) || !strings.Contains(text, `\u202e`) {
				t.Errorf("%q %s printed %q", line, mode, text)
			}
		}
	}
}
