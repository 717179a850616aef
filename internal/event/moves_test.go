package event

import "testing"

func TestTheShareOfAPricesMove(t *testing.T) {
	for _, c := range [][3]string{{"49.9", "39.9", "−20%"}, {"1.1", "0.99", "−10%"}, {"20", "50", "+150%"}, {"100", "100.5", ""}, {"0", "5", ""}, {"", "5", ""}} {
		if got := share(c[0], c[1]); got != c[2] {
			t.Errorf("%s to %s is %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func share(from, to string) string { return Move{Percent: percent(from, to)}.Share() }
