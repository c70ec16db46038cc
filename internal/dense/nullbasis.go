package dense

import "slices"

// A NullBasis is an orthonormal basis H of all that is orthogonal to r columns of n rows. It is the
// last n − r columns of their QR factorisation's Q = I − WVᵀ, so a product with it costs 4nr for each column.
type NullBasis struct {
	vt, w, middle Matrix // vt is Vᵀ
	buffers       [3][]float64
}

// Reset takes up what is orthogonal to the columns of u.
func (h *NullBasis) Reset(e *Engine, u Matrix) {
	n, r := u.Rows, u.Cols
	h.vt, h.w, h.middle = Carve(&h.buffers[0], r, n), Carve(&h.buffers[1], n, r), Carve(&h.buffers[2], r, r)
	e.Transpose(h.vt, u)
	for a := range r {
		v := h.vt.Row(a)
		clear(v[:a])
		slices.Reverse(v[a:]) // householder keeps the last entry
		householder(v[a:])
		slices.Reverse(v[a:])
		for b := a + 1; b < r; b++ {
			subtractAlong(h.vt.Row(b)[a:], v[a:])
		}
	}
	// The product of the reflections I − vvᵀ has W = V (I + the strict upper triangle of VᵀV)⁻¹.
	e.Mul(h.middle, 1, h.vt, N, h.vt, T, 0)
	for a := range r {
		clear(h.middle.Row(a)[:a])
		h.middle.Set(a, a, 1)
	}
	e.Invert(h.middle) // its pivots are all 1
	e.Mul(h.w, 1, h.vt, T, h.middle, N, 0)
}

// lower returns the columns of Vᵀ that go with those of H.
func (h *NullBasis) lower() Matrix { return h.vt.View(0, h.vt.Rows, h.vt.Rows, h.vt.Cols-h.vt.Rows) }

// Subtract takes HC from x. Both have r columns.
func (h *NullBasis) Subtract(e *Engine, x, c Matrix) {
	e.Mul(h.middle, 1, h.lower(), N, c, N, 0)
	for a := range c.Rows {
		Axpy(-1, c.Row(a), x.Row(h.vt.Rows+a))
	}
	e.Mul(x, 1, h.w, N, h.middle, N, 1)
}

// Coordinates sets C = Hᵀx. Both have r columns.
func (h *NullBasis) Coordinates(e *Engine, c, x Matrix) {
	e.Mul(h.middle, 1, h.w, T, x, N, 0)
	c.CopyFrom(x.View(h.vt.Rows, 0, c.Rows, c.Cols))
	e.Mul(c, -1, h.lower(), T, h.middle, N, 1)
}

// Basis sets dst to H.
func (h *NullBasis) Basis(e *Engine, dst Matrix) {
	e.Mul(dst, -1, h.w, N, h.lower(), N, 0)
	for a := range dst.Cols {
		dst.Row(h.vt.Rows + a)[a]++
	}
}
