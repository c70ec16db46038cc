package main

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// resumeCommand returns the command line that goes on from the checkpoint, with
// a new limit of iterations unless that is 0.
func resumeCommand(args []string, limit int) string {
	end := slices.Index(args, "--") // what follows it is no flag
	if end < 0 {
		end = len(args)
	}
	var words []string
	for i := 0; i < end; i++ {
		switch name, _, joined := strings.Cut(args[i], "="); {
		case name == "--max-iterations" && limit > 0 && !joined:
			i++
		case name == "--max-iterations" && limit > 0, name == "--resume":
		default:
			words = append(words, args[i])
		}
	}
	if limit > 0 {
		words = append(words, "--max-iterations", strconv.Itoa(limit))
	}
	words = append(append(words, "--resume"), args[end:]...)
	for i, word := range words {
		words[i] = quoted(word)
	}
	return strings.Join(words, " ")
}

// quoted returns a word as it must be typed into a shell.
func quoted(word string) string {
	plain := "-_./=:,+@"
	if runtime.GOOS == "windows" {
		plain = `-_./=:+\`
	}
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(plain, r)
	}
	switch {
	case word != "" && !strings.ContainsFunc(word, special):
		return word
	case runtime.GOOS == "windows":
		return `"` + strings.ReplaceAll(word, `"`, `""`) + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
