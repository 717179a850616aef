package change

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// entry is a block as it is compared.
type entry struct {
	*maintext.Block
	reading
	index   int      // among the page's blocks
	targets []string // the keys of Links
	exact   id       // stands for text and targets together
	owner   id       // the card or section this is in, if both pages have it; otherwise 0

	changed    bool
	movedLinks []string // the links to show, because they are what changed
}

// reading is what a text says.
type reading struct {
	clean string // the text, normalised
	text  id     // stands for clean, whatever its spacing
}

func isChanged(e *entry) bool { return e.changed }

// An entry matches only within its own card or section, so that prices cannot trade places unseen.
func (e *entry) textID() [2]id  { return [2]id{e.owner, e.text} }
func (e *entry) exactID() [2]id { return [2]id{e.owner, e.exact} }

// read prepares a page's blocks, and parts the main ones from the rest.
func read(blocks []maintext.Block, names *interner) (main, rest []*entry) {
	entries := make([]entry, len(blocks))
	for i := range blocks {
		e := &entries[i]
		if e.Block, e.index = &blocks[i], i; e.Kind == maintext.Preformatted {
			e.clean = Normalize(e.Text)
			e.text = names.of(e.clean)
		} else if e.Kind == maintext.Printed {
			e.reading = names.read(withoutHyphens(e.Text))
		} else {
			e.reading = names.read(e.Text)
		}
		if isHidden(e.Block) { // so that showing a text, or hiding it, is a difference
			e.text = names.join(e.text, -1)
		}
		e.exact, e.targets = e.text, make([]string, len(e.Links))
		for j, link := range e.Links {
			e.targets[j] = names.target(link, e.Kind)
			e.exact = names.join(e.exact, names.of(e.targets[j]))
		}
		if e.Main {
			main = append(main, e)
		} else {
			rest = append(rest, e)
		}
	}
	return main, rest
}

// Normalize drops the differences between texts that read the same.
func Normalize(text string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '\u00ad', '\u200b', '\u200e', '\u200f', '\u2060', '\ufeff':
			return -1
		case '\u00a0', '\u2009', '\u202f':
			return ' '
		case '‘', '’', '′':
			return '\''
		case '“', '”', '„', '«', '»', '″':
			return '"'
		case '–', '—', '‑':
			return '-'
		}
		return r
	}, strings.ReplaceAll(norm.NFC.String(text), "…", "..."))
}

// withoutHyphens drops those inside words, as nothing tells "part-time" from "regis-ter" at the end of a line.
func withoutHyphens(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "-")
		if out.WriteString(before); !found {
			return out.String()
		}
		last, _ := utf8.DecodeLastRuneInString(before)
		if next, _ := utf8.DecodeRuneInString(after); !unicode.IsLetter(last) || !unicode.IsLetter(next) {
			out.WriteByte('-')
		}
		text = after
	}
}

// squeeze drops white space, except between characters for which it matters.
func squeeze(text string, matters func(left, right rune) bool) string {
	var out strings.Builder
	out.Grow(len(text))
	var last rune
	spaced := false
	for _, r := range text {
		if unicode.IsSpace(r) {
			spaced = true
			continue
		}
		if spaced && matters(last, r) {
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		last, spaced = r, false
	}
	return out.String()
}

func withinNumbers(left, right rune) bool { return unicode.IsDigit(left) && unicode.IsDigit(right) }

// withinWords tells "not able" from "notable". Other spaces come and go with the markup.
func withinWords(left, right rune) bool {
	return unicode.IsLower(left) && unicode.IsLower(right) || withinNumbers(left, right)
}

// prose is the entry's clean text without the marks between table cells.
func (e *entry) prose() string {
	if e.Kind == maintext.TableRow {
		return strings.ReplaceAll(e.clean, "|", " ")
	}
	return e.clean
}

// flatten returns the text of the entries with no trace of how it was cut into blocks.
func flatten(entries []*entry) string {
	return squeeze(strings.Join(mapped(entries, (*entry).prose), " "), withinNumbers)
}

// id stands for a text, or for a sequence of ids, within one comparison. It is never 0.
type id int32

// interner hands out ids. Unlike hashes, they cannot collide.
type interner struct {
	texts map[string]id
	pairs map[[2]id]id
	last  id

	readings map[string]reading
	targets  map[string]string
}

// read reads each text once, for most of them are on both pages.
func (n *interner) read(text string) reading {
	r, known := n.readings[text]
	if !known {
		r.clean = Normalize(text)
		r.text = n.of(squeeze(r.clean, withinWords))
		n.readings[text] = r
	}
	return r
}

func (n *interner) target(link string, kind maintext.Kind) string {
	key, known := n.targets[link]
	if !known {
		if key = targetKey(link); kind == maintext.Embed {
			key = embedKey(key)
		}
		n.targets[link] = key
	}
	return key
}

func (n *interner) of(text string) id { return intern(&n.texts, text, &n.last) }
func (n *interner) join(a, b id) id   { return intern(&n.pairs, [2]id{a, b}, &n.last) }

func (n *interner) fresh() id {
	n.last++
	return n.last
}

func intern[K comparable](known *map[K]id, key K, last *id) id {
	if found, ok := (*known)[key]; ok {
		return found
	}
	if *known == nil {
		*known = map[K]id{}
	}
	*last++
	(*known)[key] = *last
	return *last
}

func isHidden(b *maintext.Block) bool { return b.Zone&maintext.Hidden != 0 && !b.Main }
