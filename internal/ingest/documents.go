package ingest

import (
	"maps"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/source"
)

// LeftOut counts, by file type, the documents that a source has seen and that --files leaves out.
type LeftOut map[string]int

// Add counts a file if it is a document that people read. Data and pictures are linked by every site, and wanted by few.
func (l LeftOut) Add(s *source.Source, fileType string) {
	if extract.IsDocument(fileType) && !s.Wants(fileType) {
		l[fileType]++
	}
}

// Total returns how many there are.
func (l LeftOut) Total() (n int) {
	for _, count := range l {
		n += count
	}
	return n
}

// Files returns the value of --files that takes them in, beside the types that a source has.
func (l LeftOut) Files(has []string) string {
	return strings.Join(slices.Concat(has, slices.Sorted(maps.Keys(l))), ",")
}
