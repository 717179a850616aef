package noise

import "testing"

func TestSameNumber(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"1,200.50", "1200,5"}: true, {"1\u00a0200,00", "1200"}: true, {"1.200", "1,200"}: true, {"0.500", "0,5"}: true, {"1.200.000", "1200000"}: true,
		{"€12.50", "12,5\u00a0€"}: true, {"2.5%", "2,5 %"}: true, {"€12", "$12"}: false, {"12%", "12"}: false,
		{"1.000", "1"}: false, {"1.200", "1200"}: false, {"007", "7"}: false, {"-5", "5"}: false, {"12.5", "125"}: false, {"a", "a"}: false,
	} {
		if SameNumber(pair[0], pair[1]) != want {
			t.Errorf("%q: want %t", pair, want)
		}
	}
}
