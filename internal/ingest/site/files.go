package site

import (
	"fmt"
	"sync"

	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/source"
)

// leftOut counts the documents that a first run passes over. It is safe for concurrent use.
type leftOut struct {
	mu     sync.Mutex
	counts ingest.LeftOut
}

func (l *leftOut) add(s *source.Source, fileType string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.counts == nil {
		l.counts = ingest.LeftOut{}
	}
	l.counts.Add(s, fileType)
}

// report is empty if there were none.
func (l *leftOut) report(s *source.Source) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	documents := fmt.Sprint(l.counts.Total(), " documents that are")
	switch l.counts.Total() {
	case 0:
		return ""
	case 1:
		documents = "1 document that is"
	}
	return fmt.Sprintf("the site links %s not in --files; to watch and search them too, use `freshet source set %s --files %s`", documents, s.Name, l.counts.Files(s.Files))
}
