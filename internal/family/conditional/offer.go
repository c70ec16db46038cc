package conditional

import (
	"math"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/internal/elementary"
	"github.com/dppfit/dppfit/likelihood"
)

// An offer is one set of candidates, with its kernel and the derivative that a
// loss leaves on it. With η = log q²,
//
//	d loss = dEta · dη + tr(dS · d S)
//
// One goroutine uses it for offer after offer, and its memory is reused.
type offer struct {
	log      *bound
	law      likelihood.Law
	engine   *dense.Engine
	requests []int32
	rows     []int32
	n        int

	// x has a row for each column of the design that the candidates touch, and columns says which.
	x       dense.Matrix
	columns []int
	places  []int // by column of the design: its row in x plus one, or 0
	items   []int32

	eta      []float64
	diagonal bool // S = I, so s and dS are not kept
	s, phi   dense.Matrix
	scales   []float64 // what made a metric's matrix a correlation
	logZ     []float64 // by size, or NaN until it is needed

	dEta []float64
	dS   dense.Matrix
	// pending is the derivative with respect to each size's log Z, which settle passes on.
	pending []float64
	// variance is Σ μ(1 − μ) over the normalisers, for each candidate's chance μ. It tells a chart how the loss curves.
	variance []float64

	recurrence       elementary.Recurrence
	lambda, mu, work []float64
	sizes, before    []float64
	set              []int
	l, b, product    dense.Matrix
}

// shape gives m that size, with its rows end to end. Its entries are undefined.
func shape(m *dense.Matrix, rows, cols int) {
	*m = dense.FromSlice(rows, cols, dense.Resized(m.Data, rows*cols))
}

func zeros(x []float64, n int) []float64 {
	x = dense.Resized(x, n)
	clear(x)
	return x
}

// load takes up the candidates of some requests, and sets x.
func (o *offer) load(requests []int32) {
	d := o.log.design
	o.requests, o.rows = requests, o.log.Rows(requests[0])
	o.n, o.items = len(o.rows), o.items[:0]
	o.findColumns()
	shape(&o.x, len(o.columns), o.n)
	first := d.firstNumber()
	clear(o.x.Data[d.firstLevel(0)*o.n:])
	for i, row := range o.rows {
		o.items = append(o.items, o.log.items[o.log.Item(row)])
		if d.Constant {
			o.x.Data[i] = 1
		}
		scatter(o.x.Data[first*o.n:], i, o.n, o.log.Numbers(row), d.Centres)
		for j, columns := range o.log.levels {
			o.x.Set(o.places[columns[o.log.Levels(row)[j]]]-1, i, 1)
		}
	}
	for j, scale := range d.Scales {
		dense.Scale(1/scale, o.x.Row(first+j))
	}
}

// scatter sets every stride-th entry of dst, from a start, to a number less its centre.
func scatter(dst []float64, at, stride int, numbers, centres []float64) {
	for j, centre := range centres[:len(numbers)] {
		dst[at] = numbers[j] - centre
		at += stride
	}
}

func (o *offer) findColumns() {
	for _, column := range o.columns {
		o.places[column] = 0
	}
	o.columns = o.columns[:0]
	for column := range o.log.design.firstLevel(0) {
		o.columns = append(o.columns, column)
	}
	for j, columns := range o.log.levels {
		for _, row := range o.rows {
			if column := columns[o.log.Levels(row)[j]]; o.places[column] == 0 {
				o.columns = append(o.columns, column)
				o.places[column] = len(o.columns)
			}
		}
	}
}

// chosen returns the places of a request's choices, until the next call.
func (o *offer) chosen(request int32) []int {
	o.set = o.log.AppendChosen(o.set[:0], request)
	return o.set
}

// isCertain reports whether the law leaves only one set of that size.
func (o *offer) isCertain(size int) bool {
	return o.law == likelihood.KDPP && (size == 0 || size == o.n)
}

// setKernel sets η and S, and clears the derivative.
func (o *offer) setKernel(p *Params, s similarity) {
	o.eta = dense.Resized(o.eta, o.n)
	for i, item := range o.items {
		o.eta[i] = p.effect(item)
	}
	for at, column := range o.columns {
		dense.Axpy(p.Beta[column], o.x.Row(at), o.eta)
	}
	o.diagonal = s == nil
	if s != nil {
		shape(&o.s, o.n, o.n)
		s.fill(o)
	}
	o.logZ = dense.Resized(o.logZ, o.n+1)
	for size := range o.logZ {
		o.logZ[size] = math.NaN()
	}
	o.clearDerivative()
}

func (o *offer) clearDerivative() {
	o.dEta, o.variance, o.pending = zeros(o.dEta, o.n), zeros(o.variance, o.n), zeros(o.pending, o.n+1)
	if !o.diagonal {
		shape(&o.dS, o.n, o.n)
		clear(o.dS.Data)
	}
}

// slot returns where the normaliser of a size is kept. Under dpp all sizes have one.
func (o *offer) slot(size int) int {
	if o.law == likelihood.KDPP {
		return size
	}
	return 0
}

// logProbability returns log P(set).
func (o *offer) logProbability(set []int) float64 {
	if o.isCertain(len(set)) {
		return 0
	}
	slot := o.slot(len(set))
	if math.IsNaN(o.logZ[slot]) {
		o.logZ[slot] = o.addLogNormaliser(slot, 0)
	}
	return o.addLogMinor(set, 0) - o.logZ[slot]
}

// addScore adds c times the derivative of log P(set), which is complete after
// settle. The two results, each times c, add up to c log P(set).
func (o *offer) addScore(set []int, c float64) float64 {
	if o.isCertain(len(set)) {
		return 0
	}
	o.pending[o.slot(len(set))] -= c
	return c * o.addLogMinor(set, c)
}

// settle finds each normaliser once, however many sets share it.
func (o *offer) settle() (sum float64) {
	for slot, c := range o.pending {
		if c != 0 {
			sum += c * o.addLogNormaliser(slot, c)
			o.pending[slot] = 0
		}
	}
	return sum
}

// addLogMinor returns log det L_A, and adds c times its derivative.
func (o *offer) addLogMinor(set []int, c float64) (value float64) {
	for _, i := range set {
		value += o.eta[i]
		o.dEta[i] += c
	}
	if o.diagonal || len(set) == 0 {
		return value
	}
	shape(&o.b, len(set), len(set))
	for a, i := range set {
		for b, j := range set[:a+1] {
			o.b.Set(a, b, o.s.At(i, j))
		}
	}
	logDet, ok := o.engine.InvertSPD(o.b)
	if !ok {
		return logDet
	}
	for a, i := range set {
		for b, j := range set {
			o.dS.Row(i)[j] += c * o.b.At(a, b)
		}
	}
	return value + logDet
}

// strengthSlope returns the derivative in log t, for a factor t on each similarity between two candidates.
func (o *offer) strengthSlope() float64 {
	var slope float64
	for i := range o.n {
		slope += 2 * dense.Dot(o.dS.Row(i)[:i], o.s.Row(i)[:i])
	}
	return slope
}
