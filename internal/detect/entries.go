package detect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
)

// maxEntries bounds the pages that one change may repeat the news of.
const maxEntries = 100

// Entries describe a change that consists of nothing but entries for other pages of the site, and of the
// site's own differences.
type Entries struct {
	// Came, Edited and Went hold the addresses of those pages.
	Came, Edited, Went []string
	// Site is true if some of the change is the site's.
	Site bool
}

// toldEntries returns nil if the page has told anything of its own.
func toldEntries(c *comparison) *Entries {
	var e Entries
	was, is := entriesOf(c.before), entriesOf(c.after)
	for i := range c.findings {
		f := &c.findings[i]
		switch {
		case !f.told, f.verdict == source.Peripheral, f.verdict == source.Echo && c.now.IsListing:
			continue
		case f.verdict == source.SiteWide:
			e.Site = true
			continue
		case f.verdict == source.Ruled, f.Any(func(b *maintext.Block) bool { return !c.onSite(b.Entry) }):
			return nil
		}
		for _, b := range []*maintext.Block{f.Was, f.Is} {
			list := &e.Edited
			switch {
			case b == nil:
				continue
			case !was[b.Entry]:
				list = &e.Came
			case !is[b.Entry]:
				list = &e.Went
			}
			if !slices.Contains(*list, b.Entry) {
				*list = append(*list, b.Entry)
			}
			if len(*list) > maxEntries {
				return nil
			}
		}
	}
	if !e.Site && len(e.Came)+len(e.Edited)+len(e.Went) == 0 {
		return nil
	}
	return &e
}

// entriesOf returns the pages that a page presents in its content.
func entriesOf(page *reading) map[string]bool {
	entries := map[string]bool{}
	for i := range page.blocks {
		if b := &page.blocks[i]; b.Main || !page.IsListing {
			entries[b.Entry] = true
		}
	}
	return entries
}

// entriesOfNew describes a listing that is new, all of whose entries have come.
func entriesOfNew(s Subject, page *extract.Document) *Entries {
	var e Entries
	for i := range page.Blocks {
		if b := &page.Blocks[i]; page.IsListing && b.Main && s.onSite(b.Entry) && !slices.Contains(e.Came, b.Entry) {
			if e.Came = append(e.Came, b.Entry); len(e.Came) > maxEntries {
				return nil
			}
		}
	}
	if len(e.Came) == 0 {
		return nil
	}
	return &e
}

// excerptEnd is an ellipsis, and a "Continue reading" after it.
var excerptEnd = regexp.MustCompile(`\s*\[?(?:…|\.\.\.)[^….!?]{0,160}$`)

// findRestyledExcerpts finds the entries that show more or less of the same text.
func findRestyledExcerpts(c *comparison) {
	same := map[string]bool{}
	var was, is map[string]*excerpt
	for f := range c.open() {
		entry := f.Block().Entry
		if entry == "" || f.Any(func(b *maintext.Block) bool { return b.Entry != entry }) || !f.Any(isExcerpt) {
			continue
		}
		if was == nil {
			was, is = excerptsOf(c.before), excerptsOf(c.after)
		}
		if _, known := same[entry]; !known {
			same[entry] = was[entry] != nil && is[entry] != nil && was[entry].sameAs(is[entry])
		}
		if same[entry] && was[entry].holds(f.Was) && is[entry].holds(f.Is) {
			f.judge(source.Restyled, restyledExcerpt)
		}
	}
}

func isExcerpt(b *maintext.Block) bool {
	return isProse(b) && b.Kind != maintext.Preformatted || b.Kind == maintext.Paragraph && excerptEnd.MatchString(b.Text)
}

// excerpt is the prose of an entry.
type excerpt struct {
	// letters has no spaces or signs, as themes drop different ones.
	letters string
	cut     bool
	// end is the node at which its last block begins.
	end int32
}

func (e *excerpt) holds(b *maintext.Block) bool { return b == nil || b.First <= e.end }

// withoutEnd returns a block's text up to its ellipsis, if no more than a link to the rest follows that.
func withoutEnd(b *maintext.Block) string {
	const maxPlainEnd = 24
	if text := excerptEnd.ReplaceAllString(b.Text, ""); len(b.Links) > 0 && !b.IsLink || len(b.Text)-len(text) <= maxPlainEnd {
		return text
	}
	return b.Text
}

func excerptsOf(page *reading) map[string]*excerpt {
	excerpts := map[string]*excerpt{}
	for i := range page.blocks {
		b := &page.blocks[i]
		if b.Entry == "" || !b.Main || !isExcerpt(b) || excerpts[b.Entry] != nil && excerpts[b.Entry].cut {
			continue
		}
		text := withoutEnd(b)
		e := cmp.Or(excerpts[b.Entry], new(excerpt))
		e.letters, e.cut, e.end = e.letters+strings.Join(change.Terms(text), ""), text != b.Text, b.First
		excerpts[b.Entry] = e
	}
	return excerpts
}

func (e *excerpt) sameAs(other *excerpt) bool {
	if len(e.letters) > len(other.letters) {
		e, other = other, e
	}
	return (e.cut || other.cut && e.letters == other.letters) && strings.HasPrefix(other.letters, e.letters)
}
