package lbfgs

import "github.com/dppfit/dppfit/internal/dense"

// history holds the last steps s and changes of gradient y, with their inner
// products. The two-loop recursion runs on those products alone, so a direction
// costs two passes over the vectors in place of four.
type history struct {
	engine *dense.Engine
	rows   dense.Matrix // s and y of slot i are rows 2i and 2i+1
	order  []int        // the slots in use, oldest first
	used   int          // slots that have ever been written

	sy, yy       [memory][memory]float64 // s_i·y_j for i no newer than j, and y_i·y_j
	dots, before [2 * memory]float64     // the rows times the gradient, and times the one before
	mix          [2 * memory]float64
}

func (h *history) reset(dim int) {
	if h.rows.Cols != dim {
		if cap(h.rows.Data) < 2*memory*dim {
			h.rows.Data = make([]float64, 2*memory*dim)
		}
		h.rows = dense.FromSlice(2*memory, dim, h.rows.Data[:2*memory*dim])
	}
	h.order, h.used = h.order[:0], 0
}

// add records a step of length·direction, which changed the gradient from old to
// grad. A step without positive curvature would spoil the model, and is left out.
func (h *history) add(direction []float64, length, curvature float64, old, grad []float64) {
	slot := -1
	if curvature > 0 {
		if slot = h.used; slot == memory {
			slot = h.order[0]
			h.order = append(h.order[:0], h.order[1:]...)
		} else {
			h.used++
		}
		s, y := h.rows.Row(2*slot), h.rows.Row(2*slot+1)
		copy(s, direction)
		dense.Scale(length, s)
		copy(y, grad)
		dense.Axpy(-1, old, y)
	}
	h.before = h.dots
	h.engine.MulVec(h.dots[:2*h.used], h.rows.View(0, 0, 2*h.used, h.rows.Cols), dense.N, grad)
	if slot < 0 {
		return
	}
	for _, i := range h.order {
		h.sy[i][slot] = h.dots[2*i] - h.before[2*i]
		h.yy[i][slot] = h.dots[2*i+1] - h.before[2*i+1]
		h.yy[slot][i] = h.yy[i][slot]
	}
	y := h.rows.Row(2*slot + 1)
	h.sy[slot][slot], h.yy[slot][slot] = curvature, dense.Dot(y, y)
	h.order = append(h.order, slot)
}

// descent sets direction = −H grad, for the gradient that add saw last.
func (h *history) descent(direction, grad []float64) {
	if len(h.order) == 0 {
		copy(direction, grad)
		dense.Scale(-1, direction)
		return
	}
	var alpha [memory]float64
	for n := len(h.order) - 1; n >= 0; n-- {
		i := h.order[n]
		sq := h.dots[2*i]
		for _, j := range h.order[n+1:] {
			sq -= alpha[j] * h.sy[i][j]
		}
		alpha[i] = sq / h.sy[i][i]
	}
	// The usual scale is the newest step's alone. A likelihood has a cluster of stiff
	// directions that makes that swing, and the mean saves about a tenth of the evaluations.
	var gamma float64
	for _, i := range h.order {
		gamma += h.sy[i][i] / h.yy[i][i] / float64(len(h.order))
	}
	for n, i := range h.order {
		yr := h.dots[2*i+1]
		for _, j := range h.order {
			yr -= alpha[j] * h.yy[i][j]
		}
		yr *= gamma
		for _, j := range h.order[:n] {
			yr -= h.mix[2*j] * h.sy[j][i]
		}
		h.mix[2*i], h.mix[2*i+1] = yr/h.sy[i][i]-alpha[i], gamma*alpha[i]
	}
	h.engine.MulVec(direction, h.rows.View(0, 0, 2*h.used, h.rows.Cols), dense.T, h.mix[:2*h.used])
	dense.Axpy(-gamma, grad, direction)
}
