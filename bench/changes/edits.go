package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/freshet/freshet/internal/testkit/corpus"
)

const (
	outside = "a word outside the labelled text"
	// shingle words in a row must be in the labelled text for them to count as inside it.
	shingle = 4
)

var word = regexp.MustCompile(`&#?\w+;|[\p{L}\p{N}]+`)

// span is a word in a page's source.
type span struct {
	from, to int
	text     string
	inside   bool
}

// singleEdits makes three watches of each page of a corpus: a word and a digit edited inside its labelled text, and a word outside.
func singleEdits(name string, seed uint64) (watches []watch, err error) {
	dir, err := corpus.Find(name)
	if err != nil {
		return nil, err
	}
	read, err := corpus.Pages(dir)
	if err != nil {
		return nil, err
	}
	pages, err := corpus.ReadLines[struct {
		File string
		Main string `json:"main_content"`
	}](filepath.Join(dir, "ground-truth.jsonl.gz"))
	random := rand.New(rand.NewPCG(seed, 0))
	for _, page := range pages {
		body, err := read(page.File)
		if err != nil {
			return nil, err
		}
		words := wordsOf(body, page.Main)
		edit := func(label string, fits func(span) bool, replace func(string) string) {
			candidates := slices.DeleteFunc(slices.Clone(words), func(s span) bool { return !fits(s) })
			if len(candidates) == 0 || page.Main == "" {
				return
			}
			s := candidates[random.IntN(len(candidates))]
			edited := slices.Concat(body[:s.from], []byte(replace(s.text)), body[s.to:])
			note := fmt.Sprintf("%q in %q", s.text, body[max(s.from-120, 0):min(s.to+40, len(body))])
			watches = append(watches, watch{page.File, []state{{body: body}, {body: edited, label: label, wanted: s.inside, note: note}}})
		}
		hasDigit := func(s span) bool { return strings.ContainsAny(s.text, "0123456789") }
		otherWord := func(string) string { return "zebra" }
		edit("a word inside the labelled text", func(s span) bool { return s.inside && !hasDigit(s) }, otherWord)
		edit("a digit inside the labelled text", func(s span) bool { return s.inside && hasDigit(s) }, func(text string) string {
			at := strings.LastIndexAny(text, "0123456789")
			return text[:at] + string('0'+(text[at]-'0'+3)%10) + text[at+1:]
		})
		edit(outside, func(s span) bool { return !s.inside && !hasDigit(s) }, otherWord)
	}
	return watches, err
}

// wordsOf finds the words of a page's text with a parser that Freshet does not use.
func wordsOf(body []byte, labelledText string) (words []span) {
	tokens, at, unseen := html.NewTokenizer(bytes.NewReader(body)), 0, ""
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		raw := body[at : at+len(tokens.Raw())]
		switch name, _ := tokens.TagName(); {
		case kind == html.StartTagToken && unseen == "" && slices.Contains([]string{"script", "style", "title", "noscript", "template", "svg", "iframe"}, string(name)):
			unseen = string(name)
		case kind == html.EndTagToken && unseen == string(name):
			unseen = ""
		case kind == html.TextToken && unseen == "":
			for _, m := range word.FindAllIndex(raw, -1) {
				if raw[m[0]] != '&' {
					words = append(words, span{from: at + m[0], to: at + m[1], text: string(raw[m[0]:m[1]])})
				}
			}
		}
		at += len(raw)
	}
	labelled, shingles := word.FindAllString(strings.ToLower(labelledText), -1), map[string]bool{}
	for i := shingle; i <= len(labelled); i++ {
		shingles[strings.Join(labelled[i-shingle:i], " ")] = true
	}
	for i := shingle; i <= len(words); i++ {
		var texts []string
		for _, s := range words[i-shingle : i] {
			texts = append(texts, strings.ToLower(s.text))
		}
		for j := i - shingle; j < i && shingles[strings.Join(texts, " ")]; j++ {
			words[j].inside = true
		}
	}
	return words
}
