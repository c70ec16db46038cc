package dense

import "math"

// These are the portable kernels, and the definition of the generated ones:
// f calls fAVX512, fAVX2, fNEON or fGo. The assembly checks no bounds.

func dotGo(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

func fourDotsGo(x, a, b, c, d []float64, out *[4]float64) {
	var p, q, r, s float64
	for i, v := range x {
		p, q, r, s = p+v*a[i], q+v*b[i], r+v*c[i], s+v*d[i]
	}
	*out = [4]float64{p, q, r, s}
}

func totalGo(x []float64) (sum float64) {
	for _, v := range x {
		sum += v
	}
	return sum
}

func axpyGo(x, y []float64, alpha float64) {
	for i, v := range x {
		y[i] += alpha * v
	}
}

func scaleGo(x []float64, alpha float64) {
	for i := range x {
		x[i] *= alpha
	}
}

func mulToGo(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

func hornerStepGo(y, x []float64, c float64) {
	for i := range y {
		y[i] = (y[i] + c) * x[i]
	}
}

// expsGo sets dst to exp(x − shift), and returns its sum.
func expsGo(dst, x []float64, shift float64) (sum float64) {
	const underflow = -708 // a smaller result would have fewer digits, and slow its users down
	for i, v := range x {
		dst[i] = math.Exp(v - shift)
		if v-shift < underflow {
			dst[i] = 0
		}
		sum += dst[i]
	}
	return sum
}

func logsGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Log(v)
	}
}

func prefetchRowsGo(_ []float64, _ []int32, _ int) {}

// addToRowsGo needs at least one row.
func addToRowsGo(x, a []float64, rows []int32, lda int, alpha float64) {
	for _, i := range rows {
		axpyGo(x, a[int(i)*lda:], alpha)
	}
}

func rotateGo(x, y []float64, c, s float64) {
	for i := range x {
		x[i], y[i] = c*x[i]-s*y[i], s*x[i]+c*y[i]
	}
}

// ratiosGo is RatioStep without the first entries of next and q.
func ratiosGo(next, q, r []float64, lambda float64) {
	for k := range next {
		sum := r[k+1] + lambda
		q[k], next[k] = lambda/sum, sum*(r[k]/(r[k]+lambda))
	}
}

// flowsGo is FlowStep without the first entry of w. It leaves the last alone.
func flowsGo(w, q []float64) (sum float64) {
	for k := range len(q) - 1 {
		in := float64(w[k+1] * q[k+1])
		w[k] = w[k] - float64(w[k]*q[k]) + in
		sum += in
	}
	return sum
}

// reduceRowGo subtracts vi w + wi v from a, adds ui a to p, and returns aᵀu.
func reduceRowGo(a, v, w, u, p []float64, vi, wi, ui float64) (sum float64) {
	for j, x := range a {
		x -= vi*w[j] + wi*v[j]
		a[j] = x
		p[j] += ui * x
		sum += x * u[j]
	}
	return sum
}

// reflectStripGo multiplies the first rows of a strip by I − v vᵀ.
func reflectStripGo(z, v []float64) {
	var sum [strip]float64
	for i, f := range v {
		axpyGo(z[i*strip:][:strip], sum[:], f)
	}
	for i, f := range v {
		axpyGo(sum[:], z[i*strip:][:strip], -f)
	}
}

// rotateStripGo rotates rows i and i+1 of a strip by each cosine and sine in
// turn, with i descending to 0.
func rotateStripGo(z, turns []float64) {
	for i := len(turns)/2 - 1; i >= 0; i, turns = i-1, turns[2:] {
		rotateGo(z[i*strip:][:strip], z[(i+1)*strip:][:strip], turns[0], turns[1])
	}
}

// transposeQuadsGo sets dst to sign times the transpose of the m×n src.
// The assembly needs m and n to be multiples of 4.
func transposeQuadsGo(dst, src []float64, ldd, lds, m, n int, sign float64) {
	for j := range n {
		for i := range m {
			dst[j*ldd+i] = sign * src[i*lds+j]
		}
	}
}

// tileGo sets C = alpha A B + beta C, for 0 < m ≤ tileRows, 0 < n ≤ tileCols()
// and k > 0. Entry (i, p) of A is a[i*ai+p*ak]. If beta is 0, C is not read.
func tileGo(c, a, b []float64, ldc, ai, ak, ldb, m, n, k int, alpha, beta float64) {
	j1, j2, j3 := min(1, n-1), min(2, n-1), min(3, n-1)
	for i := range m {
		var s0, s1, s2, s3 float64
		for p := range k {
			f, row := a[i*ai+p*ak], b[p*ldb:]
			s0, s1, s2, s3 = s0+f*row[0], s1+f*row[j1], s2+f*row[j2], s3+f*row[j3]
		}
		sums, row := [...]float64{s0, s1, s2, s3}, c[i*ldc:][:n]
		if beta == 0 {
			clear(row)
		}
		for j := range row {
			row[j] = alpha*sums[j] + beta*row[j]
		}
	}
}

// gatherMinorsGo copies the minors of count subsets of k items from a's lower
// triangle. Neither number is 0. In Go a batch has one lane, and its items start at every width.
func gatherMinorsGo(minors, a []float64, items []uint16, lda, width, k, count int) {
	for s := range count {
		subset, minor := items[s*width:][:k], minors[s*triangle(k):]
		for i, p := range subset {
			for j, q := range subset[:i+1] {
				minor[triangle(i)+j] = a[int(p)*lda+int(q)]
			}
		}
	}
}

// scatterMinorsGo subtracts each minor, times its weight, from a's lower triangle.
func scatterMinorsGo(minors, a, weights []float64, items []uint16, lda, width, k, count int) {
	for s, w := range weights[:count] {
		subset, minor := items[s*width:][:k], minors[s*triangle(k):]
		for i, p := range subset {
			for j, q := range subset[:i+1] {
				a[int(p)*lda+int(q)] -= w * minor[triangle(i)+j]
			}
		}
	}
}

// complementRowGo sets l to from − entry·factors, and g to zero.
func complementRowGo(l, g, from, factors []float64, entry float64) {
	for j := range l {
		l[j], g[j] = from[j]-entry*factors[j], 0
	}
}

// foldRowGo adds g to to, and factor·g to product. It returns gᵀ factors.
func foldRowGo(g, to, factors, product []float64, factor float64) (sum float64) {
	for j, x := range g {
		to[j] += x
		product[j] += factor * x
		sum += x * factors[j]
	}
	return sum
}

// factorMinorsGo finds each minor's log-determinant, or −Inf if a pivot is too small.
func factorMinorsGo(minors, logDets, work []float64, k int) {
	for s := range logDets {
		logDets[s] = eliminate(minors[s*triangle(k):], work, k, false)
	}
}

// sweepMinorsGo is factorMinorsGo, and leaves minus its inverse in each minor that has one.
func sweepMinorsGo(minors, logDets, work []float64, k int) {
	for s := range logDets {
		logDets[s] = eliminate(minors[s*triangle(k):], work, k, true)
	}
}

// triangle returns the number of entries in the first k rows of a lower triangle.
func triangle(k int) int { return k * (k + 1) / 2 }

// rounding bounds the error in a diagonal entry while a k×k matrix is
// factorised. A pivot must exceed its own, plus f² times that of each earlier
// row of which f times was taken from it. This judges the correlations alone.
func rounding(k int, diagonal float64) float64 {
	return max(4*eps*float64(k)*diagonal, 0x1p-1022)
}

// eliminate returns the log-determinant of a minor. With invert it sweeps the
// whole of the packed triangle a, which leaves minus the inverse there.
func eliminate(a, work []float64, k int, invert bool) (logDet float64) {
	noise, least, column := work[:k], work[k:2*k], work[2*k:3*k]
	for i := range noise {
		noise[i] = rounding(k, a[triangle(i)+i])
	}
	copy(least, noise)
	mantissa, exponent := 1.0, 0
	for p := range k {
		for i := range column {
			at := triangle(max(i, p)) + min(i, p)
			column[i], a[at] = a[at], 0
		}
		pivot, first := column[p], p+1
		if !(pivot > least[p]) {
			return math.Inf(-1)
		}
		m, e := math.Frexp(pivot)
		mantissa, exponent = mantissa*2*m, exponent+e-1
		if invert {
			column[p], first = -1, 0 // the update then also fills row and column p
		}
		for i := first; i < k; i++ {
			f := column[i] / pivot
			least[i] += f * noise[p] * f
			axpyGo(column[first:i+1], a[triangle(i)+first:], -f)
		}
	}
	return math.Log(mantissa) + float64(exponent)*math.Ln2
}
