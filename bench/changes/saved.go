package main

import (
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/freshet/freshet/internal/testkit/corpus"
)

func labelled(body []byte, changed *bool, note string) state {
	s := state{body: body, note: note}
	if changed != nil {
		s.label, s.wanted = map[bool]string{true: "main text changed", false: "main text unchanged"}[*changed], *changed
	}
	return s
}

func series() (watches []watch, err error) {
	dir, err := corpus.Find("change-series")
	if err != nil {
		return nil, err
	}
	steps, err := corpus.ReadLines[struct {
		Page, File string
		Changed    *bool `json:"main_text_changed"`
	}](filepath.Join(dir, "steps.jsonl"))
	if err != nil {
		return nil, err
	}
	files, err := corpus.ReadArchive(filepath.Join(dir, "html.tar.zst"))
	for _, step := range steps {
		if len(watches) == 0 || watches[len(watches)-1].name != step.Page {
			watches = append(watches, watch{name: step.Page})
		}
		w := &watches[len(watches)-1]
		w.states = append(w.states, labelled(files[path.Clean(step.File)], step.Changed, step.File))
	}
	return watches, err
}

// sectionLabelled is the site whose pairs are labelled one section of the page at a time, so that
// "unchanged" says nothing of the page.
const sectionLabelled = "://buffer.com/"

func pairs() (watches []watch, err error) {
	dir, err := corpus.Find("change-pairs")
	if err != nil {
		return nil, err
	}
	all, err := corpus.ReadLines[struct {
		Page, URL, Before, After string
		Changed                  bool `json:"main_text_changed"`
	}](filepath.Join(dir, "pairs.jsonl"))
	for _, p := range all {
		before, errBefore := corpus.ReadFile(filepath.Join(dir, p.Before))
		after, errAfter := corpus.ReadFile(filepath.Join(dir, p.After))
		if err = errors.Join(err, errBefore, errAfter); p.Changed || !strings.Contains(p.URL, sectionLabelled) {
			watches = append(watches, watch{p.Page, []state{{body: before}, labelled(after, &p.Changed, p.After)}})
		}
	}
	return watches, err
}
