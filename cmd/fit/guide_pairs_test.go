//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/internal/enumerate"
)

// The guide reads its output line by line, so each line must be real. Estimates vary a
// little between machines, so only the words and each line's first whole number are compared.
func TestTheGuideToPairsShowsRealOutput(t *testing.T) {
	folder := t.TempDir()
	if err := os.Symlink(enumerate.Must(filepath.Abs(checkout+"/examples")), filepath.Join(folder, "examples")); err != nil {
		t.Fatal(err)
	}
	numbers, whole := regexp.MustCompile(`[\d.,]*\d`), regexp.MustCompile(` [\d,]+ `)
	outline := func(line string) string {
		return strings.Join(strings.Fields(numbers.ReplaceAllString(line, "#")+whole.FindString(line)), " ")
	}
	guide := string(enumerate.Must(os.ReadFile(checkout + "/docs/guide-pairs.md")))
	steps := regexp.MustCompile("```sh\ndppfit ([^`]*)```\n\n```text\n([^`]*)```").FindAllStringSubmatch(guide, -1)
	if len(steps) < 3 {
		t.Fatalf("the guide shows the output of %d commands", len(steps))
	}
	for _, step := range steps {
		cmd := exec.CommandContext(t.Context(), "dppfit", strings.Fields(step[1])...)
		cmd.Dir = folder
		out, printed := string(enumerate.Must(cmd.Output())), map[string]bool{}
		for line := range strings.Lines(out) {
			printed[outline(line)] = true
		}
		for line := range strings.Lines(step[2]) {
			if !printed[outline(line)] {
				t.Errorf("the guide shows\n%sbut the output is\n%s", line, out)
			}
		}
	}
}
