// Package change aligns two readings of a page, lists where they differ, and writes diffs. It leaves
// to package detect what a difference means. It is pure: no network, clock or store.
package change

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// Slight says how little a difference is, where the two readings alone show that.
type Slight uint8

// The kinds of slight difference.
const (
	// Spelling is another style of quotes, dashes or spaces.
	Spelling Slight = iota + 1
	// Token is a part of a link that differs at each load, or a picture's size.
	Token
	// Order is a card, a row or a section in another position.
	Order
	// Recut is the same words in other blocks.
	Recut
)

// Difference is a block that came, went or was edited.
type Difference struct {
	// Was or Is is nil for a block that came or went. WasAt and IsAt are their indexes.
	Was, Is     *maintext.Block
	WasAt, IsAt int
	// Alike is true if Is reads as an edit of Was, and false if it has only taken its place.
	Alike bool
	// Slight is 0 for a difference that a reader would see.
	Slight Slight

	// wasLinks and isLinks are the targets that changed.
	wasLinks, isLinks []string
	// at is the index of the new block above which Was is shown.
	at int
}

// Block returns Is, or else Was.
func (d *Difference) Block() *maintext.Block { return cmp.Or(d.Is, d.Was) }

// Any reports whether a test holds for either side.
func (d *Difference) Any(test func(*maintext.Block) bool) bool {
	return d.Was != nil && test(d.Was) || d.Is != nil && test(d.Is)
}

// Main reports whether either side is main content.
func (d *Difference) Main() bool { return d.Any(func(b *maintext.Block) bool { return b.Main }) }

// Removed returns the old text as a diff shows it. A link whose target changed follows it, in angle brackets.
func (d *Difference) Removed() string { return shown(d.Was, d.wasLinks) }

// Added is Removed for the new text.
func (d *Difference) Added() string { return shown(d.Is, d.isLinks) }

func shown(b *maintext.Block, links []string) string {
	switch {
	case b == nil:
		return ""
	case b.Kind == maintext.Embed && len(b.Links) > 0:
		links = b.Links
	case len(links) == 0:
		return b.Text
	}
	return b.Text + " <" + strings.Join(links, "> <") + ">"
}

// Delta is a list of differences between two readings.
type Delta struct {
	Differences []Difference

	after []maintext.Block
	// fresh holds the indexes of all the new blocks that differ.
	fresh map[int]bool
}

// Empty reports whether there is no difference.
func (d Delta) Empty() bool { return len(d.Differences) == 0 }

// Where returns the delta of the differences that keep accepts, given with their indexes.
func (d Delta) Where(keep func(int, *Difference) bool) Delta {
	all := d.Differences
	d.Differences = nil
	for i := range all {
		if keep(i, &all[i]) {
			d.Differences = append(d.Differences, all[i])
		}
	}
	return d
}

// Compare finds what a reader would see to differ in the main content.
func Compare(before, after []maintext.Block) Delta {
	return Align(before, after).Where(func(_ int, d *Difference) bool { return d.Slight == 0 && d.Main() })
}

// Align finds every difference between two readings. The main content is aligned in order, and the
// rest in any order. A block that is on both, and counts as main on only one, is no difference.
func Align(before, after []maintext.Block) Delta { return AlignRespelled(before, after, nil) }

// AlignRespelled is Align for a caller that knows which old text some new ones only spell in another way.
func AlignRespelled(before, after []maintext.Block, respelled map[string]string) Delta {
	if slices.EqualFunc(before, after, identical) {
		return Delta{}
	}
	names := interner{readings: make(map[string]reading, len(after)), targets: map[string]string{}}
	for is, was := range respelled {
		names.readings[is] = names.read(was)
	}
	oldMain, oldRest := read(before, &names)
	nowMain, nowRest := read(after, &names)
	old, now := withoutCrossed(oldMain, nowMain, oldRest, nowRest), withoutCrossed(nowMain, oldMain, nowRest, oldRest)
	hunks, inOrder := []hunk{{End: len(old), ReplEnd: len(now)}}, old
	if !recut(old, now) {
		old = reorder(old, now, &names)
		hunks = align(old, now)
	}
	for _, h := range hunks {
		judge(old[h.Start:h.End], now[h.ReplStart:h.ReplEnd])
	}
	excuseCrossings(old, oldRest, nowRest)
	excuseCrossings(now, nowRest, oldRest)

	d := Delta{after: after, fresh: map[int]bool{}}
	for _, h := range hunks {
		d.addHunk(old[h.Start:h.End], now, h)
	}
	d.addRest(slices.Concat(oldMain, oldRest), slices.Concat(nowMain, nowRest))
	for i, e := range old {
		if e != inOrder[i] {
			d.Differences = append(d.Differences, Difference{Was: e.Block, WasAt: e.index, Slight: Order})
			break
		}
	}
	return d
}

func identical(a, b maintext.Block) bool {
	return a.Main == b.Main && isHidden(&a) == isHidden(&b) && a.Text == b.Text && slices.Equal(a.Links, b.Links)
}

// align returns the stretches where two pages differ, as short as they can be made.
func align(old, now []*entry) []hunk {
	var hunks []hunk
	// Links take part at first, or a new "Download" would shift every "Download" below it by one.
	for _, wide := range diff(mapped(old, (*entry).exactID), mapped(now, (*entry).exactID)) {
		was, is := old[wide.Start:wide.End], now[wide.ReplStart:wide.ReplEnd]
		if recut(was, is) {
			hunks = append(hunks, wide)
			continue
		}
		i, j := wide.Start, wide.ReplStart
		pairUpTo := func(end int) {
			for ; i < end; i, j = i+1, j+1 {
				hunks = append(hunks, hunk{Start: i, End: i + 1, ReplStart: j, ReplEnd: j + 1})
			}
		}
		for _, h := range diff(mapped(was, (*entry).textID), mapped(is, (*entry).textID)) {
			h = shifted(h, wide.Start, wide.ReplStart)
			pairUpTo(h.Start)
			hunks = append(hunks, h)
			i, j = h.End, h.ReplEnd
		}
		pairUpTo(wide.End)
	}
	return hunks
}

func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
