package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const (
	// grace is how long a command that holds nothing gets to notice a signal.
	grace = 100 * time.Millisecond
	// echo is the time in which a second signal counts as the first again:
	// timeout(1), for one, sends each signal twice.
	echo = time.Second
)

// untilSignal runs a command and returns its exit status. SIGINT, SIGTERM or SIGHUP
// cancels its context, and then ends the program as soon as nothing is held, whether
// or not the work has noticed. A later signal ends it at once.
func (a *app) untilSignal(run func(context.Context) int) int {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer a.cleanUp()
	signals, done := make(chan os.Signal, 1), make(chan int, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	a.hangups = make(chan os.Signal, 1)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(a.hangups, syscall.SIGHUP)
	}
	go watchParent(signals)
	go func() { done <- run(ctx) }()

	var first os.Signal
	select {
	case status := <-done:
		return status
	case first = <-signals:
	case first = <-a.hangups:
	}
	stopped := 128 + int(first.(syscall.Signal))
	signal.Ignore(syscall.SIGPIPE) // the signal may also have ended the reader of our messages
	cancel()
	for start := time.Now(); ; {
		select {
		case status := <-done:
			if status == exitDone {
				return exitDone // the signal came too late to stop anything
			}
			return stopped
		case <-signals:
			if time.Since(start) > echo {
				return stopped
			}
		case <-time.After(grace):
			if a.holds.Load() == 0 {
				return stopped
			}
		}
	}
}

// watchParent takes the end of the process that DPPFIT_PARENT names for a SIGTERM,
// so that a program which runs dppfit leaves nothing behind even if it is killed.
func watchParent(signals chan<- os.Signal) {
	pid, err := strconv.Atoi(os.Getenv("DPPFIT_PARENT"))
	if err != nil {
		return
	}
	if parent, err := os.FindProcess(pid); err == nil && runtime.GOOS == "windows" {
		_, _ = parent.Wait() // there an orphan keeps its parent's number
	}
	for runtime.GOOS != "windows" && os.Getppid() == pid {
		time.Sleep(grace)
	}
	signal.Ignore(syscall.SIGPIPE) // a last notice has no reader, and must not cut the clearing up short
	signals <- syscall.SIGTERM
}

// notifyHangup sends each SIGHUP to c, for a command that has its own use for it.
// From then on that signal does not stop the program.
func (a *app) notifyHangup(c chan<- os.Signal) {
	signal.Notify(c, syscall.SIGHUP)
	signal.Stop(a.hangups)
}

// hold makes a signal wait until release is called, for work that has files to save.
// That work must end soon after its context does. A second release does nothing.
func (a *app) hold() (release func()) {
	a.holds.Add(1)
	return sync.OnceFunc(func() { a.holds.Add(-1) })
}

// cleanUp leaves the terminal and the output's folder tidy, even if the work is still under way.
func (a *app) cleanUp() {
	a.progress.end()
	a.output.Load().release()
}
