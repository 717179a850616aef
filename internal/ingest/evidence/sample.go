package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/weburl"
)

const (
	// sampleSize is large enough that a sentence added to a few pages is not taken for a banner.
	sampleSize = 8
	// siteSampleSize leaves pages to spare when many fail.
	siteSampleSize = 64
	maxSections    = 256
	wholeSite      = ""
)

// sample holds a few stored pages for the site and for each of its top folders. They are chosen by
// the hash of their address, so that the choice has nothing to do with which are due.
type sample map[string][]sampledPage

type sampledPage struct {
	hash    uint64
	address weburl.URL
}

// section names the top folder that a page is in, under the source's own.
func section(address weburl.URL, root string) string {
	folder, _, nested := strings.Cut(strings.TrimPrefix(address.Path(), root), "/")
	if !nested {
		return wholeSite
	}
	return folder
}

func (s sample) consider(section string, address weburl.URL) {
	page := sampledPage{xxh3.HashString(address.RequestURI()), address}
	s[wholeSite] = keepLowest(s[wholeSite], page, siteSampleSize)
	if pages, known := s[section]; section != wholeSite && (known || len(s) < maxSections) {
		s[section] = keepLowest(pages, page, sampleSize)
	}
}

func keepLowest(pages []sampledPage, page sampledPage, size int) []sampledPage {
	i, _ := slices.BinarySearchFunc(pages, page, func(a, b sampledPage) int { return cmp.Compare(a.hash, b.hash) })
	if i >= size {
		return pages
	}
	pages = slices.Insert(pages, i, page)
	return pages[:min(len(pages), size)]
}

// of returns the sample of a section, or the site's if the section is too small for its own.
func (s sample) of(section string) []sampledPage {
	if len(s[section]) < sampleSize {
		section = wholeSite
	}
	return s[section][:min(len(s[section]), sampleSize)]
}
