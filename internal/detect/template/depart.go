package template

import (
	"slices"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// Departure is a block of the template that one page has lost, or whose links it has changed.
type Departure struct {
	key uint64
	// targets are those that the block's links have gained. A lost block has none.
	targets []string
}

// Departures finds the differences that the template would hide, and that may be the page's own.
// A block that a page gains is not among them: it may have come to the other pages weeks ago.
func (t *Template) Departures(before, after []maintext.Block) []Departure {
	still := t.Still(before)
	applied := t.demote(still, blockKey)
	var was, is map[uint64][]string
	var texts map[uint64]int
	var departures []Departure
	for i := range still {
		b := &still[i]
		if !b.Main || applied[i].Main {
			continue
		}
		if was == nil {
			was, is, texts = targetsByKey(before), targetsByKey(after), tallyOf(after).texts
		}
		key := blockKey(b)
		gained := without(is[key], was[key])
		if len(gained) > 0 || len(b.Links) == 0 && substantial(b) && texts[b.Hash] == 0 {
			departures = append(departures, Departure{key, gained})
		}
		delete(is, key) // a text that is repeated departs once
	}
	return departures
}

// Own returns the departures that the other pages show to be this page's alone.
func Own(departures []Departure, witnesses []Witness) []Departure {
	was, is := make([]map[uint64][]string, len(witnesses)), make([]map[uint64][]string, len(witnesses))
	for i, w := range witnesses {
		was[i], is[i] = targetsByKey(w.Before), targetsByKey(w.After)
	}
	return slices.DeleteFunc(slices.Clone(departures), func(d Departure) bool {
		holding, steady := 0, 0
		for i := range witnesses {
			targets, holds := is[i][d.key]
			_, held := was[i][d.key]
			if held && !holds || len(without(d.targets, targets)) < len(d.targets) {
				return true
			}
			if holds {
				holding++
			}
			if holds && slices.Equal(targets, was[i][d.key]) {
				steady++
			}
		}
		if len(d.targets) > 0 {
			return steady == 0 // a link that moves on every page may move on every request
		}
		return holding < 2 || 2*holding <= len(witnesses)
	})
}

// ApplyExcept is Apply, but leaves the departing blocks as they are.
func (t *Template) ApplyExcept(page []maintext.Block, departures []Departure) []maintext.Block {
	applied := t.Apply(page)
	if len(departures) == 0 {
		return applied
	}
	spared := map[uint64]bool{}
	for _, d := range departures {
		spared[d.key] = true
	}
	applied = slices.Clone(applied)
	for i := range page {
		if spared[blockKey(&page[i])] {
			applied[i].Main = page[i].Main
		}
	}
	return applied
}

func targetsByKey(page []maintext.Block) map[uint64][]string {
	targets := make(map[uint64][]string, len(page))
	for i := range page {
		key := blockKey(&page[i])
		targets[key] = append(targets[key], page[i].Links...)
	}
	return targets
}

func without(targets, others []string) []string {
	skip := make(map[string]bool, len(others))
	for _, other := range others {
		skip[other] = true
	}
	return slices.DeleteFunc(slices.Clone(targets), func(target string) bool { return skip[target] })
}
