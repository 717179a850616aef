package crawl

import (
	"context"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/change"
)

// notFoundProbe learns, at most once in a run, what the site answers for an address that cannot exist.
type notFoundProbe struct {
	once sync.Once
	// fingerprint is zero for a site that answers with an error, as it should.
	fingerprint source.Fingerprint
	gist        uint64
}

// failAsSoftNotFound fails a page that is the one which the site gives, with status 200, for any
// unknown address, and reports whether it did. The home page may well be that page, and is not lost by it.
func (r *run) failAsSoftNotFound(ctx context.Context, v *visit) bool {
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
			r.probe.fingerprint, r.probe.gist = page.Fingerprint, change.Gist(page.Title, page.Blocks)
		}
	})
	// The wording alone convicts only a page that used to say something else.
	if v.fetched.Fingerprint != r.probe.fingerprint && !v.gists.converge(gists{r.probe.gist, r.probe.gist}) {
		return false
	}
	v.fail(source.NotFound, "the server answered with the page that it gives for any unknown address")
	return true
}
