package conditional

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dppfit/dppfit/choice"
	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/likelihood"
)

// measureRanges sets each number's centre and scale by its range, so that its squares neither overflow nor vanish.
func (d *Design) measureRanges(log *choice.Log) {
	first := log.Numbers(log.Rows(log.Offers()[0][0])[0])
	least, most := slices.Clone(first), slices.Clone(first)
	for _, offer := range log.Offers() {
		for _, row := range log.Rows(offer[0]) {
			for j, x := range log.Numbers(row) {
				if x < least[j] {
					least[j] = x
				} else if x > most[j] {
					most[j] = x
				}
			}
		}
	}
	d.Centres, d.Scales = make([]float64, len(first)), make([]float64, len(first))
	for j := range first {
		d.Centres[j], d.Scales[j] = least[j]/2+most[j]/2, most[j]/2-least[j]/2
		if d.Scales[j] < leastRange {
			d.Scales[j] = 1
		}
	}
}

// leastRange is the narrowest range whose reciprocal is a number.
const leastRange = 1e-300

// survey finds each column's role. It then scales each number to a variance of one among the
// candidates that are compared, so that neither the prior nor the fit depends on its units.
func (d *Design) survey(s *sweep) {
	p := d.columns()
	sums := s.sum(p*p+1, func(o *offer, sum []float64) {
		o.variance = zeros(o.variance, o.n)
		for _, r := range o.requests {
			if !o.isCertain(len(o.chosen(r))) {
				floats.AddConst(1, o.variance)
				sum[p*p] += float64(o.n)
			}
		}
		o.addCovariance(dense.FromSlice(p, p, sum[:p*p]))
	})
	gram, candidates := dense.FromSlice(p, p, sums[:p*p]), sums[p*p]

	d.Roles = slices.Repeat([]Role{Free}, p)
	for j := range d.Levels {
		d.Roles[d.firstLevel(j)] = Reference
	}
	kept := factorise(gram, d.gauges()).kept
	for column, separates := range separating(s) {
		switch {
		case d.Roles[column] == Reference:
		case gram.At(column, column) == 0:
			d.Roles[column] = Unvarying
		case !kept[column]:
			d.Roles[column] = Dependent
		case separates:
			d.Roles[column] = Separating
		}
	}
	for j := range d.Scales {
		column := d.firstNumber() + j
		variance := gram.At(column, column) / candidates
		if d.Constant {
			mean := gram.At(column, 0) / candidates
			d.Centres[j] += mean * d.Scales[j]
			variance -= mean * mean
		}
		if kept[column] {
			d.Scales[j] *= math.Sqrt(variance)
		}
	}
}

func (d *Design) gauges() []bool {
	gauges := make([]bool, len(d.Roles))
	for column, role := range d.Roles {
		gauges[column] = role.isGauge()
	}
	return gauges
}

// addCovariance adds Σ v_i x_i x_iᵀ to the lower triangle of sum, where v is o.variance.
// Under kdpp x is taken about its mean, and this is Hájek's approximation to the
// information. It has the same null space. It overwrites o.x.
func (o *offer) addCovariance(sum dense.Matrix) {
	total := floats.Sum(o.variance)
	if total == 0 {
		return
	}
	shape(&o.b, o.x.Rows, o.n)
	for a := range o.columns {
		x := o.x.Row(a)
		if o.law == likelihood.KDPP {
			floats.AddConst(-x[0], x) // so that a column that does not vary is exactly zero
			floats.AddConst(-dense.Dot(x, o.variance)/total, x)
		}
		dense.MulTo(o.b.Row(a), x, o.variance)
	}
	addProducts(sum, o.columns, o.x, o.b)
}

// addProducts adds to the lower triangle of sum each row of x times each row of y, at the rows' places.
func addProducts(sum dense.Matrix, places []int, x, y dense.Matrix) {
	for a, i := range places {
		for b, j := range places[:a+1] {
			sum.Row(max(i, j))[min(i, j)] += dense.Dot(x.Row(a), y.Row(b))
		}
	}
}
