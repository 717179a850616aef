package revisit

import (
	"cmp"
	"strings"

	"github.com/freshet/freshet/internal/source"
)

const maxFolders = 10_000

// Siblings sums up the histories of a site's pages by folder, for new pages to borrow from.
// The zero value knows of none.
type Siblings struct {
	site    pool
	folders map[string]pool
}

type pool struct {
	sum   source.History
	pages int
}

// Add takes in the history of a page.
func (s *Siblings) Add(page *source.Page) {
	if page.History == (source.History{}) {
		return
	}
	if s.folders == nil {
		s.folders = map[string]pool{}
	}
	s.site = s.site.with(page.History)
	folder := folderOf(page.Key)
	if p, known := s.folders[folder]; known || len(s.folders) < maxFolders {
		s.folders[folder] = p.with(page.History)
	}
}

// typical returns the mean history of the page's folder, or else of its site; zero if there is none.
func (s *Siblings) typical(page *source.Page) source.History {
	p := cmp.Or(s.folders[folderOf(page.Key)], s.site)
	return weighted(p.sum, 1/float64(max(p.pages, 1)))
}

func (p pool) with(h source.History) pool {
	return pool{source.History{Changes: p.sum.Changes + h.Changes, Days: p.sum.Days + h.Days}, p.pages + 1}
}

func folderOf(key string) string {
	path, _, _ := strings.Cut(key, "?")
	return path[:strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/')+1]
}
