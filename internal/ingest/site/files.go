package site

import (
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
func (l *leftOut) report(s *source.Source) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	warning := errDocumentsLeftOut
	switch l.counts.Total() {
	case 0:
		return nil
	case 1:
		warning = errDocumentLeftOut
	}
	return warning.With(l.counts.Total(), s.Name, l.counts.Files(s.Files))
}
