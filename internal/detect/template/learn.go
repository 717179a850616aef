package template

import "github.com/freshet/freshet/internal/extract/maintext"

const (
	// SampleSize is how many pages of a new site its template is learned from.
	SampleSize = 16
	minSample  = 4
)

// Learn returns the keys of the blocks that most of a site's pages share, and some show as main content.
func Learn(sample [][]maintext.Block) []uint64 {
	if len(sample) < minSample {
		return nil
	}
	all := count(sample...)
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
		for i := range page {
			if page[i].Main && shared(i) && (substantial(&page[i]) || labels(i, i+1) || labels(i, i-1)) {
				keys = append(keys, blockKey(&page[i]))
			}
		}
	}
	return keys
}

// Echoes reports whether a page has main text that another has in the same place.
func Echoes(page, other []maintext.Block) bool {
	keys := make(map[uint64]bool, len(other))
	for i := range other {
		keys[blockKey(&other[i])] = true
	}
	for i := range page {
		if b := &page[i]; b.Main && substantial(b) && keys[blockKey(b)] {
			return true
		}
	}
	return false
}
