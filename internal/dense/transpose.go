package dense

// Transpose sets dst = srcᵀ. They share no memory.
func (e *Engine) Transpose(dst, src Matrix) {
	dst.mustBe(src.Cols, src.Rows)
	src.mustBe(dst.Cols, dst.Rows)
	e.runTransposition(transposition{dst, src, 1, false})
}

// Mirror sets m's strict upper triangle to sign times the transpose of its strict lower one.
func (e *Engine) Mirror(m Matrix, sign float64) {
	m.mustBe(m.Rows, m.Rows)
	e.runTransposition(transposition{m, m, sign, true})
}

func (e *Engine) runTransposition(t transposition) {
	e.transpose = t
	e.poolIf(t.dst.Rows*t.dst.Cols >= 1<<15).Run(ceilDiv(t.dst.Rows, square), &e.transpose)
}

// square is the side of a block that is transposed within the first cache.
const square = 32

// A transposition fills one band of dst in each piece.
type transposition struct {
	dst, src Matrix
	sign     float64
	mirror   bool
}

func (t *transposition) Do(piece, _ int) {
	dst, src, ldd, lds := t.dst.Data, t.src.Data, t.dst.Stride, t.src.Stride
	top, left := piece*square, 0
	bottom := min(top+square, t.dst.Rows)
	if t.mirror {
		left = bottom
		for i := top; i < bottom; i += 4 {
			next := min(i+4, bottom)
			for r := i; r < next; r++ {
				for c := r + 1; c < next; c++ {
					dst[r*ldd+c] = t.sign * src[c*lds+r]
				}
			}
			if next < bottom {
				transposeBlock(dst[i*ldd+next:], src[next*lds+i:], ldd, lds, bottom-next, 4, t.sign)
			}
		}
	}
	for j := left; j < t.dst.Cols; j += square {
		transposeBlock(dst[top*ldd+j:], src[j*lds+top:], ldd, lds, min(square, t.dst.Cols-j), bottom-top, t.sign)
	}
}

// transposeBlock sets dst to sign times the transpose of the m×n src.
func transposeBlock(dst, src []float64, ldd, lds, m, n int, sign float64) {
	m4, n4 := m&^3, n&^3
	transposeQuads(dst, src, ldd, lds, m4, n4, sign)
	if m4 < m {
		transposeQuadsGo(dst[m4:], src[m4*lds:], ldd, lds, m-m4, n4, sign)
	}
	if n4 < n {
		transposeQuadsGo(dst[n4*ldd:], src[n4:], ldd, lds, m, n-n4, sign)
	}
}
