package crawl

import (
	"context"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// notFoundProbe learns, at most once in a run, what the site answers for an address that cannot exist.
type notFoundProbe struct {
	once sync.Once
	// fingerprint is zero for a site that answers with an error, as it should.
	fingerprint source.Fingerprint
	gist        uint64
	// target is the key of the address to which the site redirects instead, if it does.
	target string
}

func (r *run) notFound(ctx context.Context) *notFoundProbe {
	p := &r.probe
	p.once.Do(func() {
		address, err := r.home.Resolve(fmt.Sprintf("%sfreshet-no-such-page-%x", r.scope.Folder(), r.Source.ID))
		if err != nil {
			return
		}
		response := r.ask(ctx, address)
		if response != nil && !response.Location.IsZero() {
			p.target = response.Location.Key()
		} else if page := r.pageOf(ctx, address, response); page != nil {
			p.fingerprint, p.gist = page.Fingerprint, change.Gist(page.Title, page.Blocks)
		}
	})
	return p
}

// failAsSentToNotFound fails a page that redirects where any unknown address does, and reports whether it did.
// A redirect to the home page is left for what it is, as that page is stored anyway.
func (r *run) failAsSentToNotFound(ctx context.Context, v *visit, target weburl.URL) bool {
	if v.home || v.forced || r.scope.IsEntrance(target.Key()) || !r.reaches(target) || r.notFound(ctx).target != target.Key() {
		return false
	}
	v.fail(source.NotFound, "it redirects to "+target.Key()+", as any unknown address does")
	return true
}

// failAsSoftNotFound fails a page that is the one which the site gives, with status 200, for any
// unknown address, and reports whether it did. The home page may well be that page, and is not lost by it.
func (r *run) failAsSoftNotFound(ctx context.Context, v *visit) bool {
	name := path.Base(v.url.Path())
	if v.home || v.forced || r.scope.IsEntrance(v.key) || strings.HasPrefix(name, "index.") && v.url.Folder() == r.home.Folder() {
		return false
	}
	probe := r.notFound(ctx)
	// The wording alone convicts only a page that used to say something else.
	if v.fetched.Fingerprint != probe.fingerprint && !v.gists.converge(gists{probe.gist, probe.gist}) {
		return false
	}
	v.fail(source.NotFound, "the server answered with the page that it gives for any unknown address")
	return true
}
