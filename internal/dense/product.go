package dense

import "math"

// An Op says whether an operand is transposed.
type Op bool

// An operand as it is, and transposed.
const (
	N Op = false
	T Op = true
)

// shape returns the shape of op(A) for an r×c matrix A, or the reverse.
func (op Op) shape(r, c int) (rows, cols int) {
	if op == T {
		return c, r
	}
	return r, c
}

const (
	tileRows   = 6       // rows of C that the kernel keeps in registers
	blockCols  = 128     // columns of the block of B that stays in the second cache
	blockDepth = 384     // its most rows
	nearby     = 1 << 15 // an operand of so few entries is read where it lies
	grain      = 1 << 17 // multiplications that repay one more thread
	firstGrain = 1 << 16 // and those that repay the second
)

// tileCols returns the columns of C that the kernel keeps in registers.
func tileCols() int { return max(lanes*lanes/2, 4) }

// Mul sets C = alpha op(A) op(B) + beta C. C shares no entry with A or B, and
// is not read if beta is 0.
func (e *Engine) Mul(c Matrix, alpha float64, a Matrix, ta Op, b Matrix, tb Op, beta float64) {
	e.mul(c, alpha, a, ta, b, tb, beta, false)
}

// MulLower is Mul in half the time, but leaves C undefined above its diagonal.
func (e *Engine) MulLower(c Matrix, alpha float64, a Matrix, ta Op, b Matrix, tb Op, beta float64) {
	e.mul(c, alpha, a, ta, b, tb, beta, true)
}

func (e *Engine) mul(c Matrix, alpha float64, a Matrix, ta Op, b Matrix, tb Op, beta float64, lower bool) {
	m, n := c.Rows, c.Cols
	_, k := ta.shape(a.Rows, a.Cols)
	a.mustBe(ta.shape(m, k))
	b.mustBe(tb.shape(k, n))
	c.mustBe(m, n)
	if m == 0 || n == 0 || k == 0 {
		if beta == 0 {
			c.Zero()
		}
		for i := range m {
			scale(c.Row(i), beta)
		}
		return
	}
	if ta == T && m*k > 4*nearby && n > tileCols() {
		at := Carve(&e.transposed, m, k)
		e.Transpose(at, a)
		a, ta = at, N
	}
	p := &e.product
	p.c, p.a, p.b, p.tb, p.k, p.alpha, p.beta, p.lower, p.scratch = c, a.Data, b, tb, k, alpha, beta, lower, e.scratch
	p.ai, p.ak = ta.shape(a.Stride, 1)
	p.blocks, p.bands = ceilDiv(n, blockCols), 1

	// Each band packs B again, so there are only enough to share the work evenly.
	threads := min(e.pool.Threads(), max(m*n*k/grain, min(2, 1+m*n*k/firstGrain)))
	if threads > 1 {
		share := 4
		if lower {
			share = 8
		}
		p.bands = min(threads, ceilDiv(share*threads, p.blocks))
	}
	e.poolIf(threads > 1).Run(p.bands*p.blocks, p)
}

// A product cuts C into bands of rows and blocks of columns. The cuts depend on
// the threads, but no entry's arithmetic depends on the cuts.
type product struct {
	c, b          Matrix
	a             []float64
	ai, ak, k     int // entry (i, p) of op(A) is a[i*ai+p*ak], for p < k
	tb            Op
	alpha, beta   float64
	lower         bool
	bands, blocks int
	scratch       [][]float64
}

// cut returns the first row of a band.
func (p *product) cut(band int) int {
	share := float64(band) / float64(p.bands)
	if p.lower {
		share = math.Sqrt(share)
	}
	return min(roundUp(int(share*float64(p.c.Rows)), tileRows), p.c.Rows)
}

func (p *product) Do(piece, worker int) {
	top, bottom, left := 0, p.c.Rows, piece%p.blocks*blockCols
	if p.bands > 1 {
		top, bottom = p.cut(piece/p.blocks), p.cut(piece/p.blocks+1)
	}
	right := min(left+blockCols, p.c.Cols)
	if p.lower {
		top, right = max(top, left), min(right, bottom)
	}
	if top >= bottom || left >= right {
		return
	}
	width, depth, beta := tileCols(), p.k, p.beta
	if depth > blockDepth {
		depth = roundUp(ceilDiv(p.k, ceilDiv(p.k, blockDepth)), line)
	}
	for from := 0; from < p.k; from += depth {
		k := min(depth, p.k-from)
		b, ldb, step := p.panels(from, k, left, right, worker)
		for i := top; i < bottom; i += tileRows {
			m, end := min(tileRows, bottom-i), right
			if p.lower {
				end = min(right, roundUp(i+m, line))
			}
			c, a := p.c.Data[i*p.c.Stride:], p.a[i*p.ai+from*p.ak:]
			for j := left; j < end; j += width {
				tile(c[j:], a, b[(j-left)*step:], p.c.Stride, p.ai, p.ak, ldb, m, min(width, end-j), k, p.alpha, beta)
			}
		}
		beta = 1
	}
}

// panels returns k rows of op(B) between two columns, as panels one tile wide.
// The panel of column left+j starts at b[j*step], and its stride is ldb.
func (p *product) panels(from, k, left, right, worker int) (b []float64, ldb, step int) {
	if p.tb == N && (p.k*p.c.Cols <= nearby || p.c.Rows <= 2*tileRows) {
		return p.b.Data[from*p.b.Stride+left:], p.b.Stride, 1
	}
	width := tileCols()
	b = grow(&p.scratch[worker], k*roundUp(right-left, width))
	if p.tb == T {
		for j := left; j < right; j += width {
			transposeBlock(b[(j-left)*k:], p.b.Data[j*p.b.Stride+from:], width, p.b.Stride, min(width, right-j), k, 1)
		}
		return b, width, k
	}
	for i := range k {
		row := p.b.Row(from + i)[left:right]
		for j := 0; j < len(row); j += width {
			copy(b[j*k+i*width:][:width], row[j:])
		}
	}
	return b, width, k
}
