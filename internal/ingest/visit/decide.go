package visit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/detect/errorpage"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/ingest/evidence"
	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/ingest/render"
	"github.com/freshet/freshet/internal/source"
)

// Verdict is how a page's content relates to what was stored.
type Verdict struct {
	detect.Decision
	// Observed replaces what the stored version has, or is that of the new one.
	Observed source.Observations
	// Reextracted is true if the page reads differently in anything but noise, and has not changed.
	Reextracted bool
	// Exposed is true if the page, or what is new in it, was there all along, out of sight.
	Exposed bool
	// FormerLinks are those of the stored body under new rules, which may find more than the former did.
	FormerLinks []extract.Link
	// Views show the page's items: as the stored body has them under new rules, then as they are now.
	Views []items.View
}

// decide compares content with the stored body, which is extracted again so that both are read under the same rules.
func (v *Visitor) decide(ctx context.Context, t *Task, c *Content, at time.Time) (verdict Verdict, err error) {
	noIndex := v.barredByNoIndex(t, c.Directives)
	switch {
	case t.Home && !t.Forced && v.sentToSignIn(t, c.Document):
		return verdict, Failure(source.Blocked, detect.ErrAsksSignIn)
	case noIndex && t.Copy.Stored() && errorpage.HasMissingHeading(c.Document.Blocks):
		// Wikis answer so for a page that was deleted.
		return verdict, v.SoftFailure(t.Key, &detect.SoftError{Reason: source.NotFound, Detail: detect.ErrNotFoundPage})
	case c.Reread:
		// Nothing stored shows which pictures the former rules left in the page's Markdown.
		verdict.Reextracted = v.textHash(c.Document) != t.Copy.TextHash || extract.HasPictures(c.Body, c.Fetched.ContentType, c.Document)
		verdict.Views, verdict.FormerLinks = []items.View{{Items: c.Document.Items, Reread: true}}, c.Document.Links
	case c.Document.Unread != nil:
		verdict = v.compareBytes(t, c)
	default:
		verdict, err = v.compare(ctx, t, c, at, t.Copy.Stored() || !noIndex && mayReturn(t, c))
	}
	if verdict.Exposed = verdict.Exposed || !t.Copy.Stored() && v.wasOutOfCoverage(t, c); err == nil && noIndex {
		return verdict, Exclusion(source.NoIndex, nil)
	}
	return verdict, err
}

// sentToSignIn reports whether the source's own address has led to a sign-in, in place of what the user named.
func (v *Visitor) sentToSignIn(t *Task, page *extract.Document) bool {
	if t.Lead.Hops == 0 {
		return page.AsksSignIn && !t.Copy.HasHistory() && len(v.job.Source.Headers) > 0
	}
	// A sign-in that asks for the name first has no password field, but it is told where to return to.
	return page.AsksSignIn || t.URL.ReturnsTo(v.job.Source.URL) && render.LooksEmpty(page)
}

// mayReturn reports whether a page that has left the index may be stored again now. A duplicate that is
// still one may not, unless it is read to take the place of the page that was kept.
func mayReturn(t *Task, c *Content) bool {
	stillDuplicate := t.Copy.Withheld == source.Duplicate && t.Copy.Fingerprint == c.Fetched.Fingerprint && !t.Lead.Download
	return t.Copy.HasHistory() && !stillDuplicate
}

func (v *Visitor) textHash(d *extract.Document) uint64 { return xxh3.HashString(v.Text(d)) }

// Text returns what is stored as a document's text.
func (v *Visitor) Text(d *extract.Document) string { return v.Evidence.Template().Text(d.Blocks) }

func (v *Visitor) compare(ctx context.Context, t *Task, c *Content, at time.Time, withStored bool) (verdict Verdict, err error) {
	page := evidence.Visit{URL: t.URL, Now: c.Document, At: at, Size: len(c.Body), Entrance: t.Home, Forced: t.Forced, Home: v.Bounds.Home, Scope: v.Bounds.Scope}
	now := items.View{Items: c.Document.Items}
	var stored source.Version
	if withStored {
		if stored, page.Old, err = v.extractStored(ctx, t.URL); err != nil {
			return verdict, err
		}
		if page.Old.Unread != nil && c.Document.IsFile {
			return v.compareBytes(t, c), nil
		}
		if page.Observed = stored.Observed; !t.Copy.Restless {
			page.Observed.Streaks = nil
		}
		page.Observed.Read = cmp.Or(page.Observed.Read, stored.Seen)
		if t.Copy.Stored() && v.UnderOldRules(&t.Copy) {
			verdict.Views, verdict.FormerLinks = []items.View{{Items: page.Old.Items, Reread: true}}, page.Old.Links
		}
		if t.Copy.Rendering.Browser != c.Fetched.Rendering.Browser && !v.changedBothWays(page, c) {
			// A change of class is not a change of content, and what it brings to light was there before.
			return Verdict{Reextracted: true, Exposed: true, Views: append(verdict.Views, items.View{Items: now.Items, Reread: true}, now)}, nil
		}
		if err := v.lostContent(t, page, c); err != nil {
			return verdict, err
		}
		now.NewlyMarked = newlyMarked(page.Old, page.Now)
	}
	if c.Document.IsFile {
		v.comparing.Store(t.Key, c)
		defer v.comparing.Delete(t.Key)
	}
	decision, err := v.Evidence.Decide(ctx, page)
	if soft := decision.SoftError; err != nil || soft != nil {
		return verdict, cmp.Or[error](err, v.SoftFailure(t.Key, soft))
	}
	verdict.Decision, verdict.Views = decision, append(verdict.Views, now)
	if withStored {
		verdict.Reextracted = decision.Change == nil && (!decision.OnlyNoise() || v.textHash(page.Old) != t.Copy.TextHash ||
			len(decision.Differences) == 0 && v.textHash(page.Now) != t.Copy.TextHash)
		if decision.Change == nil && !verdict.Reextracted && t.Copy.Stored() && c.Fetched.BodyHash != t.Copy.BodyHash {
			verdict.Reextracted, verdict.Streaks = exportsDifferently(&stored, &page, c, &decision)
		}
		verdict.Observed = observe(page.Observed, &verdict.Decision, at)
	}
	if decision.Unsettled && t.Copy.Stored() {
		return verdict, Ending{Outcome: Unsettled}
	}
	return verdict, nil
}

// observe adds a comparison to those of a page's version. A change begins a new version.
func observe(before source.Observations, d *detect.Decision, at time.Time) source.Observations {
	now := source.Observations{Differences: d.Differences, Read: at, Streaks: d.Streaks}
	if d.Unsettled {
		now.Read, now.Streaks = before.Read, nil
	}
	if d.Change != nil {
		return now
	}
	now.Recorded = before.Recorded
	var told, earlier []source.Difference
	for _, old := range before.Differences {
		if old.Told {
			told = append(told, old)
		} else if !slices.ContainsFunc(d.Differences, func(found source.Difference) bool { return found.ID == old.ID }) {
			earlier = append(earlier, old)
		}
	}
	setAside := slices.Concat(d.Differences, earlier)
	now.Differences = slices.Concat(told, setAside[:min(len(setAside), detect.MaxDifferences)])
	return now
}

// SoftFailure ends the visit of a page whose server sent something else in its place.
func (v *Visitor) SoftFailure(key string, soft *detect.SoftError) (ending Ending) {
	if soft == nil {
		return ending
	}
	if soft.SiteWide {
		v.warnings.Add(key, errSiteUnavailable)
	}
	ending = Failure(soft.Reason, soft.Detail)
	ending.SoftNotFound = soft.Reason == source.NotFound
	return ending
}

// changedBothWays reports whether a stored page differs from today's, however that is read.
func (v *Visitor) changedBothWays(page evidence.Visit, c *Content) bool {
	differs := func(now *extract.Document) bool {
		page.Now = now
		differs, _ := v.Evidence.Differs(page)
		return differs
	}
	return c.rendering.Rendered != nil && !render.LooksEmpty(page.Old) && differs(c.plain) && differs(c.rendering.Rendered)
}

// lostContent fails a rendered page that lacks something because requests of its scripts failed.
func (v *Visitor) lostContent(t *Task, page evidence.Visit, c *Content) error {
	if !c.Fetched.Rendering.Browser || len(c.rendering.Lost) == 0 {
		return nil
	}
	switch _, lost := v.Evidence.Differs(page); {
	case !lost && len(page.Now.Items) >= len(page.Old.Items):
	case len(c.rendering.LostHere) > t.Copy.Rendering.Lost:
		return v.unrendered(t, render.Incomplete(c.rendering.LostHere))
	case errorpage.Collapsed(page.Old.Blocks, page.Now.Blocks) && render.LooksEmpty(page.Now):
		return v.unrendered(t, render.Incomplete(c.rendering.Lost))
	}
	return nil
}

// newlyMarked returns the titles that a page already showed, of the items that a new design or the
// page's first markup has brought. Without a new frame, a price that appears is news.
func newlyMarked(old, page *extract.Document) map[string]bool {
	if len(page.Items) == 0 || len(old.Items) > 0 && !detect.Redesigned(old, page) {
		return nil
	}
	newFrame, titles := detect.FrameReplaced(old, page), map[string]bool{}
	for i := range page.Items {
		if attributes := page.Items[i].Attributes; newFrame || attributes.First("offersprice") == "" {
			titles[attributes.First(event.Title)] = false
		}
	}
	for i := range old.Blocks {
		if _, isTitle := titles[old.Blocks[i].Text]; isTitle && (old.Blocks[i].Main || old.Blocks[i].Kind == maintext.Heading) {
			titles[strings.Clone(old.Blocks[i].Text)] = true
		}
	}
	return titles
}

// compareBytes compares a file of which one reading or both have no text.
func (v *Visitor) compareBytes(t *Task, c *Content) (verdict Verdict) {
	if t.Copy.HasHistory() && c.Fetched.BodyHash != t.Copy.BodyHash {
		verdict.Change = BytesChange(&t.Copy, &c.Fetched)
	} else {
		verdict.Reextracted = t.Copy.Stored() && v.textHash(c.Document) != t.Copy.TextHash
	}
	if c.Document.Unread == nil { // a calendar that is damaged for a while keeps its events
		verdict.Views = []items.View{{Items: c.Document.Items}}
	}
	return verdict
}

// BytesChange describes a change in content that has no text to compare.
func BytesChange(before, after *source.Copy) *event.Change {
	return &event.Change{Diff: fmt.Sprintf("@@ -1 +1 @@\n-%d bytes, SHA-256 %x\n+%d bytes, SHA-256 %x\n",
		before.Size, before.BodyHash, after.Size, after.BodyHash)}
}
