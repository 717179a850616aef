package template

import (
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/extract/maintext"
)

const (
	// SampleSize is how many pages of a new site its template is learned from.
	SampleSize = 16
	minSample  = 4
)

// Learn returns the keys of the blocks that most of a site's pages share. A sentence among a page's own
// paragraphs stays its own, unless the home page has it too.
func Learn(sample [][]maintext.Block, home []maintext.Block) []uint64 {
	if len(sample) < minSample {
		return nil
	}
	all := count(sample...)
	onHome := tallyOf(home).texts
	// Listings have entries in common, which are the content of each.
	inContent := count(slices.DeleteFunc(slices.Clone(sample), mostlyEntries)...)
	var keys []uint64
	for _, page := range sample {
		here := tallyOf(page)
		shared := func(i int) bool {
			return 0 <= i && i < len(page) && all.most(all.texts[page[i].Hash]) && all.inPlace(&page[i], here)
		}
		// A label goes with the shared link that it heads, or whose card it is on.
		labels := func(i, link int) bool {
			return shared(link) && len(page[link].Links) > 0 && !isPrice(&page[i]) &&
				(page[i].Kind == maintext.Heading && i < link || page[i].Unit != 0 && page[i].Unit == page[link].Unit)
		}
		own := map[int32]bool{}
		for i := range page {
			if b := &page[i]; b.Main && b.Kind == maintext.Paragraph && substantial(b) && !shared(i) {
				own[b.Division] = true
			}
		}
		for i := range page {
			switch b := &page[i]; {
			case !shared(i), b.Main && b.Entry != "" && inContent.keys[Key(b)] == 0, b.Main && own[b.Division] && onHome[b.Hash] == 0:
			case !b.Main && b.Zone&maintext.Menu == 0, b.Main && (substantial(b) || labels(i, i+1) || labels(i, i-1)):
				keys = append(keys, Key(b))
			}
		}
	}
	return keys
}

func mostlyEntries(page []maintext.Block) bool {
	balance := 0
	for i := range page {
		if b := &page[i]; b.Main && b.Entry != "" {
			balance += len(b.Text)
		} else if b.Main {
			balance -= len(b.Text)
		}
	}
	return balance > 0
}

// maxSharedText bounds the text that is kept of what a site's pages share.
const maxSharedText = 16 << 10

// SharedText returns what most of the pages say outside their own text, such as an address and opening
// hours. Menus and other links are left out.
func (t *Template) SharedText(pages [][]maintext.Block) string {
	if len(pages) < 2 {
		return ""
	}
	all, seen := count(pages...), map[uint64]bool{}
	var text strings.Builder
	for _, page := range pages {
		for _, b := range t.Apply(page) {
			isContact := len(b.Links) > 0 && !strings.HasPrefix(b.Links[0], "http")
			if b.Main || b.IsLink && !isContact || b.Zone&(maintext.Trail|maintext.Calendar|maintext.Consent) != 0 ||
				seen[b.Hash] || !all.most(all.texts[b.Hash]) || text.Len()+len(b.Text) >= maxSharedText {
				continue
			}
			seen[b.Hash] = true
			text.WriteString(b.Text + "\n")
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}
