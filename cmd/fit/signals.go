package main

import (
	"context"
	"os"
	"os/signal"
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

// untilSignal runs a command and returns its exit status. SIGINT or SIGTERM
// cancels its context, and then ends the program as soon as nothing is held.
// A later signal ends it at once.
func (a *app) untilSignal(run func(context.Context) int) int {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	signals, done := make(chan os.Signal, 1), make(chan int, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() { done <- run(ctx) }()

	var stopped int
	select {
	case status := <-done:
		return status
	case s := <-signals:
		stopped = 128 + int(s.(syscall.Signal))
	}
	cancel()
	for first := time.Now(); ; {
		select {
		case status := <-done:
			if status == exitDone {
				return exitDone // the signal came too late to stop anything
			}
			return stopped
		case <-signals:
			if time.Since(first) > echo {
				return stopped
			}
		case <-time.After(grace):
			if a.holds.Load() == 0 {
				return stopped
			}
		}
	}
}

// hold makes a signal wait until release is called, for work that has files to
// save or clear away. That work must heed its context.
func (a *app) hold() (release func()) {
	a.holds.Add(1)
	return func() { a.holds.Add(-1) }
}
