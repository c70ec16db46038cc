package conditional

import (
	"math"
	"slices"

	"github.com/dppfit/dppfit/internal/dense"
	"github.com/dppfit/dppfit/likelihood"
)

const (
	// mostLogRatio bounds the log-qualities around the one that decides a choice.
	// Past it a candidate is certainly in or certainly out, and exp would overflow.
	mostLogRatio = 200
	// mostCancellation is the factor by which byTraces may magnify rounding.
	mostCancellation = 1e5
	// mostTraces is the size past which a product for each size costs more than the spectrum.
	mostTraces = 16
	// leastEigenvalue stands in for one that rounding has made zero.
	leastEigenvalue = 1e-200
)

// addLogNormaliser returns log e_size(L), or log det(L + I) under dpp, and adds c times its derivative.
func (o *offer) addLogNormaliser(size int, c float64) float64 {
	value := o.setQualities(size)
	o.mu = dense.Resized(o.mu, o.n)
	if o.diagonal {
		value += o.inclusions(o.mu, o.lambda, size)
	} else {
		value += o.addDense(size, c)
	}
	for i, mu := range o.mu {
		o.dEta[i] += c * mu
		o.variance[i] += math.Abs(c) * max(0, mu*(1-mu))
	}
	return value
}

// setQualities sets lambda to q² at a scale that stays in range, and returns what that takes from log Z.
func (o *offer) setQualities(size int) (lost float64) {
	var shift float64
	if o.law == likelihood.KDPP {
		least, most := o.eta[0], o.eta[0]
		for _, eta := range o.eta {
			if eta < least {
				least = eta
			} else if eta > most {
				most = eta
			}
		}
		shift = most
		if (most-least)*float64(size) > mostLogRatio {
			o.work = append(o.work[:0], o.eta...)
			slices.Sort(o.work)
			shift = o.work[o.n-size]
		}
	}
	o.lambda, lost = dense.Resized(o.lambda, o.n), shift*float64(size)
	for i, eta := range o.eta {
		eta -= shift
		if eta > mostLogRatio {
			lost, eta = lost+eta-mostLogRatio, mostLogRatio
		} else if eta < -mostLogRatio {
			eta = -mostLogRatio
		}
		o.lambda[i] = eta
	}
	dense.Exp(o.lambda, o.lambda)
	return lost
}

// inclusions returns log Z of some eigenvalues, and sets mu to the chance that each is chosen.
func (o *offer) inclusions(mu, lambda []float64, size int) (logZ float64) {
	if o.law != likelihood.KDPP {
		for a, l := range lambda {
			logZ += math.Log1p(l)
			mu[a] = l / (1 + l)
		}
		return logZ
	}
	logZ, ok := o.inclusionsOfFew(mu, lambda, size)
	if ok {
		return logZ
	}
	o.sizes = zeros(o.sizes, size+1)
	o.sizes[size] = 1
	return o.recurrence.Gradient(mu, lambda, o.sizes)
}

// addDense returns log Z of a kernel that is not diagonal, sets mu, and adds to dS.
func (o *offer) addDense(size int, c float64) (logZ float64) {
	q := o.compose()
	var ok bool
	if o.law != likelihood.KDPP {
		logZ, ok = o.byInverse()
	} else if size <= mostTraces {
		logZ, ok = o.byTraces(size)
	}
	if !ok {
		logZ = o.bySpectrum(size)
	}
	for i := range o.n { // b holds ∂ log Z/∂L
		row := o.b.Row(i)
		o.mu[i] = dense.Dot(row, o.l.Row(i))
		dense.MulTo(row, row, q)
		dense.Axpy(c*q[i], row, o.dS.Row(i))
	}
	return logZ
}

// compose sets l to Q S Q, and returns q.
func (o *offer) compose() (q []float64) {
	o.work = dense.Resized(o.work, o.n)
	q = o.work
	for i, l := range o.lambda {
		q[i] = math.Sqrt(l)
	}
	shape(&o.l, o.n, o.n)
	shape(&o.b, o.n, o.n)
	for i := range o.n {
		dense.MulTo(o.l.Row(i), o.s.Row(i), q)
		dense.Scale(q[i], o.l.Row(i))
	}
	return q
}

func (o *offer) byInverse() (logZ float64, ok bool) {
	copy(o.b.Data, o.l.Data)
	addDiagonal(o.b, 1)
	return o.engine.InvertSPD(o.b)
}

// byTraces is the recurrence of Faddeev and LeVerrier, which from B_0 = I gives
//
//	e_j = tr(L B_{j−1})/j      B_j = e_j I − L B_{j−1} = ∂e_{j+1}/∂L.
//
// For small sizes it is many times faster than the spectrum. But its terms grow as
// ‖L‖^j and cancel, so it reports false where that would cost too many digits.
func (o *offer) byTraces(size int) (logZ float64, ok bool) {
	shape(&o.product, o.n, o.n)
	clear(o.b.Data)
	addDiagonal(o.b, 1)
	for j := 1; j < size; j++ {
		if j == 1 {
			dense.Axpy(-1, o.l.Data, zeros(o.product.Data, o.n*o.n))
		} else {
			o.engine.MulLower(o.product, -1, o.l, dense.N, o.b, dense.N, 0)
			o.engine.Mirror(o.product, 1)
		}
		o.b, o.product = o.product, o.b
		addDiagonal(o.b, -trace(o.b)/float64(j))
	}
	e := dense.Dot(o.l.Data, o.b.Data) / float64(size)
	terms := math.Pow(dense.Dot(o.l.Data, o.l.Data), float64(size)/2)
	dense.Scale(1/e, o.b.Data)
	return math.Log(e), terms < mostCancellation*e && !math.IsInf(e, 1)
}

// bySpectrum uses ∂ log Z/∂L = U diag(μ/λ) Uᵀ.
func (o *offer) bySpectrum(size int) float64 {
	lambda, u, ok := o.spectrum()
	if !ok {
		return math.Inf(1)
	}
	logZ := o.inclusions(o.mu, lambda, size)
	for a, l := range lambda {
		o.mu[a] /= l
	}
	shape(&o.product, o.n, o.n)
	for i := range o.n {
		dense.MulTo(o.product.Row(i), u.Row(i), o.mu)
	}
	o.engine.Mul(o.b, 1, o.product, dense.N, u, dense.T, 0)
	return logZ
}

func (o *offer) spectrum() (lambda []float64, u dense.Matrix, ok bool) {
	lambda, u, ok = o.engine.EigenPSD(o.l)
	for a, l := range lambda {
		lambda[a] = max(l, leastEigenvalue)
	}
	return lambda, u, ok
}

func addDiagonal(m dense.Matrix, x float64) {
	for i := range m.Rows {
		m.Data[i*m.Stride+i] += x
	}
}

func trace(m dense.Matrix) (sum float64) {
	for i := range m.Rows {
		sum += m.At(i, i)
	}
	return sum
}
