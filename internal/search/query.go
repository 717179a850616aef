// Package search is full-text search apart from its store: it reads queries, keeps the index in
// step with the archive, and cuts snippets.
package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/notify/query"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

const (
	maxQueryBytes, maxQueryWords = 1024, 32
	// maxWordBytes is how much of a word is compared.
	maxWordBytes = 128
)

// Parse reads what people type into a search box: words, "phrases", word*, -word and a OR b.
// Any other punctuation parts words, so only a query without a word, or a long one, is an error.
func Parse(text string) (search source.Search, err error) {
	if len(text) > maxQueryBytes {
		return search, errLongSearch.With(maxQueryWords, maxQueryBytes)
	}
	var (
		count           int
		either, negated bool
	)
	for t := range tokens(text) {
		switch {
		case t.is("OR"):
			either = len(search.Clauses) > 0
			continue
		case t.is("NOT"):
			negated = true
			continue
		case t.is("AND"):
			continue
		}
		phrase := source.Phrase{Words: strings.Fields(fold(t.text)), Prefix: t.prefix}
		switch count += len(phrase.Words); {
		case len(phrase.Words) == 0:
			continue
		case negated || t.negated:
			search.Without = append(search.Without, phrase)
		case either:
			last := &search.Clauses[len(search.Clauses)-1]
			*last = append(*last, phrase)
		default:
			search.Clauses = append(search.Clauses, []source.Phrase{phrase})
		}
		either, negated = false, false
	}
	switch {
	case count > maxQueryWords:
		return search, errLongSearch.With(maxQueryWords, maxQueryBytes)
	case len(search.Clauses) == 0:
		return search, errEmptySearch
	}
	return search, nil
}

type token struct {
	text                    string
	quoted, negated, prefix bool
}

func (t token) is(operator string) bool { return t == token{text: operator} }

func isQuote(r rune) bool { return strings.ContainsRune(`"“”„«»`, r) }

// tokens parts a query at spaces and quotes. A quote that is left open ends with the query.
func tokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for {
			if text = strings.TrimSpace(text); text == "" {
				return
			}
			var t token
			if !strings.HasPrefix(text, "--") { // that is the name of an option
				text, t.negated = strings.CutPrefix(text, "-")
			}
			if first, size := utf8.DecodeRuneInString(text); isQuote(first) {
				t.quoted, text = true, text[size:]
			}
			end := strings.IndexFunc(text, func(r rune) bool { return isQuote(r) || !t.quoted && unicode.IsSpace(r) })
			if end < 0 {
				end = len(text)
			}
			if t.text, text = text[:end], text[end:]; t.quoted {
				_, size := utf8.DecodeRuneInString(text)
				text = text[size:]
			}
			t.prefix = strings.HasSuffix(t.text, "*") || strings.HasPrefix(text, "*")
			if !yield(t) {
				return
			}
		}
	}
}

// words are those of subscriptions, cut to a length that every index takes.
func words(text string) iter.Seq[query.Word] {
	return func(yield func(query.Word) bool) {
		for word := range query.Words(text) {
			if len(word.Folded) > maxWordBytes {
				word.Folded = strings.ToValidUTF8(word.Folded[:maxWordBytes], "")
			}
			if !yield(word) {
				return
			}
		}
	}
}

// fold returns the words of a text with a space between them.
func fold(text string) string {
	var folded strings.Builder
	folded.Grow(len(text))
	for word := range words(text) {
		folded.WriteByte(' ')
		folded.WriteString(word.Folded)
	}
	return strings.TrimPrefix(folded.String(), " ")
}

var (
	errLongSearch = problem.Define(problem.Invalid, "long_search", problem.Text{
		EN: "a search has at most {1} words and {2} bytes", IT: "una ricerca ha al massimo {1} parole e {2} byte", RU: "в запросе не больше {1} слов и {2} байт",
	})
	errEmptySearch = problem.Define(problem.Invalid, "empty_search", problem.Text{
		EN: `give a word to search for, such as: grant "open call" -closed`,
		IT: `indica una parola da cercare, come: bando "gara aperta" -chiuso`,
		RU: `введите слово для поиска, например: грант "открытый конкурс" -закрыт`,
	})
)
