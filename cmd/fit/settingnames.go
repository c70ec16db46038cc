package main

import (
	"strconv"
	"strings"

	"github.com/dppfit/dppfit/internal/lazy"
)

// flagOf maps the Go name of each setting that the library's messages mention to its flag.
var flagOf = map[string]string{
	"Control.MaxIterations": "--max-iterations",
	"Control.Tolerance":     "--tolerance",
	"Full.Interacting":      "--interacting",
	"Settings.Components":   "--components",
	"Settings.Law":          "--model",
	"Settings.Predict":      "--predict",
	"Settings.Prior":        "--prior",
	"Settings.Start":        "--start",

	"LogOptions.CategoryColumns": "--category-columns",
	"LogOptions.ChosenColumn":    "--chosen-column",
	"LogOptions.EmbeddingColumn": "--embedding-column",
	"LogOptions.QualityColumns":  "--quality-columns",
	"NameOptions.Column":         "--name-column",

	"Options.Column":       "--column",
	"Options.Comment":      "--comment",
	"Options.EdgeColumns":  "--edge-columns",
	"Options.Encoding":     "--encoding",
	"Options.Header":       "--header",
	"Options.IDColumn":     "--id-column",
	"Options.Items":        "--items",
	"Options.KeepEmpty":    "--keep-empty",
	"Options.Layout":       "--layout",
	"Options.Separator":    "--separator",
	"Options.Skip":         "--skip",
	"Options.WeightColumn": "--weight-column",
}

const quotedText = `"(?:[^"\\]|\\.)*"`

// settingOrQuote matches a Go name, with the quoted value that may follow it. It also
// matches other quoted text, so that a user's label is never taken for a setting.
var settingOrQuote = lazy.Regexp(`\b([A-Z]\w*(?:\.[A-Z]\w*)+)(?: (` + quotedText + `))?|` + quotedText)

// withFlags rewrites a message of the library for the command line:
// Options.Column "unit price" becomes --column 'unit price'.
func withFlags(message string) string {
	return settingOrQuote().ReplaceAllStringFunc(message, func(match string) string {
		parts := settingOrQuote().FindStringSubmatch(match)
		name, quoted := parts[1], parts[2]
		flag, known := flagOf[name]
		if !known {
			return match
		}
		value, err := strconv.Unquote(quoted)
		if err != nil || shown(value) != value {
			return flag + match[len(name):]
		}
		return flag + " " + shellWord(value)
	})
}

var plainWord = lazy.Regexp(`^[\pL\pN_.,:/@%+=-]+$`)

// shellWord returns a value as it must be typed in a shell.
func shellWord(value string) string {
	if plainWord().MatchString(value) {
		return value
	}
	return "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
}
