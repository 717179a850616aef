package price

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"
)

// maxSymbol is the length in bytes of the longest way to write a currency.
const maxSymbol = 14

// Code returns the ISO 4217 code of a currency as people write it, or "" if that does not settle
// it: "$" is a code only on a page whose language names a region.
func Code(symbol, language string) string {
	code, _ := lookup(strings.TrimSpace(symbol))
	if code != "" {
		return code
	}
	switch language, region := splitTag(language); strings.ToLower(strings.TrimSuffix(symbol, ".")) {
	case "$":
		return ofRegion(region)
	case "kr":
		return ofLanguage(language, "sv:SEK da:DKK nb:NOK nn:NOK no:NOK is:ISK")
	case "¥", "￥", "元":
		if region == "TW" {
			return "TWD"
		}
		return ofLanguage(language, "ja:JPY zh:CNY")
	}
	if unit, err := currency.ParseISO(strings.TrimSpace(symbol)); err == nil && unit != currency.XXX {
		return unit.String()
	}
	return ""
}

func ofRegion(region string) string {
	switch region {
	case "US", "CA", "AU", "NZ", "SG", "HK", "TW":
		return region + "D"
	case "CL", "CO":
		return region + "P"
	case "MX":
		return "MXN"
	case "AR":
		return "ARS"
	}
	return ""
}

func ofLanguage(language, pairs string) string {
	for pair := range strings.FieldsSeq(pairs) {
		if tag, code, _ := strings.Cut(pair, ":"); tag == language {
			return code
		}
	}
	return ""
}

// decimals returns how many decimals a currency's prices have.
func decimals(code string) int {
	switch code {
	case "BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND":
		return 3
	case "CLP", "COP", "HUF", "IDR", "IRR", "ISK", "JPY", "KRW", "PYG", "TWD", "UGX", "VND", "XAF", "XOF":
		return 0
	}
	return 2
}

// symbolAtStart returns the longest currency that text starts with, unless it is part of a word.
func symbolAtStart(text string) string {
	for end := min(len(text), maxSymbol); end > 0; end-- {
		if isSymbol(text[:end]) && (!endsInLetter(text[:end]) || !startsWithLetter(text[end:])) {
			return text[:end]
		}
	}
	return ""
}

func symbolAtEnd(text string) string {
	for start := max(len(text)-maxSymbol, 0); start < len(text); start++ {
		if isSymbol(text[start:]) && (!startsWithLetter(text[start:]) || !endsInLetter(text[:start])) {
			return text[start:]
		}
	}
	return ""
}

// startsWithLetter and endsInLetter pass over the scripts that put no space between words.
func startsWithLetter(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return r < 0x2E80 && unicode.IsLetter(r)
}

func endsInLetter(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r < 0x2E80 && unicode.IsLetter(r)
}

func isSymbol(text string) bool {
	if !utf8.ValidString(text) {
		return false
	}
	if r, size := utf8.DecodeRuneInString(text); size == len(text) && unicode.Is(unicode.Sc, r) {
		return r != '¢'
	}
	if len(text) == 3 && text == strings.ToUpper(text) {
		if _, err := currency.ParseISO(text); err == nil {
			return true
		}
	}
	_, known := lookup(text)
	return known
}

// lookup knows the signs and abbreviations of currencies. The code is "" for one that several share.
func lookup(symbol string) (code string, known bool) {
	switch symbol {
	case "R", "Р", "р", "р.", "Br", "K", "L", "Q", "N$":
		return "", true
	}
	switch strings.ToLower(symbol) {
	case "€", "eur", "euro", "euros", "евро":
		return "EUR", true
	case "£":
		return "GBP", true
	case "us$", "u$s", "us $":
		return "USD", true
	case "c$", "ca$", "cad$", "cdn$":
		return "CAD", true
	case "a$", "au$", "au $", "aud$":
		return "AUD", true
	case "nz$":
		return "NZD", true
	case "hk$":
		return "HKD", true
	case "s$", "sg$":
		return "SGD", true
	case "nt$":
		return "TWD", true
	case "mx$":
		return "MXN", true
	case "r$":
		return "BRL", true
	case "rd$":
		return "DOP", true
	case "s/", "s/.":
		return "PEN", true
	case "sfr.", "fr.":
		return "CHF", true
	case "zł", "zl", "pln":
		return "PLN", true
	case "kč", "kc":
		return "CZK", true
	case "ft":
		return "HUF", true
	case "lei":
		return "RON", true
	case "лв", "лв.":
		return "BGN", true
	case "₽", "руб", "руб.", "рублей", "рубля":
		return "RUB", true
	case "₴", "грн", "грн.":
		return "UAH", true
	case "₸", "тг", "тг.":
		return "KZT", true
	case "₺", "tl":
		return "TRY", true
	case "₪", "ש\"ח":
		return "ILS", true
	case "₹":
		return "INR", true
	case "円":
		return "JPY", true
	case "₩", "원":
		return "KRW", true
	case "₫", "đ", "vnđ":
		return "VND", true
	case "฿", "บาท":
		return "THB", true
	case "₱":
		return "PHP", true
	case "₦":
		return "NGN", true
	case "rp", "rp.":
		return "IDR", true
	case "rm":
		return "MYR", true
	case "ksh":
		return "KES", true
	case "kd", "د.ك":
		return "KWD", true
	case "د.إ":
		return "AED", true
	case "ر.س":
		return "SAR", true
	case "kr", "kr.", "rs", "rs.", "kn", "din", "din.", "元", "درهم", "ريال", "ریال", "تومان", "جنيه":
		return "", true
	}
	return "", false
}
