package crawl

import (
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/source"
)

// compare decides whether a stored page has really changed. The stored body is extracted again,
// so both sides are read under the same rules and the same template.
func (r *run) compare(ctx context.Context, v *visit, page *extract.Page) error {
	old := &extract.Page{}
	var err error
	if v.copy.FileType == filetype.HTML {
		if _, old, err = r.extractStored(ctx, v.url); err != nil {
			return err
		}
	}
	v.newlyMarked = newlyMarked(old, page)
	delta := r.delta(v, old.Blocks, page.Blocks)
	if !delta.Empty() {
		if v.suspect = !v.forced && looksReplaced(old.Blocks, page.Blocks); v.suspect {
			if err := r.trySuspect(ctx, v, old, page); err != nil || v.outcome == failed {
				return err
			}
		}
		if err := r.consultSiblings(ctx, v, template.Case{Before: old.Blocks, After: page.Blocks, Added: delta.Added, Removed: delta.Removed}); err != nil {
			return err
		}
		delta = r.delta(v, old.Blocks, page.Blocks)
	}
	if r.comparedWhole(v) {
		r.panel.front.Store(&template.Witness{Before: old.Blocks, After: page.Blocks})
	}
	if delta, err = r.withDepartures(ctx, v, delta, old.Blocks, page.Blocks); err != nil {
		return err
	}
	if delta, err = r.withoutRestyling(ctx, v, delta, old.Blocks, page.Blocks); err != nil {
		return err
	}
	if delta.Empty() {
		v.suspect = false
		if delta, err = r.retitled(ctx, v, old, page); err != nil {
			return err
		}
	}
	if delta.Empty() {
		v.reextracted = xxh3.HashString(r.template.Text(old.Blocks)) != v.copy.TextHash
		return nil
	}
	summary := event.Change(delta.Summary())
	v.change = &summary
	return nil
}

// comparedWhole is true for a site's home page, where a new banner or menu entry is the news.
func (r *run) comparedWhole(v *visit) bool {
	return r.Source.Kind == source.Site && v.key == r.home.Key()
}

func (r *run) delta(v *visit, before, after []maintext.Block) change.Delta {
	switch {
	case len(r.Source.Select) > 0:
		return change.Compare(before, after)
	case r.comparedWhole(v):
		return change.Compare(r.template.Still(allMain(before)), r.template.Still(allMain(after)))
	}
	return change.Compare(r.template.Apply(before), r.template.Apply(after))
}

// withDepartures adds to a difference what this page alone has done to the template's blocks, such as
// pointing its "Download" at a new file.
func (r *run) withDepartures(ctx context.Context, v *visit, delta change.Delta, before, after []maintext.Block) (change.Delta, error) {
	if len(r.Source.Select) > 0 || r.comparedWhole(v) {
		return delta, nil
	}
	departures := r.template.Departures(before, after)
	if len(departures) == 0 {
		return delta, nil
	}
	compare := func() change.Delta {
		return change.Compare(r.template.ApplyExcept(before, departures), r.template.ApplyExcept(after, departures))
	}
	if all := compare(); len(all.Removed) == len(delta.Removed) {
		return delta, nil // noise, such as a token in a link
	}
	testimonies, _, err := r.fewWitnesses(ctx, v)
	witnesses := witnessesOf(testimonies)
	if front := r.panel.front.Load(); front != nil { // the others may come from a cache
		witnesses = append(witnesses, *front)
	}
	departures = template.Own(departures, witnesses)
	return compare(), err
}

// withoutRestyling drops a difference that is all in how a new design words the page's dates, categories and excerpts.
func (r *run) withoutRestyling(ctx context.Context, v *visit, delta change.Delta, before, after []maintext.Block) (change.Delta, error) {
	if delta.Empty() || len(r.Source.Select) > 0 || r.comparedWhole(v) || !change.Redesigned(before, after) {
		return delta, nil
	}
	jury := r.panel.jury(r.section(v.url))
	if _, err := jury.storedPages(ctx, r, v.key); err != nil {
		return delta, err
	}
	// Markup that changes only within one page's content is more likely its state, such as "open".
	newDesign := change.FrameReplaced(before, after)
	var othersBefore, othersAfter [][]maintext.Block
	for t := range jury.testimonies(ctx, r, v.key) {
		newDesign = newDesign || change.Redesigned(t.before.Blocks, t.after.Blocks)
		othersBefore, othersAfter = append(othersBefore, t.before.Blocks), append(othersAfter, t.after.Blocks)
	}
	if newDesign && change.OnlyRestyled(r.template.Apply(before), r.template.Apply(after), othersBefore, othersAfter) {
		return change.Delta{}, ctx.Err()
	}
	return delta, ctx.Err()
}

// learnFromNewPage keeps a banner out of a page that is new, and so the first to be stored with it.
// The banner may be gone before any other page is due.
func (r *run) learnFromNewPage(ctx context.Context, v *visit, blocks []maintext.Block) error {
	if len(r.panel.sections[wholeSite]) == 0 || len(r.Source.Select) > 0 || r.comparedWhole(v) {
		return nil
	}
	home := r.panel.knownHome(ctx, r)
	if !template.Echoes(r.template.Apply(blocks), home) {
		return nil
	}
	testimonies, _, err := r.fewWitnesses(ctx, v)
	sample := [][]maintext.Block{blocks, home}
	for _, t := range testimonies {
		sample = append(sample, t.after.Blocks)
	}
	r.template.Add(template.Learn(sample))
	return err
}

func witnessesOf(testimonies []testimony) []template.Witness {
	witnesses := make([]template.Witness, len(testimonies))
	for i, t := range testimonies {
		witnesses[i] = t.witness()
	}
	return witnesses
}

func allMain(blocks []maintext.Block) []maintext.Block {
	blocks = slices.Clone(blocks)
	for i := range blocks {
		blocks[i].Main = true
	}
	return blocks
}

// consultSiblings asks other pages whether a difference is the site's and not this page's. What
// they share joins the template. They are fetched only if their stored bodies leave the question open.
func (r *run) consultSiblings(ctx context.Context, v *visit, c template.Case) error {
	if len(r.Source.Select) > 0 {
		return nil
	}
	jury := r.panel.jury(r.section(v.url))
	stored, err := jury.storedPages(ctx, r, v.key)
	if err != nil {
		return err
	}
	mayBeShared := !r.comparedWhole(v) && c.MayBeShared(stored)
	boxes := c.Boxes(stored)
	if !mayBeShared && len(boxes) == 0 {
		return nil // an edit of the page's own text
	}

	var witnesses []template.Witness
	heard, agreeing := 0, 0
	for t := range jury.testimonies(ctx, r, v.key) {
		if w := t.witness(); !looksReplaced(w.Before, w.After) {
			witnesses = append(witnesses, w)
			if mayBeShared && c.Concerns(w) {
				agreeing++
			}
		}
		if heard++; heard-agreeing >= enoughDissent {
			break
		}
	}
	if mayBeShared && (agreeing > 0 || len(stored) == 0 && r.Source.Kind == source.Site) {
		r.template.Add(c.Shared(witnesses, r.panel.homePage(ctx, r)))
	}
	if len(boxes) > 0 && !r.comparedWhole(v) {
		r.template.Add(c.Stale(witnesses))
	}
	if c.MayRotate(boxes, witnesses) {
		r.findRotation(ctx, jury, c, boxes)
	}
	return ctx.Err()
}

// findRotation reads pages again until one of the boxes is seen to differ from one request to the next.
func (r *run) findRotation(ctx context.Context, jury *jury, c template.Case, boxes []uint64) {
	for twice := range jury.rereadings(ctx, r) {
		if keys := c.Rotating(boxes, twice.witness()); len(keys) > 0 {
			r.template.Add(keys)
			return
		}
	}
}
