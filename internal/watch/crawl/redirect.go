package crawl

import (
	"context"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	maxMoves         = 10
	endlessRedirects = "its redirects lead nowhere: they go round in a loop, or on for more than 10 steps"
)

// follows takes the redirects that a visitor's way to this page may hold, such as one that sets a
// cookie. A page that has moved is left to a visit of its own, which is made once for all that
// lead there.
func (r *run) follows(ctx context.Context, v *visit, hop fetch.Hop) bool {
	switch {
	case hop.To.Key() == v.key:
		return true
	case r.Source.Kind == source.Feed: // it stays under the address given, which is asked each time
	case !r.reaches(hop.To) && r.leadsToFile(v.url, hop.To):
	case !r.reaches(hop.To) && !v.home:
		return false
	case hop.Permanent() && hop.From.Key() == v.key && v.page.Detail != endlessRedirects:
		return false // a known loop is followed to its end here, so that it adds no records
	}
	why, err := r.robots.refusal(ctx, hop.To)
	return err == nil && why == ""
}

// leadsToFile reports whether a redirect out of scope is the way to a wanted file. File stores
// name it in the query, if at all.
func (r *run) leadsToFile(linked, target weburl.URL) bool {
	return slices.ContainsFunc(r.Source.Files, func(fileType string) bool {
		return filetype.ByExtension(linked.Path()) == fileType || strings.Contains(strings.ToLower(target.Query()), "."+fileType)
	})
}

// redirect records where a page leads, and queues that.
func (r *run) redirect(ctx context.Context, v *visit, target weburl.URL, first fetch.Hop) error {
	if r.Source.Kind == source.Feed {
		v.fail(source.Blocked, "it redirects to "+target.Key()+", which robots.txt does not let Freshet read")
		return nil
	}
	if v.lead.Hops >= maxMoves {
		v.fail(source.ServerError, endlessRedirects)
		return nil
	}
	if !first.Permanent() && r.failAsDiverted(ctx, v, target) || r.failAsSentToNotFound(ctx, v, target) {
		return nil
	}
	v.outcome, v.status, v.target, v.moved = redirected, first.Status, target, first.Permanent()
	v.fetched = source.Copy{Barren: v.lead.Barren}
	v.links, v.setLinks = []string{target.String()}, true
	switch {
	case v.home: // enter follows it
		return nil
	case !r.reaches(target):
		v.detail = "that is outside the source's scope, so it was not followed"
		return nil
	}
	claimed, err := r.Frontier.Claim(ctx, []string{target.Key()})
	if err != nil || len(claimed) == 0 {
		return err
	}
	lead := leadTo(target, v.key, v.lead.Barren)
	lead.Text, lead.Hops, lead.Exposed = v.lead.Text, v.lead.Hops+1, v.lead.Exposed
	return r.Frontier.Push(ctx, lead)
}

// closesLoop notes a redirect, and reports whether those of this run lead from it back to itself.
func (r *run) closesLoop(v *visit) bool {
	next := v.target.Key()
	for range maxMoves {
		if next == v.key {
			return true
		}
		next = r.moves[next]
	}
	r.moves[v.key] = v.target.Key()
	return false
}
