package price

import (
	"math/big"
	"regexp"
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	for _, c := range []struct{ text, language, amount, code string }{
		{"25.000 €", "it", "25000", "EUR"},
		{"25.000 €", "en", "25000", "EUR"},
		{"25.000 KWD", "en", "25", "KWD"},
		{"1,659 €", "de", "1.659", "EUR"},
		{"€1,659", "en", "1659", "EUR"},
		{"Rp 31.505", "en", "31505", "IDR"},
		{"1 499,90 €", "fr", "1499.9", "EUR"},
		{"1\u00a0499,90\u00a0€", "", "1499.9", "EUR"},
		{"1\u202f499,90 €", "", "1499.9", "EUR"},
		{"CHF 1’299.–", "de-CH", "1299", "CHF"},
		{"₹1,23,456.50", "hi", "123456.5", "INR"},
		{"1.234.567,8 zł", "", "1234567.8", "PLN"},
		{"١٢٫٥ د.إ", "ar", "12.5", "AED"},
		{"税込１，９８０円", "ja", "1980", "JPY"},
		{"19€99", "fr", "19.99", "EUR"},
		{"$19 99", "en-CA", "19.99", "CAD"},
		{"$.75", "en", "0.75", ""},
		{"Rs.500", "", "500", ""},
		{"206,- kr", "da", "206", "DKK"},
		{"Save 20% on 2 lamps: £15", "", "15", "GBP"},
		{"10 – 20 €", "", "10", "EUR"},
		{"0,00 €", "", "0", "EUR"},
		{"Call us", "", "", ""},
		{"-30 %", "", "", ""},
		{"01.02.2027", "", "", ""},
	} {
		got, ok := Text(c.text, Locale{Language: c.language})
		if code := Code(got.Symbol, c.language); got.Amount != c.amount || code != c.code || ok != (c.amount != "") {
			t.Errorf("%q in %q: got %q %q, want %q %q", c.text, c.language, got.Amount, code, c.amount, c.code)
		}
	}
}

func TestMarkup(t *testing.T) {
	for value, want := range map[string]string{
		"25.000": "25", "9.99": "9.99", " 0100.50 ": "100.5", "0": "0", "1.5e3": "1500", "15E-3": "0.015",
		"12345678901234567890.01": "12345678901234567890.01", "19,99": "19.99", "1,299.00": "1299", "1.299,00 €": "1299", "20 EUR": "20",
		"": "", "-1": "", "null": "", "on request": "", "1e999999": "",
	} {
		if got, ok := Markup(value, Locale{Language: "it"}); got.Amount != want || ok != (want != "") {
			t.Errorf("%q: got %q, %v, want %q", value, got.Amount, ok, want)
		}
	}
}

func FuzzPrices(f *testing.F) {
	f.Add("1 499,90 €", "$.75", "fr")
	f.Add("1.5e3", "19€99 - ١٢٫٥", "en-US")
	plain := regexp.MustCompile(`^(0|[1-9]\d*)(\.\d*[1-9])?$`)
	f.Fuzz(func(t *testing.T, markup, text, language string) {
		a, okA := Markup(markup, Locale{Language: language})
		b, okB := Text(text, Locale{Language: language})
		if okA && !plain.MatchString(a.Amount) || okB && !plain.MatchString(b.Amount) {
			t.Fatalf("%q or %q is not a plain decimal", a.Amount, b.Amount)
		}
		if !okA || !okB {
			return
		}
		x, _ := new(big.Rat).SetString(a.Amount)
		y, _ := new(big.Rat).SetString(b.Amount)
		if Compare(a.Amount, b.Amount) != x.Cmp(y) {
			t.Errorf("%s and %s are compared wrongly", a.Amount, b.Amount)
		}
		if again, _ := Markup(b.Amount+strings.Repeat(" ", len(language)), Locale{}); again.Amount != b.Amount {
			t.Errorf("%s is read back as %s", b.Amount, again.Amount)
		}
	})
}
