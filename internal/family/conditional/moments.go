package conditional

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/likelihood"
)

const (
	// mostEffects is the most items whose effects get a row of the information.
	mostEffects = 2500
	// mostAxes is the largest metric whose entries do. A larger one has a row for its scale alone.
	mostAxes = 32
	// With a similarity, the exact information of an offer takes a spectrum and two products for
	// each row. Past so many offers, or multiplications for one, its scores estimate it instead.
	mostExactOffers, mostExactWork = 20_000, 2e7
	// leastProbedWeight is where the score in w² is read if w is smaller. It hardly varies below that.
	leastProbedWeight = 0.01
)

// moments are what the standard errors come from. The rows of each matrix are the
// effects, then β, and then the similarity's parameters: w², M's entries, or log tr M.
type moments struct {
	effects, qualities, all int // where each of the three ends

	information dense.Matrix // of the effects and β
	scores      dense.Matrix // Σ ssᵀ over the requests' scores s, if there is a similarity
	clustered   dense.Matrix // the same over the offers' scores

	clusters   float64 // the offers that tell anything
	misordered float64 // the requests whose choices are not simply those of the highest quality
	slope      float64 // of the log-likelihood in the similarity's last parameter
}

func (t target) moments(ctx context.Context, p *Params) (m moments, err error) {
	if hasEffects(p) && p.Items.Len() <= mostEffects {
		m.effects = p.Items.Len()
	}
	m.qualities = m.effects + len(p.Beta)
	m.all = m.qualities + similarityRows(p)
	size := m.all * m.all
	view := func(sum []float64) moments {
		m := m
		m.information = dense.FromSlice(m.all, m.all, sum[:size]).View(0, 0, m.qualities, m.qualities)
		m.scores, m.clustered = dense.FromSlice(m.all, m.all, sum[size:2*size]), dense.FromSlice(m.all, m.all, sum[2*size:3*size])
		return m
	}
	probed := *p
	if p.Similarity == Cosine {
		probed.Weight = max(p.Weight, leastProbedWeight)
	}
	s, probe := p.similarity(), probed.similarity()
	sum := t.sum(3*size+3, func(o *offer, sum []float64) {
		if ctx.Err() != nil {
			return
		}
		v, tally := view(sum), sum[3*size:]
		z, places := v.directions(o)
		o.setKernel(p, s)
		cost := float64(z.Rows) * float64(o.n*o.n) * float64(o.n)
		exact := o.diagonal || len(t.log.Offers()) <= mostExactOffers && cost <= mostExactWork
		if exact {
			v.addInformation(o, z, places)
		}
		if probed.Weight != p.Weight {
			o.setKernel(&probed, probe)
		}
		total := v.addScores(o, &probed, z, places, exact)
		if total != nil {
			tally[0]++
			tally[1] += o.misordered()
			tally[2] += total[len(total)-1]
		}
	})
	m = view(sum)
	m.clusters, m.misordered, m.slope = sum[3*size], sum[3*size+1], sum[3*size+2]
	return m, context.Cause(ctx)
}

func hasEffects(p *Params) bool { return p.Effects != nil || p.Similarity == Full }

func similarityRows(p *Params) int {
	switch {
	case p.Similarity == Learned && p.Dimension <= mostAxes:
		return below(p.Dimension+1, 0)
	case p.Similarity.Embeds():
		return 1
	}
	return 0
}

// directions returns the derivative of η in each effect and coefficient that the
// offer touches, and the places of those among the rows, followed by the similarity's.
func (m moments) directions(o *offer) (z dense.Matrix, places []int) {
	if m.effects > 0 {
		for _, item := range o.items {
			places = append(places, int(item))
		}
	}
	rows := len(places) + len(o.columns)
	z = dense.FromSlice(rows, o.n, make([]float64, rows*o.n))
	for i := range places {
		z.Set(i, i, 1)
	}
	for at, column := range o.columns {
		copy(z.Row(len(places)), o.x.Row(at))
		places = append(places, m.effects+column)
	}
	if o.law == likelihood.KDPP { // so that a direction that does not vary is exactly zero
		for f := range z.Rows {
			floats.AddConst(-z.At(f, 0), z.Row(f))
		}
	}
	for row := m.qualities; row < m.all; row++ {
		places = append(places, row)
	}
	return z, places
}

func (m moments) addInformation(o *offer, z dense.Matrix, places []int) {
	requests := make([]float64, o.n+1) // by the slot of their normaliser
	for _, r := range o.requests {
		if size := len(o.chosen(r)); !o.isCertain(size) {
			requests[o.slot(size)]++
		}
	}
	y := dense.FromSlice(z.Rows, o.n, make([]float64, z.Rows*o.n))
	for size, n := range requests {
		if n > 0 {
			o.covariance(y, z, size)
			dense.Scale(n, y.Data)
			addProducts(m.information, places[:z.Rows], z, y)
		}
	}
}

// addScores returns the score of the whole offer, or nil if all its requests are certain.
func (m moments) addScores(o *offer, p *Params, z dense.Matrix, places []int, exact bool) (total []float64) {
	score := make([]float64, len(places))
	for _, r := range o.requests {
		if o.isCertain(len(o.chosen(r))) {
			continue
		}
		o.clearDerivative()
		o.addScore(o.chosen(r), 1)
		o.settle()
		for f := range z.Rows {
			score[f] = dense.Dot(z.Row(f), o.dEta)
		}
		similarityScore(score[z.Rows:], o, p)
		if m.all > m.qualities {
			addSquare(m.scores, places, score)
		}
		if !exact {
			addSquare(m.information, places[:z.Rows], score)
		}
		if total == nil {
			total = make([]float64, len(score))
		}
		dense.Axpy(1, score, total)
	}
	if total != nil {
		addSquare(m.clustered, places, total)
	}
	return total
}

func similarityScore(dst []float64, o *offer, p *Params) {
	if p.Similarity == Cosine {
		dst[0] = o.strengthSlope() / (2 * p.Weight * p.Weight)
	}
	if p.Similarity != Learned {
		return
	}
	d := p.Dimension
	g := dense.FromSlice(d, d, make([]float64, d*d))
	p.similarity().pull(g.Data, o)
	copy(dst, inRows(g, p))
}

// inRows turns the G of tr(G dM) into the derivative in the metric's rows of the moments.
func inRows(g dense.Matrix, p *Params) (derivative []float64) {
	if p.Dimension > mostAxes {
		return []float64{inner(g, p.Matrix.Entries())}
	}
	for a := range g.Rows {
		for _, entry := range g.Row(a)[:a] {
			derivative = append(derivative, 2*entry)
		}
		derivative = append(derivative, g.At(a, a))
	}
	return derivative
}

// inner returns tr(AᵀB).
func inner(a, b dense.Matrix) (sum float64) {
	for i := range a.Rows {
		sum += dense.Dot(a.Row(i), b.Row(i))
	}
	return sum
}

// addSquare adds xxᵀ to the lower triangle of sum, at the places of x's entries.
func addSquare(sum dense.Matrix, places []int, x []float64) {
	for a, i := range places {
		for b, j := range places[:a+1] {
			sum.Data[max(i, j)*sum.Stride+min(i, j)] += x[a] * x[b]
		}
	}
}

// misordered counts the requests whose choices are not simply the candidates of the highest quality.
func (o *offer) misordered() (requests float64) {
	for _, r := range o.requests {
		eta := emptySplit
		eta.addAll(o.eta, o.chosen(r))
		if o.law != likelihood.KDPP { // the odds of one divide the two
			eta.add(math.SmallestNonzeroFloat64, true)
			eta.add(0, false)
		}
		if eta.leastIn <= eta.mostOut {
			requests++
		}
	}
	return requests
}
