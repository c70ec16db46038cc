package rank

import (
	"slices"
	"testing"

	"github.com/dppfit/dppfit/internal/score"
	tk "github.com/dppfit/dppfit/internal/testkernel"
)

// Small kernels are listed, so the certificate and the dual are called directly.
func TestCertificatesNeverClaimTooMuch(t *testing.T) {
	complete, duals := 0, 0
	for seed := range 400 {
		r := tk.Seeded(seed)
		l, law, sizes := tk.AnyModel(r, 7+r.IntN(4))
		k, n := spectral{tk.KernelOf(t, l)}, l.SymmetricDim()
		sizes = slices.DeleteFunc(slices.Sorted(slices.Values(sizes)), func(s int) bool { return s == 0 || s == n })
		b := len(k.Block())
		if len(sizes) == 0 || b == 0 {
			continue
		}
		want := tk.EnumeratedRank(l, law, sizes) - max(0, n-b-1)
		p := newProblem(score.Correlations(k.Spectral), blockStrata(b, n-b, law, sizes), b == n)
		work := newBudget(t.Context(), b, true)
		got := p.certify(work)
		if d := p.dual(work); d != nil {
			duals++
			got = max(got, d.certify(work))
			if s, ok := d.closedForm(); ok && s.lower != want {
				t.Errorf("seed %d: the dual's closed form gives %d, want %d", seed, s.lower, want)
			}
		}
		if got > want {
			t.Errorf("seed %d, sizes %v: proved %d, but the rank is %d", seed, sizes, got, want)
		}
		if got == want {
			complete++
		}
	}
	if complete < 150 || duals < 50 {
		t.Errorf("only %d certificates were complete, and %d duals were tried", complete, duals)
	}
}
