package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// watch runs work on a fake clock, and returns the lines of progress that it showed.
func watch(t *testing.T, work func(*app)) (lines []string) {
	synctest.Test(t, func(*testing.T) {
		var a app
		var out strings.Builder
		a.progress.begin(&out)
		work(&a)
		a.progress.end()
		time.Sleep(time.Hour)
		lines = strings.Split(strings.TrimSpace(out.String()), "\n")
	})
	return lines
}

func TestSilentWorkStillShowsProgress(t *testing.T) {
	lines := watch(t, func(a *app) {
		a.phase("ranking")
		done := a.within("reading %s", "a\u202eb")
		time.Sleep(2 * time.Second)
		done()
		time.Sleep(100 * time.Second)
		a.phase("")
		time.Sleep(time.Hour)
	})
	want := `"reading a\u202eb: 1s"|ranking: 3s|ranking: 7s|ranking: 15s|ranking: 31s|ranking: 1m1s|ranking: 1m31s`
	if got := strings.Join(lines, "|"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTimeLeftFollowsThePaceOfThePhase(t *testing.T) {
	lines := watch(t, func(a *app) {
		a.advance("warming up", 9, 10)
		time.Sleep(10*time.Second + time.Millisecond)
		for step := range 400 {
			a.advance("sampling", step, 400)
			time.Sleep(100 * time.Millisecond)
		}
	})
	want := "warming up: 7s|sampling: 15s, about 36s left|sampling: 31s, about 19s left"
	if got := strings.Join(lines[2:], "|"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
