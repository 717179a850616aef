package crawl

import (
	"context"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/freshet/freshet/internal/source"
)

// notFoundProbe learns, at most once in a run, what the site answers for an address that cannot exist.
type notFoundProbe struct {
	once sync.Once
	// fingerprint is zero for a site that answers with an error, as it should.
	fingerprint source.Fingerprint
}

// isSoftNotFound reports whether a page is the one that the site gives, with status 200, for any
// unknown address. The home page may well be that page, and is not lost by it.
func (r *run) isSoftNotFound(ctx context.Context, v *visit) bool {
	name := path.Base(v.url.Path())
	if v.home || v.forced || r.scope.IsEntrance(v.key) || strings.HasPrefix(name, "index.") && v.url.Folder() == r.home.Folder() {
		return false
	}
	r.probe.once.Do(func() {
		address, err := r.home.Resolve(fmt.Sprintf("%sfreshet-no-such-page-%x", r.scope.Folder(), r.Source.ID))
		if err != nil {
			return
		}
		if page := r.peek(ctx, address); page != nil {
			r.probe.fingerprint = page.Fingerprint
		}
	})
	return v.fetched.Fingerprint == r.probe.fingerprint
}
