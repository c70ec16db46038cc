package prose

import "testing"

func TestCountMarksThousands(t *testing.T) {
	for n, want := range map[float64]string{
		0: "0", 999: "999", 1000: "1,000", -123456: "-123,456", 1234567.5: "1,234,567.50", 0.004: "0.004", 1e20: "1e+20",
	} {
		if got := Count(n); got != want {
			t.Errorf("Count(%g) = %q, want %q", n, got, want)
		}
	}
}
