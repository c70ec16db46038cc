package uncertainty

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/core"
	"github.com/dppfit/dppfit/internal/descent"
	"github.com/dppfit/dppfit/internal/rank"
	"github.com/dppfit/dppfit/internal/structured"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/param"
)

// Structured returns the errors of a kernel's named parameters from the profile
// likelihood. They are its strength and, if its items share one, their quality.
func Structured(ctx context.Context, k rank.Structured, s Sample, strength Parameter, quality *Parameter) (Result, error) {
	if err := core.CheckSubsets(k.Kernel, s.Subsets); err != nil {
		return Result{}, err
	}
	u := New(s.Subsets.Total(), s.Prior.Strength)
	u.Identified = !k.HidesStrength(s.Law, s.sizes())
	p := &profiler{work: s.Work, loss: s.Loss(), n: u.Subsets}
	var err error
	p.peak, p.least, err = p.minimise(ctx, k.Kernel, 0)
	if err == nil && math.IsInf(p.least, 1) {
		err = impossible
	}
	if err != nil {
		return u.withholding(err)
	}
	step := 1 / math.Sqrt(max(1, s.Subsets.Members())) // a first guess at an error
	strength.Status = Unidentified
	if u.Identified {
		_, most := k.Strength()
		err = p.strength(ctx, &strength, step*most)
	}
	switch {
	case err != nil || quality == nil:
	case kernel.GaugesOf(p.loss).Has(kernel.Scale):
		quality.Status = Gauge
	case k.Fisher(s.Law, s.sizes()).Upper == 0:
		quality.Status = Unidentified
	default:
		err = p.quality(ctx, quality, step)
	}
	if err != nil {
		return u.withholding(err)
	}
	u.Method, u.SizeMisfit = Profile, sizeMisfit(k.Kernel, s)
	if quality != nil {
		u.Parameters = append(u.Parameters, *quality)
	}
	u.Parameters = append(u.Parameters, strength)
	return u, nil
}

// A profiler measures how a loss rises around its least value.
type profiler struct {
	work  *core.Workspace
	loss  kernel.Loss
	n     float64 // the number of subsets
	peak  structured.Kernel
	least float64
}

// strength finds the errors of ρ or w.
func (p *profiler) strength(ctx context.Context, out *Parameter, step float64) error {
	t, most := p.peak.Strength()
	down, up, err := p.bothWays(ctx, param.Strength, t, most-t, step, func(near structured.Kernel, by float64) structured.Kernel {
		return near.With(near.Diagonal(), max(0, min(t+by, most)))
	})
	if err != nil {
		return err
	}
	out.Lower, out.Upper = new(max(0, t-down.interval)), new(min(most, t+up.interval))
	switch {
	case out.Value < *out.Lower || out.Value > *out.Upper:
		return notAPeak
	case out.Value == 0:
		out.Status = AtLowerEnd
	case out.Value == most:
		out.Status = AtUpperEnd
	default:
		out.Status, out.StandardError = Interior, new(halfWidth(down, up))
	}
	return nil
}

// quality finds the errors of ν, by way of its logarithm.
func (p *profiler) quality(ctx context.Context, out *Parameter, step float64) error {
	const farthest = 30 // in log ν: as good as no end
	out.unbounded = true
	nu := math.Sqrt(p.peak.Diagonal()[0])
	down, up, err := p.bothWays(ctx, param.Qualities, farthest, farthest, step, func(near structured.Kernel, by float64) structured.Kernel {
		t, _ := near.Strength()
		return near.With([]float64{nu * nu * math.Exp(2*by)}, t)
	})
	if err != nil {
		return err
	}
	out.Lower, out.Upper = new(nu*math.Exp(-down.interval)), new(nu*math.Exp(up.interval))
	switch {
	case up.cut: // the graphs are complete
		out.Status, out.Upper = AtUpperEnd, nil
	case down.cut: // under nonempty, each has one edge
		out.Status, out.Lower = AtLowerEnd, new(0.0)
	case out.Value < *out.Lower || out.Value > *out.Upper:
		return notAPeak
	default:
		out.Status, out.StandardError = Interior, new(out.Value*halfWidth(down, up))
	}
	return nil
}

// A reach is how far a parameter can move one way before the log-likelihood has fallen
// by 1/2, which is a standard error, and to the edge of an interval at Result.Level.
type reach struct {
	oneError, interval float64
	cut                bool // whether the range ended within a standard error
}

// halfWidth returns the standard error, without a side that the range cuts short.
func halfWidth(down, up reach) float64 {
	if down.cut != up.cut {
		return max(down.oneError, up.oneError)
	}
	return (down.oneError + up.oneError) / 2
}

// A move returns a kernel like near, with the held parameter that far from the peak's.
type move func(near structured.Kernel, by float64) structured.Kernel

func (p *profiler) bothWays(ctx context.Context, held param.Held, below, above, step float64, to move) (down, up reach, err error) {
	side := func(sign, room float64) (r reach) {
		near := p.peak
		c := curve{room: room, distances: []float64{0}, zs: []float64{0}, z: func(distance float64) float64 {
			if err != nil {
				return math.Inf(1)
			}
			k, value, failure := p.minimise(ctx, to(near, sign*distance), held)
			err = failure
			if !math.IsInf(value, 1) {
				near = k
			}
			return math.Sqrt(2 * p.n * max(0, value-p.least))
		}}
		r.oneError = c.solve(1, step)
		r.interval, r.cut = c.solve(Quantile, step), r.oneError == room
		if !r.cut {
			step = r.oneError
		}
		return r
	}
	up = side(1, above)
	down = side(-1, below)
	return down, up, err
}

// A curve is z = √(2 × the fall in the log-likelihood) against the distance from
// the peak. It is nearly a straight line, so a few samples of it are enough.
type curve struct {
	z             func(distance float64) float64
	room          float64   // to the end of the range
	distances, zs []float64 // in order of distance
}

const (
	closeEnough     = 0.02 // of z: a line through so near a sample is right to three digits
	maxSamples      = 60   // enough for bisection to reach rounding
	settledNats     = 1e-4 // a gain, over all the subsets, that ends a refit
	refitIterations = 200
)

// solve returns the distance at which z is reached, or all the room if it is not.
func (c *curve) solve(z, first float64) (distance float64) {
	for round := range maxSamples {
		last := len(c.zs) - 1
		// The samples a and a+1 lie on both sides of z, or else are the last two.
		a := slices.IndexFunc(c.zs, func(sample float64) bool { return sample >= z }) - 1
		switch {
		case a >= 0:
			distance = c.between(a, z)
			if width := c.distances[a+1] - c.distances[a]; math.IsInf(c.zs[a+1], 1) || round > 3 && round%2 == 0 {
				distance = c.distances[a] + width/2
			} else if min(z-c.zs[a], c.zs[a+1]-z) < z*closeEnough {
				return distance
			}
		case c.distances[last] >= c.room:
			return c.room
		case last == 0:
			distance = min(first, c.room/2)
		default:
			distance = min(c.room, 10*c.distances[last])
			if c.zs[last] > c.zs[last-1] {
				distance = min(distance, c.between(last-1, z))
			}
			if z-c.zs[last] < z*closeEnough {
				return distance
			}
		}
		at, _ := slices.BinarySearch(c.distances, distance)
		c.distances, c.zs = slices.Insert(c.distances, at, distance), slices.Insert(c.zs, at, c.z(distance))
	}
	return distance
}

// between returns the distance for z on the line through the samples a and a+1.
func (c *curve) between(a int, z float64) float64 {
	return c.distances[a] + (z-c.zs[a])*(c.distances[a+1]-c.distances[a])/(c.zs[a+1]-c.zs[a])
}

// minimise fits the parameters that are not held, to a thousandth of a nat in all.
func (p *profiler) minimise(ctx context.Context, k structured.Kernel, held param.Held) (structured.Kernel, float64, error) {
	optimiser := descent.New(p.work.Engine)
	optimiser.Settled = settledNats / p.n
	fitted, epoch, err := optimiser.Improve(ctx, param.Structured(k, held, p.work), k, p.loss, refitIterations)
	if errors.Is(err, descent.ErrInfiniteStart) {
		err = ctx.Err()
	}
	return fitted.(structured.Kernel), epoch.After, err
}
