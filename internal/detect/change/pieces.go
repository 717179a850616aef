package change

import (
	"slices"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// minStatementBytes is the length from which a paragraph means the same wherever it stands.
// A shorter one may be a label or a value, and "Closed" means something else under "Tuesday".
const minStatementBytes = 40

// piece is a stretch of a page that may trade places with others under the same label.
// One that goes from "Open" to "Closed" has not merely moved.
type piece struct {
	start, end int
	label      id
	binds      bool // its blocks mean what they do only together
}

// outline holds the headings that are in force, outermost first.
type outline []heading

type heading struct {
	level uint8
	label id
}

// closeAt ends the headings that a new one of the given level ends.
func (o *outline) closeAt(level uint8) {
	*o = slices.DeleteFunc(*o, func(h heading) bool { return h.level >= level })
}

func (o outline) innermost(otherwise id) id {
	if len(o) == 0 {
		return otherwise
	}
	return o[len(o)-1].label
}

// sections cuts a page at the headings outside its cards. Each is labelled by the heading above it.
func sections(entries []*entry) []piece {
	var pieces []piece
	var open outline
	for i, e := range entries {
		if e.Kind != maintext.Heading || e.Unit != 0 {
			continue
		}
		if len(pieces) > 0 {
			pieces[len(pieces)-1].end = i
		}
		open.closeAt(e.Level)
		pieces = append(pieces, piece{start: i, end: len(entries), label: open.innermost(0), binds: true})
		open = append(open, heading{e.Level, e.text})
	}
	return pieces
}

// cards finds the cards, rows, list items and statements that lie inside depth other cards.
func cards(entries []*entry, depth int, names *interner) []piece {
	f := cardFinder{entries: entries, names: names, ends: map[int32]int{}, uses: map[id]id{}}
	for i, e := range entries {
		f.ends[e.Unit] = i + 1
	}
	f.scan(0, len(entries), 0, depth)
	return f.found
}

type cardFinder struct {
	entries []*entry
	names   *interner
	ends    map[int32]int // where each unit ends
	uses    map[id]id     // how often each text has served as a label
	found   []piece
}

// scan reads the entries from start to limit, which make up the unit outer.
func (f *cardFinder) scan(start, limit int, outer int32, depth int) {
	var label id
	var open outline
	run := fixed
	for end := start; end < limit; {
		i, e := end, f.entries[end]
		end = i + 1
		form := formOf(e)
		if e.Unit != 0 && e.Unit != outer {
			form, end = item, min(limit, f.ends[e.Unit])
		}
		if e.Ordered && e.Kind == maintext.ListItem { // its number is part of what it says
			form = fixed
		}
		if depth > 0 {
			if end-i > 1 {
				f.scan(i, end, e.Unit, depth-1)
			}
			continue
		}
		if outer != 0 && e.Unit == outer && e.Kind == maintext.Heading {
			form, end = item, f.endOfParagraphs(end, limit, outer)
		}
		if form != run && form != fixed {
			label, open = f.labelAbove(i, start), nil
		}
		if run = form; form == fixed {
			continue
		}
		// Cards may be the parts of larger ones, of which only the headings show.
		name := titleOf(f.entries[i:end])
		if name.Kind == maintext.Heading {
			open.closeAt(name.Level)
		}
		p := piece{start: i, end: end, label: open.innermost(label), binds: end-i > 1}
		if name.Kind == maintext.Heading {
			open = append(open, heading{name.Level, f.names.join(p.label, name.text)})
		}
		f.found = append(f.found, p)
	}
}

// endOfParagraphs returns where the paragraphs of a unit that start at i end.
func (f *cardFinder) endOfParagraphs(i, limit int, unit int32) int {
	for i < limit && f.entries[i].Unit == unit && f.entries[i].Kind == maintext.Paragraph {
		i++
	}
	return i
}

// labelAbove names the run that begins at i after the block above it. Each "Hours:" is its own label.
func (f *cardFinder) labelAbove(i, start int) id {
	label := f.entries[i].owner
	if i > start {
		label = f.names.join(label, f.entries[i-1].text)
	}
	f.uses[label]++
	return f.names.join(label, -f.uses[label])
}

// form is what the members of a run have in common.
type form uint8

const (
	fixed form = iota
	item
	link
	statement
)

func formOf(e *entry) form {
	switch {
	case e.Kind == maintext.ListItem, e.Kind == maintext.TableRow:
		return item
	case e.Kind != maintext.Paragraph:
		return fixed
	case len(e.Links) > 0:
		return link
	case len(e.Text) >= minStatementBytes:
		return statement
	}
	return fixed
}

// titleOf returns a piece's first heading, or else its first block.
func titleOf(entries []*entry) *entry {
	return entries[max(0, slices.IndexFunc(entries, func(e *entry) bool { return e.Kind == maintext.Heading }))]
}
