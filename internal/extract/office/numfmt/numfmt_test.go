package numfmt

import "testing"

// The expected texts are those that LibreOffice 7.4 shows.
func TestShow(t *testing.T) {
	const accounting = `_-* #,##0.00\ "€"_-;\-* #,##0.00\ "€"_-;_-* "-"??\ "€"_-;_-@_-`
	for _, c := range []struct {
		code   string
		number float64
		want   string
	}{
		{"General", 0.30000000000000004, "0.3"}, {"0.00", 2.675, "2.68"}, {"#,##0.00 [$€-407]", 1234567.891, "1,234,567.89 €"},
		{`"$"#,##0.00_);[Red]\("$"#,##0.00\)`, -1234.5, "($1,234.50)"}, {"0%", 0.256, "26%"}, {"0.0%", -0.0712, "-7.1%"},
		{"0.00E+00", 12345.678, "1.23E+04"}, {`#,##0,"k"`, 1234567, "1,235k"}, {"00000", 123, "00123"}, {"000-0000", 5551234, "555-1234"},
		{"#.##", 0.5, ".5"}, {"0.0#", 3, "3.0"}, {accounting, 0, "- €"}, {accounting, -5, "-5.00 €"}, {`[>=1000]0.0,"K";0`, 2500, "2.5K"},
		{`0.00" kg"`, -3, "-3.00 kg"}, {"@", 12, "12"}, {`General" m"`, 1.5, "1.5 m"}, {`0;-0;"free"`, 0, "free"},
		{"yyyy-mm-dd", 46112, "2026-03-31"}, {"dd/mm/yyyy hh:mm", 46112.75, "31/03/2026 18:00"}, {"ddd, mmm d, yy", 46112, "Tue, Mar 31, 26"},
		{`[$-409]mmmm\ d\,\ yyyy;@`, 46112, "March 31, 2026"}, {"h:mm AM/PM", 0.5625, "1:30 PM"}, {"[h]:mm:ss", 1.5, "36:00:00"}, {"mm:ss.0", 0.00071, "01:01.3"},
	} {
		if got := Parse(c.code).Show(c.number, false); got != c.want {
			t.Errorf("%s shows %v as %q, want %q", c.code, c.number, got, c.want)
		}
	}
}

func TestDatesFrom1904(t *testing.T) {
	if got := BuiltIn("14").Show(46112-1462, true); got != "2026-03-31" {
		t.Errorf("got %s", got)
	}
}

func FuzzShow(f *testing.F) {
	f.Add(`[<0]#,##0.0#E+00%,;[h]:mm:ss.00 AM/PM;# ?/?;@`, 1.5)
	f.Fuzz(func(t *testing.T, code string, number float64) {
		if got := Parse(code).Show(number, false); len(got) > 10_000 {
			t.Errorf("%q shows %v in %d bytes", code, number, len(got))
		}
	})
}
