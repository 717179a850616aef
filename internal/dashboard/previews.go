package dashboard

import (
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/sources"
)

// The copies of pages that are kept for pointing at.
const (
	maxPreviews     = 16
	previewLifetime = time.Hour
)

// previews holds the latest copies, each for the one who asked for it. The zero value is ready, and safe for concurrent use.
type previews struct {
	mu   sync.Mutex
	kept []keptPreview
}

type keptPreview struct {
	*sources.Preview
	id    string
	owner service.Caller
}

func (p *previews) keep(preview *sources.Preview, owner service.Caller) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	id := rand.Text()
	p.kept = append(slices.Delete(p.kept, 0, max(len(p.kept)+1-maxPreviews, 0)), keptPreview{preview, id, owner})
	time.AfterFunc(previewLifetime, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.kept = slices.DeleteFunc(p.kept, func(k keptPreview) bool { return k.id == id })
	})
	return id
}

// get returns nil for a copy that is gone, or another's.
func (p *previews) get(id string, asker service.Caller) *sources.Preview {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.kept, func(k keptPreview) bool { return k.id == id && k.owner == asker }); i >= 0 {
		return p.kept[i].Preview
	}
	return nil
}
