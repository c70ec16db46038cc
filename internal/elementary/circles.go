package elementary

import (
	"context"
	"math"
	"math/cmplx"
)

// A Node is a point of a quadrature rule.
type Node struct{ Z, Weight complex128 }

// Circles hold the values of a Polynomial from which some of its coefficients
// are read. The zero value is ready for use, and each Cover reuses its memory.
type Circles struct {
	circles []circle
	nodes   []Node // of all the circles
	rule    []Node
}

// A circle holds the values from which the degrees first to last are read.
type circle struct {
	sizeLaw
	points      int
	nodes       []Node // the upper half, weighted by the characteristic function
	first, last int
}

const (
	negligibleShare = 1e-18 // of a circle's value: below its rounding
	leastShare      = 1e-3  // of the likeliest degree's, for a degree that is to lose at most three digits
	// A circle's mean is put up to lead deviations above its first degree, so that it serves degrees on both sides.
	// Beyond mostLead, that degree would have too small a share.
	lead, mostLead = 2.8, 3.4
)

// Cover finds circles for all the degrees k with wanted[k] > 0. After an error it has none.
func (c *Circles) Cover(ctx context.Context, p Polynomial, wanted []float64) error {
	c.circles, c.nodes = c.circles[:0], c.nodes[:0]
	top := min(len(wanted)-1, p.High)
	for top > 0 && !(wanted[top] > 0) {
		top--
	}
	radius := 1.0
	for k := p.Low; k <= top; k++ {
		if wanted[k] > 0 {
			next, err := c.circleFrom(ctx, p, k, top, radius)
			if err != nil {
				c.circles = c.circles[:0]
				return err
			}
			c.circles, radius, k = append(c.circles, next), next.radius, next.last
		}
	}
	return nil
}

// circleFrom returns a circle for the degree first and as many above it, up to top, as keep their precision.
func (c *Circles) circleFrom(ctx context.Context, p Polynomial, first, top int, start float64) (circle, error) {
	// The first try is for the widest law that there can be, which is Poisson's.
	widest := lead/2 + math.Sqrt(lead*lead/4+float64(first-p.Low))
	for ahead := math.Floor(min(lead*widest, float64(top-first)/2)); ; {
		law, err := p.lawNear(ctx, float64(first)+ahead, start)
		if err != nil && ahead == 0 {
			return circle{}, err
		}
		if err != nil {
			ahead = 0
			continue
		}
		if ahead == 0 || law.mean-float64(first) <= mostLead*law.deviation {
			found, err := c.measure(ctx, p, law, first, top)
			if err != nil || ahead == 0 || found.precise(first) {
				return found, err
			}
		}
		ahead, start = math.Floor(min(lead*law.deviation, ahead*2/3)), law.radius
	}
}

// measure evaluates the polynomial around the circle of a law.
func (c *Circles) measure(ctx context.Context, p Polynomial, law sizeLaw, first, top int) (circle, error) {
	// Degrees that differ by the number of points are confused, so those of each
	// wanted one must be negligible or absent. A derivative may need a degree or two more.
	const spare = 2
	top = min(top, int(law.mean+4*law.deviation)+4)
	above, below := law.mean+law.tail()-float64(first), min(float64(top)-law.mean+law.tail(), float64(top-p.Low))
	found := circle{sizeLaw: law, first: first, last: first}
	found.points = (min(int(max(above, below))+spare, p.High-p.Low) + 2) &^ 1
	start := len(c.nodes)
	for m := range found.points / 2 {
		if err := ctx.Err(); err != nil {
			return circle{}, err
		}
		z := complex(law.radius, 0) * found.phase(m, -1)
		value := cmplx.Exp(p.Log(z) - complex(law.logValue, 0))
		if cmplx.Abs(value) < negligibleShare { // it only falls from here to the negative axis
			break
		}
		c.nodes = append(c.nodes, Node{z, value * complex(2/float64(found.points), 0)})
	}
	found.nodes = c.nodes[start:]
	for found.last < top && found.precise(found.last+1) {
		found.last++
	}
	return found, nil
}

// phase returns e^{−ikθ} at node m. The nodes lie half a step off the real axis, where the roots are.
func (c *circle) phase(m, k int) complex128 {
	return cmplx.Rect(1, -math.Pi*float64((2*m+1)*k%(2*c.points))/float64(c.points))
}

// share returns e_k r^k/f(r).
func (c *circle) share(k int) (sum float64) {
	for m, node := range c.nodes {
		sum += real(node.Weight * c.phase(m, k))
	}
	return sum
}

// precise compares a degree's share with the likeliest one's, as the normal law gives that.
func (c *circle) precise(k int) bool {
	return c.share(k) > leastShare*min(1, 1/(math.Sqrt(2*math.Pi)*c.deviation))
}

// LogCoefficients sets dst[k] to the log of the coefficient of z^k for each
// covered degree, and to −Inf for the others.
func (c *Circles) LogCoefficients(dst []float64) {
	for k := range dst {
		dst[k] = math.Inf(-1)
	}
	for _, c := range c.circles {
		for k := c.first; k <= c.last; k++ {
			dst[k] = math.Log(c.share(k)) + c.logValue - float64(k)*math.Log(c.radius)
		}
	}
}

// Rule is Polynomial.Rule for weights of either sign on the covered degrees. It lasts until the next call.
func (c *Circles) Rule(weights []float64) []Node {
	c.rule = c.rule[:0]
	for _, circle := range c.circles {
		start := len(c.rule)
		for _, node := range circle.nodes {
			c.rule = append(c.rule, Node{Z: node.Z})
		}
		for k := circle.first; k <= circle.last; k++ {
			w := complex(weights[k]/circle.share(k), 0)
			for m, node := range circle.nodes {
				c.rule[start+m].Weight += w * node.Weight * circle.phase(m, k)
			}
		}
	}
	return c.rule
}
