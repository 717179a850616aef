package main

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/testkit/corpus"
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
}

// set is a group of pages that gets one score.
type set struct {
	name    string
	dir     string
	samples []sample
	compare func(text string, s sample) match
	score   func([]match) float64
	peers   string // published figures
}

func articles() (set, error) {
	s := set{
		name:    "text-articles",
		compare: func(text string, s sample) match { return matchMultisets(shingles(text), shingles(s.Article)) },
		score:   f1OfMeans,
		peers:   "rs-trafilatura 0.967, trafilatura 0.953, Readability.js 0.943 (these pages)",
	}
	var err error
	if s.dir, err = corpus.Find(s.name); err != nil {
		return s, err
	}
	data, err := corpus.ReadFile(filepath.Join(s.dir, "ground-truth.json"))
	if err != nil {
		return s, err
	}
	var byID map[string]sample
	if err := json.Unmarshal(data, &byID); err != nil {
		return s, err
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		page := byID[id]
		page.File = "html/" + id + ".html.gz"
		s.samples = append(s.samples, page)
	}
	return s, nil
}

func snippets() (set, error) {
	s := set{
		name:    "text-snippets",
		compare: func(text string, s sample) match { return matchSnippets(text, s.With, s.Without) },
		score:   f1OfSums,
		peers:   "trafilatura 0.924, magic-html 0.889, jusText 0.862 (all 990 source pages)",
	}
	var err error
	if s.dir, err = corpus.Find(s.name); err == nil {
		s.samples, err = corpus.ReadLines[sample](filepath.Join(s.dir, "expected.jsonl"))
	}
	return s, err
}

// pageTypes returns a set for each of WCXB's seven types of page.
func pageTypes() ([]set, error) {
	dir, err := corpus.Find("text-wcxb")
	if err != nil {
		return nil, err
	}
	samples, err := corpus.ReadLines[sample](filepath.Join(dir, "ground-truth.jsonl.gz"))
	if err != nil {
		return nil, err
	}
	best := map[string]string{
		"article": "0.932", "documentation": "0.932", "service": "0.844", "forum": "0.808",
		"collection": "0.716", "listing": "0.710", "product": "0.641",
	}
	var sets []set
	for _, kind := range slices.Sorted(maps.Keys(best)) {
		sets = append(sets, set{
			name:    "text-wcxb " + kind,
			dir:     dir,
			samples: slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.Type != kind }),
			compare: func(text string, s sample) match {
				return matchMultisets(words(strings.ToLower(text)), words(strings.ToLower(s.Text)))
			},
			score: meanF1,
			peers: "best published " + best[kind] + " (all 1,497 source pages)",
		})
	}
	return sets, nil
}
