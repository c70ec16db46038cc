package dense

// MulAdd adds the elementwise product of x and y to dst.
func MulAdd(dst, x, y []float64) {
	mustMatch(len(dst), len(x))
	mustMatch(len(dst), len(y))
	addProducts(dst, x, y)
}

// DivideBy divides each x[i] by y[i], or sets it to zero if y[i] is not above least.
func DivideBy(x, y []float64, least float64) {
	mustMatch(len(x), len(y))
	divideBy(x, y, least)
}

// Correlate sets dst[k] = Σ_j taps[j] x[k+j]. With the taps reversed, that multiplies
// polynomials. dst shares no memory with the others.
func Correlate(dst, x, taps []float64) {
	if len(taps) == 0 || len(x) < len(dst)+len(taps)-1 {
		panic(errShape)
	}
	correlate(dst, x, taps)
}

// MulRows multiplies x, elementwise, by some rows of m in turn.
func MulRows(x []float64, m Matrix, rows []int32) {
	m.mustHave(rows, len(x))
	if len(rows) > 0 {
		mulRows(x, m.Data, rows, m.Stride)
	}
}

func addProductsGo(dst, x, y []float64) {
	for i := range dst {
		dst[i] += x[i] * y[i]
	}
}

func divideByGo(x, y []float64, least float64) {
	for i, v := range y {
		x[i] /= v
		if !(v > least) {
			x[i] = 0
		}
	}
}

func correlateGo(dst, x, taps []float64) {
	for k := range dst {
		dst[k] = dotGo(taps, x[k:])
	}
}

func mulRowsGo(x, m []float64, rows []int32, ld int) {
	for _, i := range rows {
		mulToGo(x, x, m[int(i)*ld:])
	}
}
