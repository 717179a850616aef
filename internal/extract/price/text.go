package price

import (
	"cmp"
	"strings"
	"unicode"
)

// Text reads the first price in text that was written for people. It prefers a number that stands
// beside a currency, and never takes a percentage.
func Text(text string, in Locale) (Price, bool) {
	text = normalize(text)
	var first Price
	for at := 0; at < len(text); {
		skip := strings.IndexAny(text[at:], "0123456789")
		if skip < 0 {
			break
		}
		start, end := numberAt(text, at+skip)
		at = end
		if strings.HasPrefix(strings.TrimLeft(text[end:], " "), "%") {
			continue
		}
		found, ok := priceAt(text, start, end, in)
		if ok && found.Symbol != "" {
			// In "10 - 20 €" the currency belongs to both.
			if before := strings.TrimRight(text[:start], " "); first.Amount != "" && strings.HasSuffix(before, "-") {
				found.Amount = first.Amount
			}
			return found, true
		}
		if ok && first.Amount == "" {
			first = found
		}
	}
	return first, first.Amount != ""
}

// normalize writes the digits, spaces, dashes and separators of all scripts in ASCII.
func normalize(text string) string {
	text = strings.Map(func(r rune) rune {
		for _, zero := range [...]rune{'٠', '۰', '०', '০', '０'} {
			if r >= zero && r <= zero+9 {
				return '0' + r - zero
			}
		}
		switch r {
		case '’', 'ʼ', '٬':
			return '\''
		case '٫', '．':
			return '.'
		case '，':
			return ','
		case '–', '—', '−':
			return '-'
		}
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, text[:min(len(text), maxText)])
	return strings.Join(strings.Fields(text), " ")
}

// numberAt returns the extent of the number whose first digit is at the offset, separators included.
func numberAt(text string, digit int) (start, end int) {
	start, end = digit, digit+countDigits(text[digit:])
	if digit > 0 && text[digit-1] == '.' && !endsInLetter(text[:digit-1]) && !strings.HasSuffix(text[:digit-1], "/") {
		return digit - 1, end
	}
	for grouping := end-start <= 3; end < len(text); {
		rest := text[end+1:]
		switch digits := countDigits(rest); {
		case (text[end] == '.' || text[end] == ',') && digits > 0:
			end, grouping = end+1+digits, false
		case (text[end] == ' ' || text[end] == '\'') && digits == 3 && grouping:
			end += 1 + digits
		case (text[end] == '.' || text[end] == ',') && startsWithCents(rest, " "): // "19, 99"
			return start, end + len(", 99")
		case text[end] == ' ' && (startsWithCents(rest, ",") || startsWithCents(rest, ".")): // "19 ,99"
			return start, end + len(" ,99")
		default:
			return start, end
		}
	}
	return start, end
}

// startsWithCents reports whether text starts with the separator and two digits that end a number.
func startsWithCents(text, separator string) bool {
	cents, found := strings.CutPrefix(text, separator)
	if !found || countDigits(cents) != 2 {
		return false
	}
	rest := strings.TrimLeft(cents[2:], " ")
	return rest == "" || rest[0] == '*' || symbolAtStart(rest) != "" && countDigits(strings.TrimLeft(rest[len(symbolAtStart(rest)):], " ")) == 0
}

func priceAt(text string, start, end int, in Locale) (Price, bool) {
	number, before, after := text[start:end], strings.TrimRight(text[:start], " :"), text[end:]
	whole := !strings.ContainsAny(number, ".,")
	if whole && startsWithCents(after, " ") { // raised cents: "19 99 €"
		number, after, whole = number+"."+after[1:3], after[3:], false
	}
	after = strings.TrimLeft(after, " .,-")
	symbol := symbolAtEnd(before)
	before = before[:len(before)-len(symbol)]
	if symbol == "" {
		symbol = symbolAtStart(after)
		after = after[len(symbol):]
		if cents := strings.TrimLeft(after, " "); whole && symbol == "€" && startsWithCents(cents, "") { // "19€99"
			number, after = number+"."+cents[:2], cents[2:]
		}
	}
	in.Currency = cmp.Or(in.Currency, Code(symbol, in.Language))
	amount, ok := amountOf(number, in)
	alone := !strings.ContainsFunc(before+after, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	return Price{Amount: amount, Symbol: symbol, Alone: alone}, ok
}

// amountOf tells the decimal mark from the marks that group digits. It refuses what fits neither, such as a date.
func amountOf(number string, in Locale) (string, bool) {
	number = strings.ReplaceAll(strings.ReplaceAll(number, " ", ""), "'", "")
	whole, fraction := number, ""
	if last := strings.LastIndexAny(number, ".,"); last >= 0 && isDecimalMark(number[:last], number[last], number[last+1:], in) {
		whole, fraction = number[:last], number[last+1:]
	}
	groups := strings.FieldsFunc(whole, func(r rune) bool { return r == '.' || r == ',' })
	for i, group := range groups {
		// India groups by two, except for the last three digits.
		if i > 0 && len(group) != 3 && (len(group) != 2 || i == len(groups)-1) {
			return "", false
		}
	}
	amount := decimal(strings.Join(groups, ""), fraction)
	return amount, len(amount) <= maxDigits
}

// isDecimalMark decides about the last point or comma in a number.
func isDecimalMark(before string, mark byte, after string, in Locale) bool {
	switch {
	case len(after) != 3:
		return true
	case strings.IndexByte(before, mark) >= 0:
		return false
	case len(before) > 3 || strings.Trim(before, "0") == "":
		return true
	}
	switch decimals(in.Currency) {
	case 0:
		return false
	case 3:
		return mark == '.' || mark == decimalMark(in.Language)
	}
	// Fuel is priced in thousandths, but nobody writes a third decimal to say that it is zero.
	return mark == decimalMark(in.Language) && after[2] != '0'
}

// decimalMark returns the mark of a language, or 0 where that is not known or depends on the region.
func decimalMark(tag string) byte {
	language, region := splitTag(tag)
	switch {
	case region == "CH" || region == "LI" || region == "MX":
		return '.'
	case language == "es" && region != "ES", region == "ZA":
		return 0
	}
	switch language {
	case "en", "ja", "zh", "ko", "he", "hi", "th", "ms", "fil":
		return '.'
	case "bg", "ca", "cs", "da", "de", "el", "es", "et", "fi", "fr", "hr", "hu", "id", "is", "it", "lt", "lv", "nb", "nl",
		"nn", "no", "pl", "pt", "ro", "ru", "sk", "sl", "sr", "sv", "tr", "uk", "vi":
		return ','
	}
	return 0
}

func splitTag(tag string) (language, region string) {
	language, rest, _ := strings.Cut(strings.ReplaceAll(tag, "_", "-"), "-")
	return strings.ToLower(language), strings.ToUpper(rest[strings.LastIndexByte(rest, '-')+1:])
}
