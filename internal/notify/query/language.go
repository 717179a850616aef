package query

import (
	"net/url"
	"strings"
)

// language chooses the stemmer for words in the Latin script. Cyrillic words are stemmed as Russian in any.
type language uint8

const (
	english language = iota
	italian
	german
	french
	spanish
	portuguese
	dutch
	unstemmed
	languages
)

// maxWordsSampled bounds the words from which a language is guessed.
const maxWordsSampled = 300

// namedLanguage reads a tag ("it-IT", "it_IT", "ita") or a name, and reports whether it names a language.
func namedLanguage(tag string) (language, bool) {
	tag = strings.ToLower(strings.TrimSpace(tag))
	if end := strings.IndexAny(tag, "-_,; "); end >= 0 {
		tag = tag[:end]
	}
	switch tag {
	case "en", "eng", "english":
		return english, true
	case "it", "ita", "italian", "italiano":
		return italian, true
	case "de", "deu", "ger", "german", "deutsch":
		return german, true
	case "fr", "fra", "fre", "french", "français":
		return french, true
	case "es", "spa", "spanish", "español":
		return spanish, true
	case "pt", "por", "portuguese", "português":
		return portuguese, true
	case "nl", "nld", "dut", "dutch", "nederlands":
		return dutch, true
	case "ru", "rus", "uk", "be", "bg", "zh", "ja", "ko", "th", "ar", "fa", "he", "el", "hi":
		return english, true // the Latin words among another script are mostly English
	case "und", "mul", "zxx":
		return unstemmed, false
	}
	return unstemmed, len(tag) == 2 || len(tag) == 3
}

// guessLanguage goes by the commonest words of each language. Where they leave a choice, as in a
// short title, the country of the address decides, then Italian's endings, and last English.
func guessLanguage(tokens []token, address string) language {
	var votes [languages]int
	const wordWeight = 4
	polled, vowelEndings := 0, 0
	for _, t := range tokens[:min(len(tokens), maxWordsSampled)] {
		if t.roles&prose == 0 {
			continue
		}
		for l, set := english, commonIn(t.word); set != 0; l, set = l+1, set>>1 {
			votes[l] += wordWeight * int(set&1)
		}
		if last := t.word[len(t.word)-1]; len(t.word) > 3 && last >= 'a' && last <= 'z' && last != 'e' {
			polled++
			if last == 'a' || last == 'i' || last == 'o' {
				vowelEndings++
			}
		}
	}
	if l, ok := countryLanguage(address); ok {
		votes[l] += 2
	}
	if polled >= 2 && vowelEndings*4 >= polled*3 {
		votes[italian]++
	}
	best := english
	for l := range unstemmed {
		if votes[l] > votes[best] {
			best = l
		}
	}
	return best
}

func countryLanguage(address string) (language, bool) {
	parsed, err := url.Parse(address)
	if err != nil {
		return english, false
	}
	switch host := parsed.Hostname(); host[strings.LastIndexByte(host, '.')+1:] {
	case "it":
		return italian, true
	case "de", "at":
		return german, true
	case "fr":
		return french, true
	case "es", "mx", "ar", "cl":
		return spanish, true
	case "pt", "br":
		return portuguese, true
	case "nl":
		return dutch, true
	}
	return english, false
}

// commonIn returns a bit for each language of which a word is among the commonest.
func commonIn(word string) uint8 {
	const en, it, de, fr, es, pt, nl = 1 << english, 1 << italian, 1 << german, 1 << french, 1 << spanish, 1 << portuguese, 1 << dutch
	switch word {
	case "the", "and", "of", "to", "for", "with", "that", "this", "are", "from", "you", "your", "it", "by", "at", "be", "have", "has", "how", "new", "not":
		return en
	case "di", "che", "della", "delle", "degli", "dei", "dell", "nel", "nella", "alla", "gli", "sono", "per", "piu", "anche", "sul", "dal", "ai":
		return it
	case "und", "das", "mit", "fur", "ist", "von", "nicht", "ein", "eine", "auf", "im", "zu", "dem", "sich", "auch", "bei", "zum", "zur", "sind":
		return de
	case "les", "et", "une", "pour", "dans", "est", "sur", "avec", "au", "aux", "du", "pas", "sont", "vous", "ce":
		return fr
	case "el", "los", "las", "y", "sus", "pero", "muy":
		return es
	case "em", "uma", "nao", "os", "ao", "dos", "sao":
		return pt
	case "het", "een", "van", "voor", "niet", "zijn", "op", "met", "ook", "naar":
		return nl
	case "in":
		return en | it | de | nl
	case "is":
		return en | nl
	case "de":
		return fr | es | pt | nl
	case "la", "un":
		return it | fr | es
	case "il", "le":
		return it | fr
	case "del", "con", "una", "al":
		return it | es
	case "der", "die", "den":
		return de | nl
	case "des":
		return de | fr
	case "en":
		return fr | es | nl
	case "que":
		return fr | es | pt
	case "para", "por", "como":
		return es | pt
	}
	return 0
}
