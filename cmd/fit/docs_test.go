//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/internal/enumerate"
)

const checkout = "../.."

// pages returns the text of each page of the manual, by its path.
func pages() map[string]string {
	texts := map[string]string{}
	for _, path := range append(enumerate.Must(filepath.Glob(checkout+"/docs/*.md")), checkout+"/README.md") {
		texts[path] = string(enumerate.Must(os.ReadFile(path)))
	}
	return texts
}

func blocks(page, language string) (code []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		code = append(code, match[1])
	}
	return code
}

// usersFolder makes a folder with the examples, and with the files that the docs suppose a user to have.
func usersFolder(t *testing.T) string {
	folder := t.TempDir()
	examples := enumerate.Must(filepath.Abs(checkout + "/examples"))
	table, _, err := data.Read(t.Context(), data.Options{}, examples+"/baskets/baskets.parquet")
	if err != nil {
		t.Fatal(err)
	}
	sales, features := "InvoiceNo,StockCode,Quantity\n", ""
	for i, label := range table.Catalogue().Names() {
		sales += fmt.Sprintf("%d,%s,1\n%d,bread,2\n", i, label, i)
		features += fmt.Sprintf("%s,1,%d,%d\n", label, i%5, i%3)
	}
	for name, text := range map[string]string{
		"sales.csv": sales, "embeddings.csv": features, "baskets.csv": "milk,bread\nmilk,tea,jam\ntea\n",
		"edges.csv": "graph,source,target\n1,a,b\n1,c,d\n2,a,c\n2,b,c\n2,d,e\n3,b,e\n",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	shell(t, folder, `ln -s "$0" examples; cp examples/baskets/baskets.parquet .; dppfit train baskets.parquet
		dppfit convert baskets.parquet --merge -o counts.parquet`, examples)
	return folder
}

func shell(t *testing.T, folder, script string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-ec", script}, args...)...)
	cmd.Dir = folder
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v: %s", script, err, out)
	}
	return string(out)
}

// A block of commands may be followed at once by some lines of their output, in which … stands for a gap.
var commandsAndOutput = regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?")

// wording is a text without what varies between machines: its numbers, and so its spacing.
func wording(text string) string {
	return strings.Join(strings.Fields(regexp.MustCompile(`[-<]?\d[\d,.]*(e[-+]\d+|ms\b|s\b)?`).ReplaceAllString(text, "0")), " ")
}

func TestCommandsInTheDocsGiveWhatIsShown(t *testing.T) {
	invocation := regexp.MustCompile(`(?m)^(?:\./dppfit|go run \./cmd/fit|dppfit) (.*)$`)
	for path, page := range pages() {
		if !invocation.MatchString(strings.Join(blocks(page, "sh"), "")) {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			folder := usersFolder(t)
			for _, block := range commandsAndOutput.FindAllStringSubmatch(page, -1) {
				var printed string
				for _, command := range invocation.FindAllStringSubmatch(block[1], -1) {
					printed += shell(t, folder, "dppfit "+command[1])
				}
				for _, shown := range strings.FieldsFunc(block[2], func(r rune) bool { return r == '\n' || r == '…' }) {
					if printed != "" && !strings.Contains(wording(printed), wording(shown)) {
						t.Errorf("%sis said to print %q, but prints\n%s", block[1], shown, printed)
					}
				}
			}
		})
	}
}

// Each piece of Go in the docs is cut from an example or a test, so it is compiled and run.
func TestCodeInTheDocsIsFromTheTree(t *testing.T) {
	flat := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var sources []string
	if err := filepath.WalkDir(checkout, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, "_test.go") || strings.HasSuffix(path, ".go") && strings.Contains(path, "examples") {
			sources = append(sources, flat(string(enumerate.Must(os.ReadFile(path)))))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	for path, page := range pages() {
		for _, code := range blocks(page, "go") {
			if !slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, flat(code)) }) {
				t.Errorf("%s shows code that no test runs:\n%s", path, code)
			}
		}
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	for path, page := range pages() {
		for _, link := range regexp.MustCompile(`\]\(([^)#:]+)[#)]`).FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestEachCommandsHelpHasAnExample(t *testing.T) {
	for _, cmd := range (&app{args: []string{"dppfit"}}).root().Commands() {
		if !strings.Contains(cmd.Example, "dppfit "+cmd.Name()) {
			t.Errorf("%s has no example", cmd.Name())
		}
	}
}
