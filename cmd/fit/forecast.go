package main

import "time"

// A forecast needs to have watched a phase for this long, and over this much of it.
const (
	forecastTime  = 500 * time.Millisecond
	forecastShare = 0.02
)

// A forecast estimates the time left in a phase, from the pace at which its fraction has grown.
type forecast struct {
	first, last         time.Time // when the fraction was first above 0, and when it last grew
	firstDone, lastDone float64
}

func (f *forecast) observe(now time.Time, fraction float64) {
	if fraction <= f.lastDone {
		return
	}
	if f.first.IsZero() {
		f.first, f.firstDone = now, fraction
	}
	f.last, f.lastDone = now, fraction
}

// at returns the time left, no more exactly than it is known.
func (f *forecast) at(now time.Time) (left time.Duration, known bool) {
	gained := f.lastDone - f.firstDone
	if gained < forecastShare || f.last.Sub(f.first) < forecastTime {
		return 0, false
	}
	left = time.Duration(float64(now.Sub(f.first)) * (1 - f.lastDone) / gained)
	switch {
	case left > 10*time.Minute:
		return left.Round(time.Minute), true
	case left > time.Minute:
		return left.Round(10 * time.Second), true
	}
	return max(left.Round(time.Second), time.Second), true
}
