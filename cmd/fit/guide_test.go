//go:build unix

package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestGuideToRerankingShowsTheRealOutput(t *testing.T) {
	folder := usersFolder(t)
	steps := regexp.MustCompile("```sh\n(.*)\n```\n\n```text\n([^`]*)```").FindAllStringSubmatch(pages()[checkout+"/docs/guide-rerank.md"], -1)
	if len(steps) == 0 {
		t.Fatal("the guide shows no output")
	}
	for _, step := range steps {
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", step[1])
		cmd.Dir = folder
		out, err := cmd.Output()
		for line := range strings.Lines(step[2]) {
			if !strings.HasPrefix(line, "Converged") && !strings.Contains(string(out), line) { // that line holds a time
				t.Errorf("%s (%v) does not print %q:\n%s", step[1], err, line, out)
			}
		}
	}
}
