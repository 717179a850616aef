package site

import (
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// The most that a source's memory keeps of each kind of evidence. The oldest make room.
	maxTold   = 4096
	maxUntold = 400
	maxNoisy  = 256
	// maxSharedBytes bounds the text of one shared block in an event.
	maxSharedBytes = 1000
)

// news is what a run has told so far.
type news struct {
	// pages holds the revision of the latest event of each page that has had one.
	pages map[string]int
	// site is the revision of the event about what the pages share, or 0.
	site int
	// siteEntries are the pages whose news the shared boxes have only repeated.
	siteEntries []event.Cause
	// went holds the entries that have left a page and are not yet followed, and came the hashes of those that have joined one.
	went []string
	came map[uint64]bool
}

// recordEvidence adds what a visit has shown of its site to the source's memory, and makes the pages due
// whose entries have changed.
func (l *ledger) recordEvidence(ctx context.Context, v *candidate) error {
	memory := &l.run.Memory
	for _, place := range v.Noisy {
		others := slices.DeleteFunc(slices.Clone(memory.Noisy), func(p source.NoisyPlace) bool { return p.ID == place.ID && p.Key == place.Key })
		memory.Noisy = latest(append(others, place), maxNoisy)
	}
	var entries []string
	if e := v.Entries; e != nil && v.Copy.Stored() {
		entries, l.news.went = slices.Clone(e.Edited), append(l.news.went, e.Went...)
		for _, address := range e.Came {
			l.news.came[xxh3.HashString(address)] = true
		}
	}
	for _, shared := range v.Shared {
		key := shared.Key
		if shared.Added {
			key |= 1
		}
		if !shared.Design && slices.Contains(memory.Told, key) {
			continue
		} else if !shared.Design {
			memory.Told = latest(append(slices.DeleteFunc(slices.Clone(memory.Told), func(told uint64) bool { return told&^1 == shared.Key }), key), maxTold)
		}
		if len(memory.Untold) < maxUntold {
			shared.Text, shared.Since = change.Head(shared.Text, maxSharedBytes), v.Page.LastVisited
			memory.Untold, entries = append(slices.Clip(memory.Untold), shared), append(entries, shared.Entry)
		}
	}
	return l.makeDue(ctx, entries)
}

// followGone makes the pages due whose entries have gone, and not just shifted to a listing's next page.
func (l *ledger) followGone(ctx context.Context) error {
	gone := slices.DeleteFunc(l.news.went, func(address string) bool { return l.news.came[xxh3.HashString(address)] })
	l.news.went = nil
	return l.makeDue(ctx, gone)
}

func (l *ledger) makeDue(ctx context.Context, addresses []string) error {
	for _, address := range addresses {
		page, err := weburl.ParsePage(address)
		if err != nil || l.run.Partial() || l.queue.entry(page.Key()).state != notDue {
			continue
		}
		if err := l.queue.forceHinted(ctx, page.Key(), source.Lead{Address: address}); err != nil {
			return err
		}
	}
	return nil
}

func latest[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }

// causeOf returns the latest event of a page, if it has had one in this run or since a time.
func (l *ledger) causeOf(ctx context.Context, address string, since time.Time) (cause event.Cause, found bool, err error) {
	page, err := weburl.ParsePage(address)
	if err != nil {
		return cause, false, nil //nolint:nilerr // what is no page has no events
	}
	cause.Subject = page.Key()
	if cause.Revision, found = l.news.pages[cause.Subject]; found {
		return cause, true, nil
	}
	copies, err := l.run.Archive.Copies(ctx, l.run.Source.ID, []string{cause.Subject})
	if len(copies) == 0 || since.IsZero() {
		return cause, false, err
	}
	c := &copies[0]
	cause.Revision = c.Revision
	if found = c.Missing || c.Held != "" || c.LeftAt.After(since) || c.ChangedAt.After(since); found || c.Version != 1 {
		return cause, found, nil
	}
	first, _, err := l.run.Archive.Version(ctx, l.run.Source.ID, c.Key, 0)
	return cause, first.Seen.After(since) && l.run.Memory.Baseline != nil, err
}

// logSiteChange logs one site.changed for all changes to the blocks that pages share. It leaves out boxes, such as
// "latest news", that only repeat another page's event.
func (l *ledger) logSiteChange(ctx context.Context, waiting []*candidate) error {
	memory := &l.run.Memory
	if len(memory.Untold) == 0 && (memory.SharedRevision > 0 || l.bounds.Scope.Single() || l.bounds.Baseline == nil) {
		return nil
	}
	echoes := map[string]bool{}
	for _, shared := range memory.Untold {
		cause, found, err := l.causeOf(ctx, shared.Entry, shared.Since)
		if err != nil {
			return err
		}
		// A site's name links its home page, and is no entry for it.
		if l.bounds.Scope.IsEntrance(cause.Subject) {
			continue
		}
		if found {
			l.news.siteEntries = append(l.news.siteEntries, cause)
		}
		echoes[shared.ID] = echoes[shared.ID] || found || slices.ContainsFunc(waiting, func(v *candidate) bool {
			return v.Key == cause.Subject && v.Copy.Withheld != source.Duplicate
		})
	}
	var was, is []maintext.Block
	design := false
	for _, shared := range memory.Untold {
		switch block := (maintext.Block{Text: shared.Text, Main: true}); {
		case shared.Design:
			design = true
		case echoes[shared.ID]:
		case shared.Added:
			is = append(is, block)
		default:
			was = append(was, block)
		}
	}
	delta := change.Compare(was, is)
	if design || !delta.Empty() || memory.SharedRevision == 0 {
		text, err := l.visitor.Evidence.SharedText(ctx, design || !delta.Empty())
		if err != nil {
			return err
		}
		setSharedText(memory, text)
	}
	if memory.Untold = nil; design || !delta.Empty() {
		memory.Revision++
		e := l.run.Source.Origin().New(event.SiteChanged, l.run.Source.URL.Key(), memory.Revision, l.run.Clock.Now())
		e.Kind, e.Data.Change, l.news.site = event.KindSite, event.Change(delta.Summary()), e.Revision
		l.batch.Events = append(l.batch.Events, e)
	}
	return l.commit(ctx)
}

func setSharedText(memory *source.Memory, text string) {
	if text != memory.SharedText || memory.SharedRevision == 0 {
		memory.SharedText = text
		memory.SharedRevision++
	}
}

// nextPage matches the address of a listing's second page, or of a later one.
var nextPage = regexp.MustCompile(`(?i)(?:/page/|[?&](?:page|paged|p|start|offset|seite|pagina)=)0*(?:[2-9]|[1-9]\d+)/?(?:$|&)`)

// hasShifted reports whether entries have only moved along a listing's later page. They all do at each new post, which
// is no reason to visit them more often.
func hasShifted(v *candidate) bool {
	return v.Entries != nil && len(v.Entries.Came)+len(v.Entries.Went) > 0 && nextPage.MatchString(v.Key)
}

// markEcho marks the event of a page that has nothing to tell but the news of other pages.
func (s *settlement) markEcho(ctx context.Context) error {
	entries, events := s.v.Entries, s.write.Events
	if entries == nil || len(events) == 0 || s.bounds.Baseline == nil {
		return nil
	}
	var echo event.Echo
	var fresh, stale [3]int
	for kind, addresses := range [...][]string{entries.Came, entries.Went, entries.Edited} {
		for _, address := range addresses {
			cause, found, err := s.causeOf(ctx, address, s.v.Page.LastVisited)
			if err != nil {
				return err
			}
			if found {
				echo.Of = append(echo.Of, cause)
				fresh[kind]++
			} else {
				stale[kind]++
			}
		}
	}
	// A new entry pushes an old one off the listing, and a removed one pulls an old one in. On later pages all entries
	// shift.
	const came, went, edited = 0, 1, 2
	shifted := stale[came] <= fresh[went] && stale[went] <= fresh[came] || nextPage.MatchString(s.v.Key)
	if entries.Site && s.news.site > 0 {
		echo.Of = append(echo.Of, event.Cause{Subject: s.run.Source.URL.Key(), Revision: s.news.site, Site: true})
	} else if entries.Site {
		if echo.Of = append(echo.Of, s.news.siteEntries...); len(s.news.siteEntries) == 0 {
			return nil
		}
	}
	if last := &events[len(events)-1]; shifted && stale[edited] == 0 && (last.Type == event.PageChanged || last.Type == event.PageCreated) {
		last.Data.Echo = &echo
	}
	return nil
}
