package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	// barDelay is the time before the bar first appears: a command that is over in a blink shows none.
	barDelay = 300 * time.Millisecond
	// barInterval is the time between redrawings.
	barInterval = 100 * time.Millisecond
	// Off a terminal, the time between lines doubles from the first to the last of these.
	firstLineInterval = time.Second
	lastLineInterval  = 30 * time.Second

	barSteps = 1000
	barWidth = 10
	barRoom  = barWidth + 12 // with its percentage, its ends and a margin
)

// A status is what a command is doing.
type status struct {
	phase    string  // as in "reading baskets.csv"; empty if there is nothing to show
	detail   string  // as in "penalised likelihood -8.8591"
	fraction float64 // the share of the phase that is done, or 0 if that is unknown
	// more is set if phases of unknown length follow, so that the time left is this phase's alone.
	more bool
}

// A progress shows the status: as a bar on a terminal, and as sparse lines elsewhere.
// It keeps its own time, so work that reports nothing for minutes is still seen to be alive.
type progress struct {
	mu     sync.Mutex
	status status
	left   forecast
	timer  *time.Timer // nil unless the progress is on show

	out      io.Writer
	start    time.Time
	interval time.Duration
	// On a terminal, bar is for a known fraction and spinner for an unknown one.
	bar, spinner, drawn *progressbar.ProgressBar
	columns             int
}

// phase tells the user what the command is doing, until the next call. An empty
// text shows nothing, as suits a command that waits for requests.
func (a *app) phase(format string, args ...any) {
	a.progress.set(status{phase: fmt.Sprintf(format, args...)})
}

// within is phase for a part of the work. The function that it returns goes back to the phase before.
func (a *app) within(format string, args ...any) (done func()) {
	before := a.progress.set(status{phase: fmt.Sprintf(format, args...)})
	return func() { a.progress.set(before) }
}

// advance is phase for a loop that has done so many of its total steps. It is cheap enough to call at each.
func (a *app) advance(phase string, done, total int) {
	if done%(total/barSteps+1) == 0 {
		a.progress.set(status{phase: phase, fraction: float64(done) / float64(total)})
	}
}

func (p *progress) set(now status) (before status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now.phase != p.status.phase || now.fraction < p.status.fraction {
		p.left = forecast{}
	}
	p.left.observe(time.Now(), now.fraction)
	before, p.status = p.status, now
	return before
}

// begin starts to show the status.
func (p *progress) begin(out io.Writer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.out, p.start, p.interval = out, time.Now(), firstLineInterval
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		p.columns, _, _ = term.GetSize(int(file.Fd()))
		p.bar, p.spinner, p.interval = newBar(file, barSteps), newBar(file, -1), barDelay
	}
	p.timer = time.AfterFunc(p.interval, p.show)
}

func newBar(out io.Writer, steps int) *progressbar.ProgressBar {
	// The bar's own estimate of time is off, since it knows nothing of phases.
	return progressbar.NewOptions(steps,
		progressbar.OptionSetWriter(out),
		progressbar.OptionSetWidth(barWidth),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionShowDescriptionAtLineEnd(),
	)
}

// end stops showing the status for good.
func (p *progress) end() {
	// A line that is stuck in a full pipe must not keep a signal from ending the program.
	for deadline := time.Now().Add(grace); !p.mu.TryLock(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			return
		}
	}
	defer p.mu.Unlock()
	p.stop()
}

func (p *progress) stop() {
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
	p.erase()
}

func (p *progress) show() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	switch {
	case p.status.phase == "":
		p.erase()
	case p.bar == nil:
		fmt.Fprintln(p.out, p.text(time.Now()))
		p.interval = min(2*p.interval, lastLineInterval)
	default:
		p.draw(p.text(time.Now()))
		p.interval = barInterval
	}
	p.timer.Reset(p.interval)
}

// text puts the times before the detail, which a narrow terminal cuts off.
func (p *progress) text(now time.Time) string {
	text := fmt.Sprintf("%s: %s", p.status.phase, now.Sub(p.start).Truncate(time.Second))
	if left, known := p.left.at(now); known && p.status.more {
		text += fmt.Sprintf(", about %s left in this step", left)
	} else if known {
		text += fmt.Sprintf(", about %s left", left)
	}
	if p.status.detail != "" {
		text += ", " + p.status.detail
	}
	return shown(text)
}

func (p *progress) draw(text string) {
	if p.columns > barRoom { // a line that wraps cannot be drawn over
		text = shortened(text, p.columns-barRoom)
	}
	bar := p.spinner
	if p.status.fraction > 0 {
		bar = p.bar
	}
	if bar != p.drawn {
		p.erase()
	}
	p.drawn = bar
	bar.Describe(text)
	if bar == p.bar {
		// A bar that has once been full is finished for good, so it stays one step short.
		_ = bar.Set(min(int(p.status.fraction*barSteps), barSteps-1))
	}
}

// shortened cuts text to a width, at a comma if it can: half a number would mislead.
func shortened(text string, width int) string {
	cut := fmt.Sprintf("%.*s", width, text)
	if comma := strings.LastIndex(cut, ", "); cut != text && comma > 0 {
		return cut[:comma]
	}
	return cut
}

// erase takes the bar off the terminal. Finish would fill it, even after a failure.
func (p *progress) erase() {
	if p.drawn == nil {
		return
	}
	_ = p.drawn.Clear()
	p.drawn = nil
	if runtime.GOOS == "windows" { // where Clear only returns to the margin
		fmt.Fprintf(p.out, "%*s\r", max(p.columns-1, 0), "")
	}
}

// A messageWriter is standard error, which the messages share with the bar.
type messageWriter struct {
	progress *progress
	out      io.Writer
}

func (w messageWriter) Write(text []byte) (int, error) {
	w.progress.mu.Lock()
	defer w.progress.mu.Unlock()
	w.progress.erase()
	return w.out.Write(text)
}

// A resultWriter is standard output where it is not a file. Results may then come to
// the terminal at any time, as through a pager, so the first of them ends the bar.
type resultWriter messageWriter

func (w resultWriter) Write(text []byte) (int, error) {
	w.progress.mu.Lock()
	if w.progress.bar != nil {
		w.progress.stop()
	}
	w.progress.mu.Unlock()
	return w.out.Write(text)
}

// guardStreams makes the standard streams escape what could upset a terminal, and keep clear of the bar.
func (a *app) guardStreams() {
	if !isRegularFile(a.stdout) {
		a.stdout = resultWriter{&a.progress, a.stdout}
	}
	a.progressOut = a.stderr
	a.stdout = &escaper{out: a.stdout}
	a.stderr = messageWriter{&a.progress, &escaper{out: a.stderr}}
}

func isRegularFile(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}
