package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/freshet/freshet/bench/internal/cms"
)

// step is what an editor does between two crawls, and the events that should follow. Any other event is false.
type step struct {
	name  string
	edits []cms.Edit
	// must holds the events that are required, and may those that are neither required nor false.
	must, may []expected
}

// expected is an event's type, less "freshet.", and its page's path. An empty type is any, and a path may end in *.
type expected struct{ kind, path string }

const siteChanged = "site.changed"

func do(name string, edits ...cms.Edit) step { return step{name: name, edits: edits} }

func (s step) requires(kind string, paths ...string) step {
	for _, path := range paths {
		s.must = append(s.must, expected{kind, path})
	}
	return s
}

func (s step) allows(kind string, paths ...string) step {
	for _, path := range paths {
		s.may = append(s.may, expected{kind, path})
	}
	return s
}

func (s step) changes(paths ...string) step { return s.requires("page.changed", paths...) }
func (s step) creates(paths ...string) step { return s.requires("page.created", paths...) }
func (s step) loses(paths ...string) step   { return s.requires("page.missing", paths...) }

// site requires exactly one site.changed. The home page is compared whole, so it may change too.
func (s step) site() step { return s.requires(siteChanged, "*").allows("page.changed", homes...) }

// perhapsSite is for a change to all pages that says nothing new, where one site.changed and none are both right.
func (s step) perhapsSite() step { return s.allows(siteChanged, "*").allows("page.changed", homes...) }

// listed lets the pages that list posts follow them.
func (s step) listed() step { return s.allows("", listings...).allows("page.changed", "/") }

// relinked lets a new design link listings that the old one did not.
func (s step) relinked() step { return s.allows("page.created", listings...) }

var (
	homes    = []string{"/", "/doku.php", cms.WikiPath("start")}
	listings = []string{"/news/*", "/category/*", "/tag/*", "/author/*", "/2026/*"}
)

// event is what is read of a CloudEvent.
type event struct {
	Type, Subject string
	Baseline      bool
	Data          struct{ Diff, Reason string }
}

func (e expected) matches(got event) bool {
	prefix, open := strings.CutSuffix(e.path, "*")
	samePage := got.Subject == e.path || open && strings.HasPrefix(got.Subject, prefix) || slices.Contains(homes, e.path) && slices.Contains(homes, got.Subject)
	// An item's event repeats what its page's event says.
	return samePage && (e.kind == "" || e.kind == got.Type || strings.HasPrefix(got.Type, "item.") && e.kind != siteChanged)
}

// judge returns the required events that did not come, and the events that should not have.
// Those that a subscription does not deliver count for neither.
func (s step) judge(events []event) (missed []expected, unwanted []event) {
	events = slices.DeleteFunc(slices.Clone(events), func(e event) bool { return e.Baseline || e.Type == "page.reindexed" })
	for _, want := range s.must {
		if !slices.ContainsFunc(events, func(e event) bool { return e.Type == want.kind && want.matches(e) }) {
			missed = append(missed, want)
		}
	}
	seen := map[expected]bool{}
	for _, got := range events {
		key := expected{got.Type, got.Subject}
		repeated := seen[key] && !strings.HasPrefix(got.Type, "item.")
		if repeated || !slices.ContainsFunc(slices.Concat(s.must, s.may), func(e expected) bool { return e.matches(got) }) {
			unwanted = append(unwanted, got)
		}
		seen[key] = true
	}
	return missed, unwanted
}

func (e event) String() string {
	text := fmt.Sprintf("%s %s %s", e.Type, e.Subject, e.Data.Reason)
	shown := 0
	for line := range strings.Lines(e.Data.Diff) {
		if (line[0] == '+' || line[0] == '-') && shown < 8 {
			text += fmt.Sprintf("\n        %.200s", strings.TrimSpace(line))
			shown++
		}
	}
	return text
}
