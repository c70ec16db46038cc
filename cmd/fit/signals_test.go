//go:build unix

package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"
)

func TestCommandCanTakeHangupsForItself(t *testing.T) {
	defer signal.Reset(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	var a app
	status := a.untilSignal(func(ctx context.Context) int {
		hangups := make(chan os.Signal, 1)
		a.notifyHangup(hangups)
		_ = syscall.Kill(os.Getpid(), syscall.SIGHUP)
		<-hangups
		select {
		case <-ctx.Done():
			return exitFailed
		case <-time.After(grace):
			return exitDone
		}
	})
	if status != exitDone {
		t.Errorf("the status is %d", status)
	}
}
