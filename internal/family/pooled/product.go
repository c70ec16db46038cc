package pooled

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/dense"
)

// A product multiplies polynomials with no negative coefficient. In the generating
// polynomial of some items, the coefficient of t^k is the weight of their subsets of size k.
//
// Far from its mean degree a coefficient would underflow. So degrees are taken in
// bands, and for each the variable is scaled until the mean degree lies in it. Each
// factor is then divided by its sum, and is the law of the number of items that it gives.
type product struct {
	starts  []int     // factor f has the coefficients from starts[f] up to starts[f+1]
	laws    []float64 // the factors, scaled
	logTilt float64   // of the variable's scale
	logSum  float64   // of all that the factors were divided by
	degrees int       // how many are kept
	// prefixes has a row for the product of each number of factors, after a margin of zeros.
	prefixes dense.Matrix
	margin   int

	powers, taps, buffer, adjoints []float64
}

const (
	bandWidth = 128
	// The mean degree may miss the middle of its band by tiltSlack, or by tiltShare of the way to the least degree.
	tiltSlack, tiltShare = 24.0, 0.75
	// The search for the scale takes at most tiltSteps, each of at most longestTilt in its logarithm.
	tiltSteps, longestTilt = 60, 2.0
)

func (p *product) factors() int { return len(p.starts) - 1 }

func (p *product) factor(all []float64, f int) []float64 { return all[p.starts[f]:p.starts[f+1]] }

// prefix returns the product of the factors before f.
func (p *product) prefix(f int) []float64 { return p.prefixes.Row(f)[p.margin:] }

// band returns the degrees of the band that holds k, out of so many.
func band(k, degrees int) (low, high int) {
	low = k - k%bandWidth
	return low, min(low+bandWidth, degrees)
}

// multiply finds the product's coefficients for the degrees from low up to high.
func (p *product) multiply(coefficients []float64, starts []int, low, high int) {
	p.starts, p.degrees, p.margin = starts, high, 0
	for f := range p.factors() {
		p.margin = max(p.margin, starts[f+1]-starts[f]-1)
	}
	p.laws, p.powers, p.taps = resized(p.laws, len(coefficients)), resized(p.powers, p.margin+1), resized(p.taps, p.margin+1)
	p.tilt(coefficients, float64(low+high-1)/2)

	p.buffer = resized(p.buffer, (p.factors()+1)*(p.margin+high))
	p.prefixes = dense.FromSlice(p.factors()+1, p.margin+high, p.buffer)
	clear(p.prefixes.Row(0))
	p.prefix(0)[0] = 1
	for f := range p.factors() {
		law := p.factor(p.laws, f)
		taps := p.taps[:len(law)]
		for d, v := range law {
			taps[len(law)-1-d] = v
		}
		clear(p.prefixes.Row(f + 1)[:p.margin])
		dense.Correlate(p.prefix(f+1), p.prefixes.Row(f)[p.margin+1-len(law):], taps)
	}
}

// logCoefficient returns that of t^k, for a k in the band.
func (p *product) logCoefficient(k int) float64 {
	return math.Log(p.prefix(p.factors())[k]) + p.logSum - float64(k)*p.logTilt
}

// tilt scales the variable until the mean degree is near a target, by Newton's method within a bracket.
func (p *product) tilt(coefficients []float64, target float64) {
	least, most := p.span(coefficients)
	target = max(min(target, (least+3*most)/4), least+0.5)
	below, above := math.Inf(-1), math.Inf(1)
	p.logTilt = 0
	for range tiltSteps {
		mean, variance := p.scale(coefficients)
		if least == most || math.Abs(mean-target) <= min(tiltSlack, tiltShare*(target-least)) {
			return
		}
		if mean < target {
			below = p.logTilt
		} else {
			above = p.logTilt
		}
		excess := max(mean-least, leastCoefficient)
		step := math.Log((target-least)/excess) * excess / max(variance, leastCoefficient)
		p.logTilt += max(-longestTilt, min(step, longestTilt))
		if p.logTilt <= below || p.logTilt >= above {
			p.logTilt = (below + above) / 2
		}
	}
	p.scale(coefficients)
}

// span returns the least and the greatest degree of the product.
func (p *product) span(coefficients []float64) (least, most float64) {
	for f := range p.factors() {
		c := p.factor(coefficients, f)
		low, high := 0, len(c)-1
		for high > 0 && c[high] == 0 {
			high--
		}
		for low < high && c[low] == 0 {
			low++
		}
		least, most = least+float64(low), most+float64(high)
	}
	return least, most
}

// leastCoefficient is the size below which a chance is taken for zero. The product of
// two is still a normal number, and arithmetic on the others is a hundred times slower.
const leastCoefficient = 1e-150

// scale sets the laws at the present tilt, and returns the moments of their total.
func (p *product) scale(coefficients []float64) (mean, variance float64) {
	t := math.Exp(p.logTilt)
	p.powers[0] = 1
	for d := range p.margin {
		p.powers[d+1] = min(p.powers[d]*t, 1/leastCoefficient)
	}
	var sums logProduct
	for f := range p.factors() {
		law := p.factor(p.laws, f)
		var sum, first, second float64
		for d, c := range p.factor(coefficients, f) {
			v, degree := c*p.powers[d], float64(d)
			law[d] = v
			sum, first, second = sum+v, first+degree*v, second+degree*degree*v
		}
		if sum > 0 {
			dense.Scale(1/sum, law)
			mean, variance = mean+first/sum, variance+second/sum-(first/sum)*(first/sum)
		}
		sums.times(sum)
	}
	p.logSum = sums.log()
	return mean, variance
}

// addFlows takes a number of subsets of each size from low on, and adds to each
// coefficient of each factor how many of them are expected to have so many of its items.
func (p *product) addFlows(flows, subsets []float64, low int) {
	width := p.degrees + p.margin
	p.adjoints = resized(p.adjoints, 2*width)
	clear(p.adjoints)
	adjoint, next := p.adjoints[:width], p.adjoints[width:]
	for k := low; k < p.degrees; k++ {
		if chance := p.prefix(p.factors())[k]; chance > leastNormal {
			adjoint[k] = subsets[k] / chance
		}
	}
	for f := p.factors() - 1; f >= 0; f-- {
		law, flow := p.factor(p.laws, f), p.factor(flows, f)
		slopes := p.taps[:len(law)]
		dense.Correlate(slopes, adjoint, p.prefix(f))
		for d, v := range law {
			flow[d] += v * slopes[d]
		}
		dense.Correlate(next[:p.degrees], adjoint, law)
		adjoint, next = next, adjoint
	}
}

// leastNormal is the least number that can safely be divided by.
const leastNormal = 1e-290

// logCoefficients sets dst[k] to the log of the product's coefficient of t^k.
// It may leave −Inf where wanted[k] is zero. Nil wants them all.
func (p *product) logCoefficients(dst, coefficients []float64, starts []int, wanted []float64) {
	for low := 0; low < len(dst); low += bandWidth {
		_, high := band(low, len(dst))
		needed := wanted == nil || floats.Max(wanted[low:high]) > 0
		if needed {
			p.multiply(coefficients, starts, low, high)
		}
		for k := low; k < high; k++ {
			dst[k] = math.Inf(-1)
			if needed {
				dst[k] = p.logCoefficient(k)
			}
		}
	}
}

// flows is addFlows from zero, over all the bands.
func (p *product) flows(flows, coefficients []float64, starts []int, subsets []float64) {
	clear(flows)
	for low := 0; low < len(subsets); low += bandWidth {
		_, high := band(low, len(subsets))
		if floats.Max(subsets[low:high]) > 0 {
			p.multiply(coefficients, starts, low, high)
			p.addFlows(flows, subsets, low)
		}
	}
}

// A logProduct is the log of a product of many numbers, with few logarithms taken. The zero value is empty.
type logProduct struct{ logs, product float64 }

func (l *logProduct) times(x float64) {
	switch next := l.product * x; {
	case next > leastCoefficient && next < 1/leastCoefficient:
		l.product = next
	default:
		l.logs, l.product = l.log()+math.Log(x), 1
	}
}

func (l *logProduct) log() float64 {
	if l.product == 0 {
		return l.logs
	}
	return l.logs + math.Log(l.product)
}

func resized(x []float64, n int) []float64 { return slices.Grow(x[:0], n)[:n] }
