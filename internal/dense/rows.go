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

// ListProducts takes lists of k rows of m, end to end. For each it sets the next len(first)
// products to first times those rows, elementwise, and the next total to their sum.
func ListProducts(products, totals, first []float64, m Matrix, lists []int32, k int) {
	m.mustHave(lists, len(first))
	mustMatch(len(lists), len(totals)*k)
	mustMatch(len(products), len(totals)*len(first))
	if len(lists) == 0 { // the generated loops make at least one pass
		listProductsGo(products, totals, first, m.Data, lists, m.Stride, k)
		return
	}
	listProducts(products, totals, first, m.Data, lists, m.Stride, k)
}

// AddToLists is the way back: for each list, it adds the next len(sum) of x, times
// the next factor, to each of the list's rows of m, and once to sum.
func AddToLists(m Matrix, sum []float64, lists []int32, k int, factors, x []float64) {
	m.mustHave(lists, len(sum))
	mustMatch(len(lists), len(factors)*k)
	mustMatch(len(x), len(factors)*len(sum))
	if len(lists) == 0 {
		addToListsGo(x, factors, sum, m.Data, lists, m.Stride, k)
		return
	}
	addToLists(x, factors, sum, m.Data, lists, m.Stride, k)
}

func listProductsGo(products, totals, first, m []float64, lists []int32, ld, k int) {
	for s := range totals {
		x := products[s*len(first):][:len(first)]
		copy(x, first)
		mulRowsGo(x, m, lists[s*k:][:k], ld)
		totals[s] = totalGo(x)
	}
}

func addToListsGo(x, factors, sum, m []float64, lists []int32, ld, k int) {
	for s, factor := range factors {
		own := x[s*len(sum):][:len(sum)]
		axpyGo(own, sum, factor)
		addToRowsGo(own, m, lists[s*k:][:k], ld, factor)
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
