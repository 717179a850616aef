package main

import (
	"strconv"
	"time"

	"github.com/freshet/freshet/internal/schedule/revisit"
	"github.com/freshet/freshet/internal/source"
)

// freshet drives the product's policy as a run does.
type freshet struct {
	policy   revisit.Policy
	pages    []source.Page
	siblings revisit.Siblings
	stir     revisit.Surge
}

func freshetRule(settings source.Settings) rule {
	return func(pages int) scheduler {
		f := &freshet{policy: revisit.For(&source.Source{Settings: settings}), pages: make([]source.Page, pages)}
		for i := range f.pages {
			f.pages[i].Key = "/" + strconv.Itoa(i)
		}
		return f
	}
}

func (f *freshet) beginRun() {
	f.siblings, f.stir = revisit.Siblings{}, revisit.Surge{}
	for i := range f.pages {
		if !f.pages[i].LastVisited.IsZero() {
			f.siblings.Add(&f.pages[i])
		}
	}
}

func (f *freshet) due(page int, now time.Time) bool { return f.policy.Due(&f.pages[page], now) }

func (f *freshet) visited(page int, changed bool, now time.Time) {
	if !f.pages[page].LastVisited.IsZero() {
		f.stir.Add(&f.pages[page], changed, now)
	}
	f.policy.Visited(&f.pages[page], changed, &f.siblings, now)
	if changed {
		f.pages[page].ChangedAt = now
	}
}

func (f *freshet) dueAfterAll(now time.Time) (pages []int) {
	for i, ripe := 0, f.stir.Threshold(); ripe < 100 && i < len(f.pages); i++ {
		if f.policy.ElapsedPercent(&f.pages[i], now) >= ripe {
			pages = append(pages, i)
		}
	}
	return pages
}

// fixed visits each page at one interval. It keeps its phase, so the interval need not be whole days.
type fixed struct {
	interval time.Duration
	next     []time.Time
}

func fixedRule(interval time.Duration) rule {
	return func(pages int) scheduler { return &fixed{interval, make([]time.Time, pages)} }
}

func (*fixed) beginRun()                   {}
func (*fixed) dueAfterAll(time.Time) []int { return nil }

func (f *fixed) due(page int, now time.Time) bool { return !f.next[page].After(now) }

func (f *fixed) visited(page int, _ bool, now time.Time) {
	if f.next[page].IsZero() {
		f.next[page] = now
	}
	f.next[page] = f.next[page].Add(f.interval)
}

// nutch is Apache Nutch's adaptive rule: the interval is multiplied by 0.8 on a change and by 1.4
// otherwise, and is never below the time since the last change; the visit is brought forward by
// 0.3 of that time.
type nutch struct {
	limit time.Duration
	// bounded keeps the advance within 0.3 of the limit. In Nutch it grows without end, so that a
	// page that has long been quiet is fetched in every run.
	bounded bool
	pages   []nutchPage
}

type nutchPage struct {
	interval      time.Duration
	changed, next time.Time
}

func nutchRule(limit time.Duration, bounded bool) rule {
	return func(pages int) scheduler { return &nutch{limit, bounded, make([]nutchPage, pages)} }
}

func (*nutch) beginRun()                   {}
func (*nutch) dueAfterAll(time.Time) []int { return nil }

func (n *nutch) due(page int, now time.Time) bool { return !n.pages[page].next.After(now) }

func (n *nutch) visited(page int, changed bool, now time.Time) {
	p := &n.pages[page]
	switch {
	case p.changed.IsZero():
		p.interval, p.changed = day, now
	case changed:
		p.interval, p.changed = p.interval/10*8, now
	default:
		p.interval = p.interval / 10 * 14
	}
	quiet := now.Sub(p.changed)
	p.interval = min(max(p.interval, quiet, time.Minute), n.limit)
	if n.bounded {
		quiet = min(quiet, n.limit)
	}
	p.next = now.Add(p.interval - quiet/10*3)
}
