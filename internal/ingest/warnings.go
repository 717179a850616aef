package ingest

import (
	"fmt"
	"sync"
)

const maxWarnings = 20

// Warnings gathers a run's warnings, each once. It is safe for concurrent use.
type Warnings struct {
	mu      sync.Mutex
	entries []warning
	dropped int
}

type warning struct {
	text, page string
	others     int
}

// Add adds a warning about the run as a whole.
func (w *Warnings) Add(text string) { w.AddFor("", text) }

// AddFor names the first page that a warning is about, and counts the others.
func (w *Warnings) AddFor(page, text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := range w.entries {
		if w.entries[i].text == text {
			w.entries[i].others++
			return
		}
	}
	if len(w.entries) == maxWarnings {
		w.dropped++
		return
	}
	w.entries = append(w.entries, warning{text: text, page: page})
}

// Lines returns the warnings in the order in which they came.
func (w *Warnings) Lines() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	var lines []string
	for _, e := range w.entries {
		switch {
		case e.page == "":
			lines = append(lines, e.text)
		case e.others == 0:
			lines = append(lines, e.page+": "+e.text)
		default:
			lines = append(lines, fmt.Sprintf("%s and %d more: %s", e.page, e.others, e.text))
		}
	}
	if w.dropped > 0 {
		lines = append(lines, fmt.Sprintf("and %d more warnings", w.dropped))
	}
	return lines
}
