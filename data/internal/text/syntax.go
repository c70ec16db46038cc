package text

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/dppfit/dppfit/internal/lazy"
)

// A syntax is another program's format, whose marks would pass for items.
type syntax struct {
	// The format shows in nearly all lines or, if there is no such pattern, in any line that is telling.
	// A telling line is one that no list of labels such as times or negative numbers would have.
	usual, telling func() *regexp.Regexp
	refusal        string
}

const (
	number  = `[-+]?[\d.]+(?:[eE][-+]?\d+)?`
	onlyIDs = "keep only the items of each line"
)

var syntaxes = []syntax{
	{nil, lazy.Regexp(`^@(CONVERTED_FROM|ITEM=\d+=)`),
		`it is in SPMF's format, with @ITEM lines that name the items; pass Options.Comment "@" to read the items by their numbers`},
	{lazy.Regexp(`^\d+( \d+)*:` + number + `:` + number + `( ` + number + `)*(:\d+)?$`), lazy.Regexp(`^\d+ \d+.*:.* `),
		"it holds SPMF utilities, as items:total:utilities; " + onlyIDs + ", which stand before the first colon"},
	{lazy.Regexp(`^((<\d+> )?(\d+(\[\d+\])? +)+-1 *)+(-2)?( +S?[Uu]tility:\d+)?$`), lazy.Regexp(`-1 -2|\d \d+ -1$`),
		"it holds SPMF markers, where -1 ends a subset and -2 a sequence; remove them, and put each subset on its own line"},
	{lazy.Regexp(` #SUP: ?\d+`), lazy.Regexp(`.`),
		"it holds patterns that SPMF found, with their #SUP counts; read the subsets that they were found in"},
	{lazy.Regexp(`^[-+\d.,]* *(qid:\d+ +)?(\d+:` + number + ` *)+(#.*)?$`), lazy.Regexp(`^[-+\d.,]+ .*(:\d*\.|:\d\b|\d{3}:)|:\d*\.\d|^(\d+:1 +){2,}\d+:1$`),
		"it holds libsvm's index:value pairs; " + onlyIDs + ": the labels before the first space, or the indices without their values"},
}

var doubleColons = syntax{lazy.Regexp(`^[^,;\t]*::[^,;\t]*::[^,;\t]*$|^\d+::`), lazy.Regexp(`.`), `the fields are divided by "::"; pass Options.Separator "::"`}

// strayLines is how many lines of a format may be unlike the others, as a header or a line of sizes is.
const strayLines = 2

// checkSyntax refuses the formats of other programs, which look like delimited text.
func checkSyntax(in *lines, separator string) error {
	sample := in.sample()
	if separator == "" && doubleColons.shows(sample) {
		return errors.New(doubleColons.refusal)
	}
	for _, s := range syntaxes {
		if s.shows(sample) {
			return errors.New(s.refusal)
		}
	}
	return nil
}

func (s syntax) shows(sample []string) bool {
	strays, told := 0, false
	for _, line := range sample {
		switch {
		case s.usual == nil || s.usual().MatchString(line):
			told = told || s.telling().MatchString(line)
		case strays == strayLines:
			return false
		default:
			strays++
		}
	}
	return told && 2*strays < len(sample)
}

// sample returns the first lines that are neither blank nor comments.
func (l *lines) sample() (sample []string) {
	const enough = 50
	for len(sample) < enough {
		line, err := l.next()
		if err != nil {
			break
		}
		line = strings.TrimSpace(line)
		if line != "" && !IsComment(line) {
			sample = append(sample, line)
		}
	}
	return sample
}

// IsComment reports whether text starts as a comment does, and a hashtag does not.
func IsComment(s string) bool {
	return strings.HasPrefix(s, "# ") || strings.HasPrefix(s, "% ") || strings.HasPrefix(s, "// ")
}

// checkMatrixMarket refuses that format, unless all that stands above its entries is skipped.
func checkMatrixMarket(in *lines, skip int) error {
	banner, _ := in.next()
	banner = strings.ToLower(banner)
	if !strings.HasPrefix(banner, "%%matrixmarket") {
		return nil
	}
	for line, err := "%", error(nil); err == nil && (strings.HasPrefix(line, "%") || strings.TrimSpace(line) == ""); {
		line, err = in.next()
	}
	switch {
	case !strings.Contains(banner, "coordinate") || !strings.Contains(banner, "general"):
		return errors.New("it is a dense or symmetric Matrix Market file, which is not supported; save the matrix as CSV")
	case skip < in.number:
		return fmt.Errorf(`it is a Matrix Market file, and line %d holds its sizes. If its rows are subsets and no entry is zero, `+
			`pass Options.Skip %[1]d Options.IDColumn "1" Options.Column "2"`, in.number)
	}
	return nil
}

var jsonObject = lazy.Regexp(`^\{\s*"[^"]*"\s*:`)

// checkLateJSON refuses JSON Lines under a line that is something else.
func checkLateJSON(in *lines) error {
	for range aheadLines {
		line, _ := in.next()
		if jsonObject().MatchString(line) {
			return fmt.Errorf("line %d is not JSON, and the lines below it are; pass Options.Skip %[1]d", in.number-1)
		}
	}
	return nil
}

var (
	vectorLine  = lazy.Regexp(`^\S+( +` + number + `)+$`)
	vectorSizes = lazy.Regexp(`^\d+ (\d+)$`)
)

// areVectors reports whether each line is a word and its numbers, as GloVe and word2vec
// write them, and whether a line with their count and their length comes first.
func areVectors(sample []string) (vectors, sized bool) {
	divided := 0
	for _, line := range sample {
		word, _, _ := strings.Cut(line, " ")
		if !vectorLine().MatchString(line) {
			return false, false
		} else if len(word) > 1 && strings.ContainsAny(word, separators) {
			divided++
		}
	}
	if len(sample) > 1 {
		sizes, length := vectorSizes().FindStringSubmatch(sample[0]), len(strings.Fields(sample[1]))-1
		sized = sizes != nil && length > 1 && sizes[1] == fmt.Sprint(length)
	}
	return 2*divided < len(sample), sized
}
