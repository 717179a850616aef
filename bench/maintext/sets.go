package main

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/weburl"
)

// sample is a labelled page.
type sample struct {
	File    string   `json:"file"`
	URL     string   `json:"url"`
	Type    string   `json:"page_type"`
	Text    string   `json:"main_content"`
	Article string   `json:"articleBody"`
	With    []string `json:"with"`
	Without []string `json:"without"`

	body []byte
	fold int
}

// read extracts the page's text.
func (s sample) read(fitting maintext.Fitting) maintext.Text {
	address, _ := weburl.Parse(s.URL) // a page without a usable address is read without one
	return extract.HTML(extract.Input{Body: s.body, ContentType: "text/html", URL: address, Fitting: fitting}).Text
}

// set is a group of pages that gets one score.
type set struct {
	name string

	samples []sample
	compare func(text string, s sample) match
	score   func([]match) float64
	peers   string // published figures
	// weight is what a page counts for in the fit, or 0 to go by its type.
	weight float64
}

// bestPublished is the best F1 on each of WCXB's seven types of page.
var bestPublished = map[string]string{
	"article": "0.932", "documentation": "0.932", "service": "0.844", "forum": "0.808",
	"collection": "0.716", "listing": "0.710", "product": "0.641",
}

func allSets() ([]set, error) {
	samples := map[string][]sample{}
	for _, name := range []string{"text-articles", "text-snippets", "text-wcxb", "text-wcxb-more"} {
		var err error
		if samples[name], err = load(name); err != nil {
			return nil, err
		}
	}
	sets := []set{{
		name:    "text-articles",
		samples: samples["text-articles"],
		compare: func(text string, s sample) match { return matchMultisets(shingles(text), shingles(s.Article)) },
		score:   f1OfMeans,
		weight:  4,
		peers:   "rs-trafilatura 0.967, trafilatura 0.953, Readability.js 0.943 (these pages)",
	}, {
		name:    "text-snippets",
		samples: samples["text-snippets"],
		compare: func(text string, s sample) match { return matchSnippets(text, s.With, s.Without) },
		score:   f1OfSums,
		weight:  0.5,
		peers:   "trafilatura 0.924, magic-html 0.889, jusText 0.862 (all 990 source pages)",
	}}
	for _, name := range []string{"text-wcxb", "text-wcxb-more"} {
		for _, kind := range slices.Sorted(maps.Keys(bestPublished)) {
			sets = append(sets, set{
				name:    name + " " + kind,
				samples: slices.DeleteFunc(slices.Clone(samples[name]), func(s sample) bool { return s.Type != kind }),
				compare: func(text string, s sample) match {
					return matchMultisets(words(strings.ToLower(text)), words(strings.ToLower(s.Text)))
				},
				score: meanF1,
				peers: "best published " + bestPublished[kind] + " (all 1,497 source pages)",
			})
		}
	}
	return sets, nil
}

// load reads a corpus's labels and pages.
func load(name string) ([]sample, error) {
	dir, err := corpus.Find(name)
	if err != nil {
		return nil, err
	}
	read, err := corpus.Pages(dir)
	if err != nil {
		return nil, err
	}
	var samples []sample
	switch name {
	case "text-articles":
		samples, err = readArticles(filepath.Join(dir, "ground-truth.json"))
	case "text-snippets":
		samples, err = corpus.ReadLines[sample](filepath.Join(dir, "expected.jsonl"))
	default:
		samples, err = corpus.ReadLines[sample](filepath.Join(dir, "ground-truth.jsonl.gz"))
	}
	for i := 0; i < len(samples) && err == nil; i++ {
		page := &samples[i]
		page.body, err = read(page.File)
		page.fold = foldOf(*page)
	}
	return samples, err
}

func readArticles(path string) (samples []sample, err error) {
	data, err := corpus.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var byID map[string]sample
	err = json.Unmarshal(data, &byID)
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		page := byID[id]
		page.File = "html/" + id + ".html.gz"
		samples = append(samples, page)
	}
	return samples, err
}
