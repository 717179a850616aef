package price

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Role is what the words beside an amount say that it is.
type Role uint8

// The roles of an amount.
const (
	// Asking is the price, for all that the words say.
	Asking Role = iota
	// Reduced is the price during a sale, which makes a higher one just before it a former one.
	Reduced
	// Rate is an instalment, or a price for each month or kilogram, which is the price only where there is no other.
	Rate
	// Untaxed is a price before tax. A shop for businesses shows it first.
	Untaxed
	// Former is an earlier or a recommended price.
	Former
	// Other is a saving, a fee or a threshold.
	Other
)

// The words that tell of an amount. One that ends in * stands for all that start so.
const (
	formerWords = "was were old former* previous* original* list rrp msrp srp retail compare* lowest " +
		"statt uvp vorher bisher ursprünglich* alter niedrigster avant ancien conseillé barré antes anterior pvp pvpr " +
		"prima listino precedente consigliato adviesprijs eerder było najniższa původní pôvodná старая было раньше 原價 原价 定価 정가"
	otherWords = "save saves saving* off discount* coupon* voucher* cashback rebate deposit fee fees spend over above orders minimum worth trade " +
		"shipping delivery postage spar* ersparnis rabatt* gutschein* versand* lieferung pfand bestellwert économi* remise réduction " +
		"livraison frais dès ahorr* descuento envío risparm* sconto spedizione consegna oltre desconto frete portes korting verzend* " +
		"bespaar dostawa wysyłka oszczędz* doprava ušetř* скидк* эконом* выгода доставк* 送料 运费 運費 배송비"
	// askingWords end the reach of the words before them.
	askingWords = reducedWords + " only just today our your nur solo всего " +
		"free kostenlos* gratis gratuit* бесплатн* incl* inkl* with"
	reducedWords = "now sale special reduced jetzt angebotspreis sonderpreis aktionspreis maintenant soldé ahora oferta ora scontato agora nu teraz сейчас теперь"
	// instalmentWords follow a count, as in "3 payments of".
	instalmentWords = "x payments instal* rate raten fois mensualités cuotas plazos parcelas termijnen rat raty платеж* платёж*"
	// extraWords name what is sold on top, if one of forWords leads up to the amount.
	extraWords     = "add warranty insurance protection installation garantie* versicherung assurance garantía seguro aggiungi garanzia гаранти* страховк*"
	forWords       = "for für pour por per a за"
	withoutWords   = "ex excl* without ohne zzgl hors sin senza bez brez без"
	taxWords       = "vat tax* gst mwst ust tva iva btw dph ddv ндс"
	thresholdWords = "from ab dès desde da vanaf od от"
	eachWords      = "/ per a each pro par al por в за"
	periodWords    = "mo mth month* week wk kg g l litre liter 100* monat* mtl mois mes mese mês maand мес* кг"
)

func isAmong(word, list string) bool {
	for known := range strings.FieldsSeq(list) {
		if stem, isStem := strings.CutSuffix(known, "*"); word == stem || isStem && strings.HasPrefix(word, stem) {
			return true
		}
	}
	return false
}

// wordsOf returns the words of a text in lower case, without the names of currencies. A slash is a word too.
func wordsOf(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(text, "/", " / ")), func(r rune) bool {
		return r != '/' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return slices.DeleteFunc(words, func(word string) bool { return len(word) > 1 && isSymbol(word) || word == "usd" || word == "gbp" })
}

// RoleOf judges an amount by the text before and after it, up to the amounts next to it.
func RoleOf(before, after string) Role {
	const reach = 8
	words := wordsOf(strings.ReplaceAll(before[strings.LastIndexAny(before, "!|•·")+1:], "×", " x "))
	if isInstalment(words) {
		return Rate
	}
	isThreshold := false
	for i := len(words) - 1; i >= max(len(words)-reach, 0); i-- {
		switch word := words[i]; {
		case i > 0 && isUntaxed(words[i-1:]):
			return Untaxed
		case isAmong(word, formerWords):
			return Former
		case isAmong(word, otherWords) && (isThreshold || !isWaived(words, i)):
			return Other
		case word == "to" && i > 0 && words[i-1] == "up" && i == len(words)-1, isAmong(word, extraWords) && isAmong(words[len(words)-1], forWords):
			return Other
		case isAmong(word, thresholdWords):
			isThreshold = true
		case isAmong(word, reducedWords) && !isThreshold:
			return cmp.Or(roleByWhatFollows(after), Reduced)
		case isAmong(word, askingWords) && !isThreshold:
			return roleByWhatFollows(after)
		}
	}
	return roleByWhatFollows(after)
}

// isInstalment recognises words that end like "4 interest-free payments of", "12 x" and "10x de".
func isInstalment(words []string) bool {
	for i := max(len(words)-2, 0); i < len(words); i++ {
		count, isTimes := strings.CutSuffix(words[i], "x")
		if i < len(words)-1 && !isAmong(words[i+1], "of da di de von à van po по") {
			continue
		}
		if isTimes && isCount(count) || isAmong(words[i], instalmentWords) && slices.ContainsFunc(words[max(i-3, 0):i], isCount) {
			return true
		}
	}
	return false
}

func isCount(word string) bool { return word != "" && word != "1" && isDigits(word) }

// isWaived reports whether a charge is said to be free or included, as in "free delivery", or a share, as in "20% off".
func isWaived(words []string, i int) bool {
	return i > 0 && (isAmong(words[i-1], askingWords) && !isAmong(words[i-1], "now your today") || isDigits(words[i-1]) && words[i] == "off")
}

func roleByWhatFollows(after string) Role {
	words := wordsOf(after)
	switch {
	case len(words) > 1 && isAmong(words[0], eachWords) && isAmong(words[1], periodWords),
		len(words) > 0 && isAmong(words[0], "monthly monatlich mtl"):
		return Rate
	case isUntaxed(words):
		return Untaxed
	case len(words) == 0 || strings.ContainsAny(after, "+(:,.%"):
		return Asking
	case words[0] == "off", len(words) == 1 && isAmong(words[0], otherWords) && !isAmong(words[0], "save spar*"):
		return Other
	}
	return Asking
}

// Amounts yields the amounts that stand beside a currency in a text, each with its role. The words
// that lead up to the text and those that follow it count too.
func Amounts(lead, text, trail string, in Locale) iter.Seq2[Price, Role] {
	return func(yield func(Price, Role) bool) {
		text := normalize(text)
		for from, at := 0, 0; ; {
			skip := strings.IndexAny(text[at:], "0123456789")
			if skip < 0 {
				return
			}
			start, end := numberAt(text, at+skip)
			at = end
			found, ok := priceAt(text, start, end, in)
			if !ok || found.Symbol == "" || strings.HasPrefix(strings.TrimLeft(text[end:], " "), "%") {
				continue
			}
			if strings.Contains(found.Amount, ".") && !strings.ContainsAny(text[start:end], ".,") { // raised cents are no amount of their own
				end += strings.IndexAny(text[end:], "0123456789") + len("99")
				at = end
			}
			// Words between two amounts tell of the second, unless they make the first a rate.
			after := text[end:] + " " + trail
			role := RoleOf(lead+" "+text[min(from, start):start], after)
			if role == Other && strings.ContainsAny(text[end:], "0123456789") {
				role = RoleOf(lead+" "+text[min(from, start):start], "")
			}
			if sign := strings.TrimSuffix(text[:start], found.Symbol); sign == "-" || strings.TrimSpace(sign) == "+" {
				role = Other
			}
			if !yield(found, role) {
				return
			}
			from, lead = end, ""
		}
	}
}

// AskingIn is Text, but passes over the amounts that their words show not to be the price, if there is another.
func AskingIn(text string, in Locale) (Price, bool) {
	isFirst := true
	for found, role := range Amounts("", text, "", in) {
		if asks := role == Asking || role == Reduced; asks && !isFirst {
			return found, true
		} else if asks || role == Untaxed && isFirst {
			break
		}
		isFirst = false
	}
	return Text(text, in)
}

func isUntaxed(words []string) bool {
	return len(words) > 1 && isAmong(words[0], withoutWords) && isAmong(words[1], taxWords)
}
