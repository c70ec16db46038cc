package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/dppfit/dppfit/learn"
)

const (
	// barInterval is the time between redrawings, and before the first: a fit
	// that is over in a blink shows no bar.
	barInterval = 80 * time.Millisecond
	// Off a terminal, the time between lines doubles from the first to the last of these.
	firstLineInterval = time.Second
	lastLineInterval  = 30 * time.Second

	barSteps = 1000
	barWidth = 10
	barRoom  = barWidth + 12 // with its percentage, its ends and a margin
)

// A progress shows a fit under way: as a bar on a terminal, and as sparse lines elsewhere.
type progress struct {
	out      io.Writer
	bar      *progressbar.ProgressBar // nil off a terminal
	columns  int
	start    time.Time
	shown    time.Time
	interval time.Duration
}

// newProgress returns the callback for learn, which is nil under --quiet, and
// the function that clears the bar away.
func (a *app) newProgress() (report func(learn.Progress), done func()) {
	if a.quiet {
		return nil, func() {}
	}
	p := &progress{out: a.stderr, start: time.Now(), shown: time.Now(), interval: firstLineInterval}
	if file, ok := a.stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		p.columns, _, _ = term.GetSize(int(file.Fd()))
		p.interval = barInterval
		// The bar's own estimate of time is off, since the phases differ in length.
		p.bar = progressbar.NewOptions(barSteps,
			progressbar.OptionSetWriter(file),
			progressbar.OptionSetWidth(barWidth),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd(),
		)
	}
	return p.report, p.clear
}

func (p *progress) report(now learn.Progress) {
	if time.Since(p.shown) < p.interval {
		return
	}
	p.shown = time.Now()
	text := fmt.Sprintf("%s: penalised likelihood %.4f, %s", now.Phase, now.Objective, time.Since(p.start).Truncate(time.Second))
	if p.bar == nil {
		fmt.Fprintf(p.out, "%s, iteration %d\n", text, now.Iteration)
		p.interval = min(2*p.interval, lastLineInterval)
		return
	}
	if p.columns > barRoom { // a line that wraps cannot be drawn over
		text = fmt.Sprintf("%.*s", p.columns-barRoom, text)
	}
	// A bar that has once been full is finished for good, so it stays one step short.
	_ = p.bar.Set(min(max(int(now.Fraction*barSteps), 0), barSteps-1))
	p.bar.Describe(text)
}

// clear erases the bar. Finish would fill it, even after a failure.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
		if runtime.GOOS == "windows" { // where Clear only returns to the margin
			fmt.Fprintf(p.out, "%*s\r", max(p.columns-1, 0), "")
		}
	}
}
