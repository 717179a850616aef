package dispatch

import (
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/query"
	"github.com/freshet/freshet/internal/subscription"
	"github.com/freshet/freshet/internal/weburl"
)

// StoryMemory is how long a story is remembered. A site may find an article weeks after its feed did.
const StoryMemory = 30 * 24 * time.Hour

// sameVisit is the most that the events of one reading of a page lie apart.
const sameVisit = 2 * time.Second

// dueTimes says which routes get a match, and when.
func dueTimes(s *subscription.Subscription, entering, news bool, now time.Time) map[int64]time.Time {
	due := make(map[int64]time.Time, len(s.Routes))
	for _, r := range s.Routes {
		switch {
		case r.ForPeople && news:
			due[r.ID] = now.Add(s.Digest)
		case !r.ForPeople && (entering || s.Notify == ""):
			due[r.ID] = now
		}
	}
	return due
}

// enters reports whether an event that matches is one that `--notify enter` sends. It needs no memory
// of what matched before, since a change carries the former state.
func enters(q *query.Query, e *event.Event) bool {
	named := q.Attributes()
	switch e.Type {
	case event.PageCreated, event.ItemCreated, event.SiteChanged:
		return true
	case event.PageChanged:
		// To a query about its values, a JSON document is like an item.
		isValue := func(name string) bool {
			return len(e.Data.Attributes[name]) > 0 && name != event.Title && name != event.ObjectURL && name != event.Language
		}
		if len(e.Data.Previous) == 0 || !slices.ContainsFunc(named, isValue) {
			return true
		}
		fallthrough
	case event.ItemChanged:
		for _, name := range named {
			if _, changed := e.Data.Previous[name]; changed || name == "text" && e.Data.Change != (event.Change{}) {
				return true
			}
		}
		// Whoever follows a whole source, or all, wants its prices and its stock, which its pages' text may not show.
		followsSource := q.String() == "*" || len(named) > 0 && !slices.ContainsFunc(named, func(name string) bool { return !namesSource(name) })
		if followsSource && slices.ContainsFunc(e.Data.Moves(), func(m event.Move) bool { return event.IsPrice(m.Name) || m.Name == "offersavailability" }) {
			return true
		}
		return !q.Match(query.NewDocument(former(e)))
	case event.PageMissing, event.PageRestored, event.SourceFailing, event.SourceRecovered:
		// Whoever follows a source or a page would otherwise take its silence for a lack of news.
		if q.String() == "*" || slices.ContainsFunc(named, namesSource) || slices.ContainsFunc(named, namesPage) {
			return true
		}
	}
	return e.Type.Foreign() || slices.Contains(named, "type")
}

func namesSource(attribute string) bool {
	return attribute == "source" || attribute == "sourcename" || attribute == "tags"
}

func namesPage(attribute string) bool {
	return attribute == "subject" || attribute == event.ObjectURL || attribute == "pageid"
}

// former is an item as it was before a change. It has no type, as nothing happened to it then.
func former(e *event.Event) *event.Event {
	was := *e
	was.Type, was.Data = "", event.Data{Attributes: event.Attributes{}}
	maps.Copy(was.Data.Attributes, e.Data.Attributes)
	maps.Copy(was.Data.Attributes, e.Data.Previous)
	added := map[string]bool{}
	for line := range strings.Lines(e.Data.Added) {
		added[strings.TrimSpace(line)] = true
	}
	var text strings.Builder
	for line := range strings.Lines(e.Data.Text) {
		if !added[strings.TrimSpace(line)] {
			text.WriteString(line)
		}
	}
	was.Data.Text = text.String() + "\n" + e.Data.Removed
	return &was
}

// foldPages leaves the telling of a visit to the page's items, which say more than its text.
func foldPages(hits []hit) {
	type place struct {
		subscription int64
		source, page string
	}
	told := map[place][]time.Time{}
	for _, h := range hits {
		if e := h.event; h.news && e.PageID != "" && (e.Type == event.ItemCreated || e.Type == event.ItemChanged) {
			at := place{h.subscription.ID, e.Source, e.PageID}
			told[at] = append(told[at], e.Time)
		}
	}
	for i, h := range hits {
		if e := h.event; e.Type == event.PageCreated || e.Type == event.PageChanged {
			together := func(t time.Time) bool { return t.Sub(e.Time).Abs() <= sameVisit }
			hits[i].news = h.news && !slices.ContainsFunc(told[place{h.subscription.ID, e.Source, e.PageID}], together)
		}
	}
}

// foldStories takes the news out of what another reporter has told already. The watches of one address are one
// reporter, since the same words in two parts of a page are two pieces of news.
func (d *Dispatcher) foldStories(ctx context.Context, hits []hit) (map[subscription.Report]int, error) {
	return d.fold(ctx, hits, func(e *event.Event) (stories []string, reporter int64) {
		if story := storyOf(e); story != "" {
			stories = []string{story}
		}
		return stories, reporterOf(e)
	})
}

// fold takes the news out of the hits whose stories have all been told by other reporters, and returns the
// reports to remember. Reports are counted, so that one feed's entries that share a link are all told.
func (d *Dispatcher) fold(ctx context.Context, hits []hit, tells func(*event.Event) (stories []string, reporter int64)) (map[subscription.Report]int, error) {
	reports := make([][]subscription.Report, len(hits))
	var asked []int64
	for i, h := range hits {
		if !h.news {
			continue
		}
		stories, reporter := tells(h.event)
		for _, story := range stories {
			r := subscription.Report{Story: hash(h.subscription.ID, story), Reporter: reporter}
			reports[i], asked = append(reports[i], r), append(asked, r.Story)
		}
	}
	counts, err := d.store.Reports(ctx, asked)
	if err != nil {
		return nil, err
	}
	told := highest(counts)
	for i := range hits {
		hits[i].news = hits[i].news && len(reports[i]) == 0
		for _, r := range reports[i] {
			if counts[r]++; counts[r] > told[r.Story] {
				hits[i].news, told[r.Story] = true, counts[r]
			}
		}
	}
	return counts, nil
}

// highest returns the highest number among each story's reports.
func highest(reports map[subscription.Report]int) map[int64]int {
	numbers := map[int64]int{}
	for r, number := range reports {
		numbers[r.Story] = max(numbers[r.Story], number)
	}
	return numbers
}

func merged(all ...map[subscription.Report]int) map[subscription.Report]int {
	reports := map[subscription.Report]int{}
	for _, some := range all {
		maps.Copy(reports, some)
	}
	return reports
}

func reporterOf(e *event.Event) int64 {
	if e.Type == event.SourceFailing || e.Type == event.SourceRecovered {
		return hash(e.Source)
	}
	return hash(e.Source, e.ItemID != "")
}

// foldEchoes takes the news out of the listings that only repeat what a person has been told, by the
// pages themselves or by another listing. It returns the reports to remember.
func (d *Dispatcher) foldEchoes(ctx context.Context, hits []hit) (map[subscription.Report]int, error) {
	story := func(h hit, cause event.Cause) int64 { return hash(h.subscription.ID, h.event.Source, cause) }
	told := map[subscription.Report]int{}
	var asked []int64
	for _, h := range hits {
		e := h.event
		if h.news && e.Data.Echo != nil {
			for _, cause := range e.Data.Echo.Of {
				asked = append(asked, story(h, cause))
			}
		}
		if h.news && (e.Type == event.SiteChanged || e.PageID != "" && e.ItemID == "" && !e.Baseline) {
			told[subscription.Report{Story: story(h, event.Cause{Subject: e.Subject, Revision: e.Revision, Site: e.Type == event.SiteChanged})}] = 1
		}
	}
	earlier, err := d.store.Reports(ctx, asked)
	for i, h := range hits {
		if !h.news || h.event.Data.Echo == nil {
			continue
		}
		hits[i].news = false
		for _, cause := range h.event.Data.Echo.Of {
			if report := (subscription.Report{Story: story(h, cause)}); told[report]+earlier[report] == 0 {
				hits[i].news, told[report] = true, 1
			}
		}
	}
	return told, err
}

// placeOf is the same for the spellings of an event's address, and "" if it has none.
func placeOf(e *event.Event) string {
	address, err := weburl.Parse(e.Subject)
	if err != nil {
		return ""
	}
	_, place, _ := strings.Cut(address.Key(), "://")
	place = strings.TrimSuffix(strings.TrimPrefix(place, "www."), "/")
	if e.Key != "" && e.Org != "" {
		// An organisation can publish anything about any address, which must not silence the others.
		place += " published by " + e.Org
	}
	return place
}

// storyOf is the same for the events that tell the same thing, whoever reports it; "" if that cannot be known.
func storyOf(e *event.Event) string {
	place := placeOf(e)
	if place == "" {
		return ""
	}
	switch e.Type {
	case event.PageCreated, event.ItemCreated:
		return place
	case event.PageChanged:
		now := event.Attributes{}
		for name := range e.Data.Previous {
			now[name] = e.Data.Attributes[name]
		}
		return fmt.Sprintln(place, e.Data.Previous, now, e.Data.Added, e.Data.Removed)
	case event.PageMissing, event.SourceFailing: // a page that is watched alone raises both
		return "gone " + place
	case event.PageRestored, event.SourceRecovered:
		return "back " + place
	default:
		return ""
	}
}

func hash(parts ...any) int64 {
	h := fnv.New64a()
	fmt.Fprintln(h, parts...)
	return int64(h.Sum64())
}
