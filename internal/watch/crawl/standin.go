package crawl

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// maxBlankBytes is the most markup in a page that has nothing to show.
	maxBlankBytes = 256
	// minAccomplices is how many other pages it takes to show that a loss is the whole site's.
	minAccomplices = 2
)

// gists are the wording of a page as it was stored, and as it is now.
type gists struct{ before, after uint64 }

// gistsOf is zero for a page that keeps its title and some of its text: "Call 2" is not "Call 3".
func gistsOf(before, after *extract.Page) gists {
	if before.Title == after.Title && keepsText(before.Blocks, after.Blocks) {
		return gists{}
	}
	return gists{change.Gist(before.Title, before.Blocks), change.Gist(after.Title, after.Blocks)}
}

// converge reports whether two pages that said different things now say the same.
func (g gists) converge(other gists) bool { return g.after == other.after && g.before != other.before }

// looksReplaced reports whether the main text has collapsed, or nothing of it is left.
func looksReplaced(before, after []maintext.Block) bool {
	return change.Collapsed(before, after) || !keepsText(before, after)
}

func keepsText(before, after []maintext.Block) bool {
	return template.Common([][]maintext.Block{after}, maintext.MainOnly(before))
}

// trySuspect fails the visit if what has replaced the page's text is a stand-in.
func (r *run) trySuspect(ctx context.Context, v *visit, old, page *extract.Page) error {
	if len(page.Blocks) == 0 && len(page.Links) == 0 && len(v.body) <= maxBlankBytes {
		v.fail(source.ServerError, "the server answered with an empty page")
		return nil
	}
	if v.gists = gistsOf(old, page); r.failAsSoftNotFound(ctx, v) {
		return nil
	}
	jury := r.panel.jury(r.section(v.url))
	stored, err := jury.storedPages(ctx, r, v.key)
	if err != nil {
		return err
	}
	// A site that has lost its database may keep each page's heading. A notice under that heading
	// could be news, such as "This call has closed", unless the home page has it too.
	notice := change.Gained(old.Blocks, page.Blocks)
	hollow := (len(notice) == 0 || v.home) && change.Collapsed(old.Blocks, page.Blocks)
	alike, dissent := 0, 0
	for t := range jury.testimonies(ctx, r, v.key) {
		if t.after.Fingerprint == v.fetched.Fingerprint && t.before.Fingerprint != v.copy.Fingerprint || v.gists.converge(gistsOf(t.before, t.after)) {
			r.failAsSharedStandIn(v)
			return nil
		}
		was, is := t.before.Blocks, t.after.Blocks
		if hollow && change.Collapsed(was, is) && change.Gist("", change.Gained(was, is)) == change.Gist("", notice) {
			alike++
		} else if dissent++; dissent >= enoughDissent {
			break
		}
	}
	switch {
	case alike >= minAccomplices && alike > 2*dissent:
		r.failAsSharedStandIn(v)
	case r.comparedWhole(v) && len(stored) >= minAccomplices && alike+dissent == 0 && !r.leadsOn(page):
		v.fail(source.ServerError, "the server answered with a placeholder that links none of the site's pages")
	}
	return ctx.Err()
}

// leadsOn tells the home page of a relaunched site from a server's default page.
func (r *run) leadsOn(home *extract.Page) bool {
	return slices.ContainsFunc(home.Links, func(link extract.Link) bool { return r.scope.Contains(link.URL) })
}

func (r *run) failAsSharedStandIn(v *visit) {
	v.fail(source.Blocked, "it and other pages all answered with one and the same new text, as a site does when it is unavailable")
	r.warnings.addFor(v.key, "the site seems unavailable: one and the same text stood in for the content, so the stored pages were kept")
}

// detour is where the first few stored pages are all sent for the time being, asked at most once in a run.
type detour struct {
	once sync.Once
	// path leaves out the query, which often names the page to come back to.
	path  string
	pages int
}

// diverted returns how many pages were seen to redirect to the target, or 0 if one does not.
func (r *run) diverted(ctx context.Context, target weburl.URL) int {
	d := &r.panel.detour
	d.once.Do(func() {
		members := r.panel.sections[wholeSite]
		for _, member := range members[:min(len(members), healthWitnesses)] {
			response := r.ask(ctx, member.address)
			if response == nil || response.Location.IsZero() || d.pages > 0 && response.Location.Path() != d.path {
				d.pages = 0
				return
			}
			d.path, d.pages = response.Location.Path(), d.pages+1
		}
	})
	if d.path != target.Path() {
		return 0
	}
	return d.pages
}

// failAsDiverted fails a stored page that is sent where the others are, and reports whether it did.
// Like a 404 on many pages, that is an outage unless the site speaks against it.
func (r *run) failAsDiverted(ctx context.Context, v *visit, target weburl.URL) bool {
	if v.home || !v.copy.Stored() || r.diverted(ctx, target) < healthWitnesses {
		return false
	}
	v.fail(source.NotFound, "it and other pages all redirect to "+target.Key())
	return true
}

// diversion returns an outage if the stored pages now go where the home page does.
func (r *run) diversion(ctx context.Context, home *visit) error {
	if home.moved || r.scope.IsEntrance(home.target.Key()) || r.diverted(ctx, home.target) == 0 {
		return ctx.Err()
	}
	r.counts.Failed++
	return &outageError{fmt.Errorf("the site is unavailable, so its stored pages were kept: they all redirect to %s", home.target.Key())}
}
