package main

import (
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/freshet/freshet/bench/internal/prose"
	"github.com/freshet/freshet/internal/service/pages"
)

type kindOfSearch struct {
	name string
	next func() pages.SearchRequest
}

// kindsOfSearch draws words from running text, so common ones, which cost most, come up as often as they occur.
func kindsOfSearch(text *prose.Text) []kindOfSearch {
	random, letters := rand.New(rand.NewPCG(2, 2)), regexp.MustCompile(`[A-Za-z0-9]+`)
	// draw returns n words of one paragraph: in a row, or else of four letters or more.
	draw := func(n int, inRow bool) string {
		for {
			var words []string
			for _, word := range letters.FindAllString(strings.ToLower(prose.Pick(random, text.Paragraphs)), -1) {
				if inRow || len(word) >= 4 {
					words = append(words, word)
				}
			}
			if len(words) >= n {
				return strings.Join(words[random.IntN(len(words)-n+1):][:n], " ")
			}
		}
	}
	start := func(letters int) string {
		word := draw(1, false)
		return word[:min(letters, len(word))] + "*"
	}
	everywhere := func(name string, query func() string) kindOfSearch {
		return kindOfSearch{name, func() pages.SearchRequest { return pages.SearchRequest{Query: query()} }}
	}
	return []kindOfSearch{
		everywhere("One word", func() string { return draw(1, false) }),
		everywhere("Two words", func() string { return draw(2, false) }),
		everywhere("Five words in a row, with no quotes", func() string { return draw(5, true) }),
		everywhere("A phrase of three words", func() string { return `"` + draw(3, true) + `"` }),
		everywhere("The first four letters of a word", func() string { return start(4) }),
		{"One word, in one source of 50", func() pages.SearchRequest {
			return pages.SearchRequest{Query: draw(1, false), Source: prose.SiteName(random.IntN(prose.Sites))}
		}},
		{"One word, in one organisation of 5", func() pages.SearchRequest {
			return pages.SearchRequest{Query: draw(1, false), Org: prose.OrgName(random.IntN(prose.Orgs))}
		}},
		everywhere("`the`, which every page has", func() string { return "the" }),
		everywhere("`\"of the\"`", func() string { return `"of the"` }),
		everywhere("The first three letters of a word", func() string { return start(3) }),
		everywhere("The first five letters of a word", func() string { return start(5) }),
	}
}
