package revisit

import (
	"strings"

	"github.com/freshet/freshet/internal/source"
)

const (
	maxFolders = 10_000
	// priorChanges is the weight of what a new page borrows, in changes of its own.
	priorChanges = 1.0
	// unknownDays is the assumed time between changes on a site with no history.
	unknownDays = 1.0
)

// Siblings sums up the histories of a site's pages by folder, for new pages to borrow from.
// The zero value knows of none.
type Siblings struct {
	site    source.History
	folders map[string]source.History
}

// Add takes in the history of a page.
func (s *Siblings) Add(page *source.Page) {
	if s.folders == nil {
		s.folders = map[string]source.History{}
	}
	s.site = sum(s.site, page.History)
	folder := folderOf(page.Key)
	if h, known := s.folders[folder]; known || len(s.folders) < maxFolders {
		s.folders[folder] = sum(h, page.History)
	}
}

func (s *Siblings) prior(page *source.Page) source.History {
	for _, h := range []source.History{s.folders[folderOf(page.Key)], s.site} {
		if h.Changes > 0 {
			return source.History{Changes: priorChanges, Days: priorChanges * h.Days / h.Changes}
		}
	}
	return source.History{Changes: priorChanges, Days: priorChanges * unknownDays}
}

func sum(a, b source.History) source.History {
	return source.History{Changes: a.Changes + b.Changes, Days: a.Days + b.Days}
}

func folderOf(key string) string {
	path, _, _ := strings.Cut(key, "?")
	return path[:strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/')+1]
}
