package browser

import (
	"sync"

	"github.com/freshet/freshet/internal/weburl"
)

const maxLongPolls = 1000

// longPolls are the addresses that kept a page waiting until its time was up, although it had its
// content. A site that listens for news in that way does so on every page.
type longPolls struct {
	mu    sync.Mutex
	known map[string]bool
}

// pollKey leaves out the query, which differs with each poll.
func pollKey(address weburl.URL) string { return address.Origin() + address.Path() }

func (p *longPolls) has(address weburl.URL) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.known[pollKey(address)]
}

func (p *longPolls) add(addresses []weburl.URL) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.known == nil {
		p.known = map[string]bool{}
	}
	for _, address := range addresses[:min(len(addresses), maxLongPolls-len(p.known))] {
		p.known[pollKey(address)] = true
	}
}
