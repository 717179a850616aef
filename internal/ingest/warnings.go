package ingest

import (
	"fmt"
	"sync"

	"github.com/freshet/freshet/internal/problem"
)

const maxWarnings = 20

// Warnings gathers a run's warnings, each once. It is safe for concurrent use.
type Warnings struct {
	mu      sync.Mutex
	entries []warning
	dropped int
}

type warning struct {
	cause  error
	page   string
	others int
}

// Add takes in a warning. It names the first page that the warning is about, and counts the others. page is "" for the run as a whole.
func (w *Warnings) Add(page string, cause error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := range w.entries {
		if w.entries[i].cause.Error() == cause.Error() {
			w.entries[i].others++
			return
		}
	}
	if len(w.entries) == maxWarnings {
		w.dropped++
		return
	}
	w.entries = append(w.entries, warning{cause: cause, page: page})
}

// Lines words the warnings for the command line.
func (w *Warnings) Lines() []string { return problem.Lines(w.all()) }

// Problems returns the warnings in a form that can be stored and redacted.
func (w *Warnings) Problems() (all []*problem.Problem) {
	for _, warning := range w.all() {
		all = append(all, problem.From(warning))
	}
	return all
}

// all returns the warnings in the order in which they came.
func (w *Warnings) all() []error {
	w.mu.Lock()
	defer w.mu.Unlock()
	var all []error
	for _, e := range w.entries {
		switch {
		case e.page == "":
			all = append(all, e.cause)
		case e.others == 0:
			all = append(all, fmt.Errorf("%s: %w", e.page, e.cause))
		default:
			all = append(all, errOnPages.With(e.page, e.others, e.cause))
		}
	}
	if w.dropped > 0 {
		all = append(all, errMoreWarnings.With(w.dropped))
	}
	return all
}

var (
	errOnPages = problem.Define(problem.Unreachable, "warning_on_pages", problem.Text{
		EN: "{1} and {2} more: {3}",
		IT: "{1} e altre {2}: {3}",
		RU: "{1} и ещё {2}: {3}",
	})
	errMoreWarnings = problem.Define(problem.Unreachable, "more_warnings", problem.Text{
		EN: "and {1} more warnings",
		IT: "e altri {1} avvisi",
		RU: "и ещё предупреждений: {1}",
	})
)
