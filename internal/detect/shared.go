package detect

import (
	"slices"

	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
)

const (
	// fewPages may all gain the same box in their content, and each has changed.
	fewPages = 6
	// minSharedBytes is the length below which pages share a text by chance, as they do "In stock".
	minSharedBytes = 24
)

// findShared finds the differences that the site's other pages have too, outside their own content.
func findShared(c *comparison) {
	if c.Home == "" || c.rules.Selected || c.now.IsFile {
		return
	}
	type box struct {
		added    bool
		division int32
	}
	boxes, places := map[box]bool{}, map[uint64]bool{}
	share := func(f *finding) {
		f.judge(source.SiteWide, sharedBySite)
		if b := f.Block(); c.onSite(b.Entry) && b.Entry != c.Home && b.Zone&maintext.Menu == 0 {
			f.judge(source.Echo, echoInBox)
		}
		f.shared, boxes[box{f.Is != nil, f.Block().Division}] = true, true
		if f.Is != nil {
			places[f.Is.Place] = true
		}
	}
	for f := range c.open() {
		if mayBeShared(c, f) && isShared(c, f) && !movedAlone(c, f) {
			share(f)
		}
	}
	// A label goes with its box, and what a shared block has pushed out was shared too.
	for f := range c.open() {
		b := f.Block()
		switch {
		case f.Any((*maintext.Block).HasPrice) && f.Any(isInside):
		case f.Is == nil && places[b.Place] && !c.inRunningText(f.Difference) && (b.IsLink || b.Entry != "" || !b.Main),
			boxes[box{f.Is != nil, b.Division}] && !isProse(b) && slices.ContainsFunc(c.fewSiblings(), func(s sibling) bool { return c.agrees(s, f) }):
			share(f)
		}
	}
}

// mayBeShared spares the requests where the stored pages already show a difference to be no more than this page's.
func mayBeShared(c *comparison, f *finding) bool {
	if f.Any((*maintext.Block).HasPrice) && f.Any(isInside) || f.Block().Zone&(maintext.Trail|maintext.Hidden|maintext.Calendar) != 0 {
		return false
	}
	stored := c.storedSample()
	if home := c.read(Request{Kind: Stored, Key: c.Home}); home != nil && !c.isHome() {
		stored = append(stored, home)
	}
	has := func(b *maintext.Block) bool {
		return b != nil && (c.isKnownShared(b) || slices.ContainsFunc(stored, func(page *reading) bool { return page.texts[b.Hash] > 0 }))
	}
	if has(f.Was) || has(f.Is) {
		return true
	}
	// Each page has its own related links, and no other page has had the text that was edited.
	if f.Is == nil || f.Alike {
		return false
	}
	return !c.looksPeripheral(f) || f.Is.Zone&maintext.Promotion == 0 && f.Was == nil || c.before.places[f.Is.Place] == nil
}

func (s Site) isKnownShared(b *maintext.Block) bool {
	_, told := s.Told[sharedKey(b.Hash)]
	return told || s.Template.Has(b.Hash)
}

// sharedKey leaves the lowest bit free, in which the stores note whether the block came or went.
func sharedKey(hash uint64) uint64 { return hash &^ 1 }

func isShared(c *comparison, f *finding) bool {
	onHome := c.isHome()
	if !onHome {
		home, ok := c.sibling(c.Home)
		onHome = ok && c.agrees(home, f)
	}
	b := f.Block()
	isBanner := b.Zone&maintext.Notice != 0 && (f.Is == nil || f.Is.First < c.runningTexts()[1].first)
	if !onHome && !isBanner && c.inRunningText(f.Difference) {
		return false
	}
	outside := isBanner || !f.Main() && (!f.Any(isInside) || b.Zone != 0)
	// The other pages may come from a cache.
	if onHome && !c.isHome() && (outside || f.Was != nil && f.Was.Entry == "" && c.isKnownShared(f.Was)) {
		return true
	}
	asked, agreeing := 0, 0
	for s := range c.siblings() {
		if !outside && s.after.IsListing {
			continue // listings have entries in common, which are the content of each
		}
		if asked++; c.agrees(s, f) {
			agreeing++
		}
		if outside && agreeing > 0 || !outside && asked-agreeing >= enoughPages || outside && asked >= enoughPages && !c.isCommonPlace(b) {
			break
		}
	}
	most := 4*(agreeing+1) >= 3*(asked+1)
	switch {
	case outside:
		return agreeing > 0
	case onHome && asked == 0:
		return !c.isHome() && !c.now.IsListing
	case onHome:
		return most
	}
	return most && agreeing > 0 && (b.IsLink || b.Entry != "" || len(b.Text) >= minSharedBytes && (agreeing >= fewPages || f.Was != nil && c.isKnownShared(f.Was)))
}

// movedAlone reports whether a page has changed a line to what others have said all along, as from "Closed" to "Open".
// It has not if it only catches up with a change of the site's.
func movedAlone(c *comparison, f *finding) bool {
	if f.Was == nil || f.Is == nil || f.Is.IsLink || f.Is.Entry != "" || Redesigned(c.old, c.now) {
		return false
	}
	was, is := identity(f, f.Was), identity(f, f.Is)
	moved := func(s sibling) bool { return s.gain(is) > 0 || s.gain(was) < 0 }
	isRetired := c.isKnownShared(f.Was)
	if isRetired && c.Told[sharedKey(is)] {
		return false
	}
	if !c.isHome() {
		if home, ok := c.sibling(c.Home); ok && moved(home) {
			return false
		}
	}
	for s := range c.siblings() {
		if moved(s) {
			return false
		}
		isRetired = isRetired && s.after.texts[was] == 0
	}
	return !isRetired
}

// isCommonPlace reports whether any sampled page has a block's place, as only some layouts have a sidebar.
func (q *inquiry) isCommonPlace(b *maintext.Block) bool {
	return slices.ContainsFunc(q.storedSample(), func(page *reading) bool { return page.places[b.Place] != nil })
}

// identity returns what tells a side of a difference from the other: its text, or else its links.
func identity(f *finding, b *maintext.Block) uint64 {
	if b.Kind == maintext.Embed || f.Was != nil && f.Is != nil && f.Was.Text == f.Is.Text {
		return withLinks(b)
	}
	return b.Hash
}

// agrees reports whether another page now has what came, or has lost what went.
func (c *comparison) agrees(s sibling, f *finding) bool {
	// A headline in a listing is not the one in a box, nor is the address on a contact page the footer's.
	shows := func(page, own *reading, b *maintext.Block) bool {
		count := page.texts[identity(f, b)]
		return count > 0 && (page.keys[b.Hash^b.Place] > 0 || (!b.Main || !b.IsLink) && own.texts[b.Hash] <= count)
	}
	if f.Is != nil {
		return shows(s.after, c.after, f.Is)
	}
	hash := identity(f, f.Was)
	if shows(s.before, c.before, f.Was) {
		return s.gain(hash) < 0
	}
	return s.after.texts[hash] == 0 && c.isKnownShared(f.Was) && (f.Was.Entry == "" || !f.Was.Main || s.after.places[f.Was.Place] != nil)
}

// reportShared lists the site's differences that are news, and keeps their text out of the page's.
func reportShared(c *comparison, d *Decision) {
	for i := range c.findings {
		f := &c.findings[i]
		if !f.shared || f.verdict == source.Noise {
			continue
		}
		for side, b := range []*maintext.Block{f.Was, f.Is} {
			if b == nil {
				continue
			}
			if b.Main {
				d.Template = append(d.Template, template.Key(b))
			}
			shared := source.SharedChange{Key: sharedKey(identity(f, b)), ID: f.id, Text: f.Removed(), Added: side == 1}
			if shared.Added {
				shared.Text = f.Added()
			}
			if c.onSite(b.Entry) {
				shared.Entry = b.Entry
			}
			if shown, told := c.Told[shared.Key]; told && shown != shared.Added || !told && c.isRecent(identity(f, b), shared.Added) {
				d.Shared = append(d.Shared, shared)
			}
		}
	}
}

// isRecent reports whether another page has made the same move since it was stored. If none has, this
// page has only caught up with them.
func (q *inquiry) isRecent(hash uint64, added bool) bool {
	moved := func(s sibling) bool { return added && s.gain(hash) > 0 || !added && s.gain(hash) < 0 }
	if !q.isHome() {
		if home, ok := q.sibling(q.Home); ok && (moved(home) || added && home.after.texts[hash] > 0) {
			return moved(home)
		}
	}
	stale := func(page *reading) bool { return (page.texts[hash] > 0) != added }
	if !slices.ContainsFunc(q.storedSample(), stale) {
		return false
	}
	for s := range q.siblings() {
		if moved(s) {
			return true
		}
	}
	return false
}

func (s Site) isToldOf(f *finding) bool {
	shown, told := s.Told[sharedKey(identity(f, f.Block()))]
	return told && shown == (f.Is != nil)
}
