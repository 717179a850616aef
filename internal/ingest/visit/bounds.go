package visit

import (
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/fetch/robots"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Bounds say which addresses a run reads. They change only while the source's own address is fetched, before the
// workers start.
type Bounds struct {
	Source *source.Source
	Scope  source.Scope
	Home   weburl.URL
	// Forced holds the pages of --force-index by their keys.
	Forced map[string]weburl.URL
	// Baseline is what the last complete run could see. It is nil until there has been one.
	Baseline *Baseline
}

// Baseline is the coverage of the last complete run. A page outside it is not reported as new.
type Baseline struct {
	source.Coverage
	scope     source.Scope
	ownRobots *robots.Rules
}

func newBounds(s *source.Source, memory *source.Memory) *Bounds {
	b := &Bounds{Source: s, Scope: s.Scope(memory.Landings), Forced: map[string]weburl.URL{}}
	b.SetHome(b.Scope.Home())
	if last := memory.Baseline; last != nil {
		before := *s
		before.Include, before.Exclude = last.Include, last.Exclude
		b.Baseline = &Baseline{*last, before.Scope(memory.Landings), robots.ParseOwn(last.RobotsTxt, fetch.Token)}
	}
	return b
}

// SetHome records where the site is now found, and names the forced pages on that host.
func (b *Bounds) SetHome(home weburl.URL) {
	b.Home = home
	for _, page := range b.Source.Overrides.Forced(home) {
		b.Forced[page.Key()] = page
	}
}

// Reaches reports whether the source has to do with an address: it is in scope, or is a wanted
// file, wherever that is.
func (b *Bounds) Reaches(address weburl.URL) bool {
	switch {
	case address.IsRoutePage() && b.Source.RenderOf(address) == source.RenderNever:
		return false
	case b.Scope.Contains(address):
		return true
	case len(b.Source.Files) == 0 || b.Scope.Single() || b.Scope.OnHost(address) && b.Scope.Excludes(address):
		return false
	}
	return slices.Contains(b.Source.Files, filetype.ByExtension(address.Path()))
}

// leadsToFile reports whether a redirect out of scope is the way to a wanted file. File stores
// name it in the query, if at all.
func (b *Bounds) leadsToFile(linked, target weburl.URL) bool {
	return slices.ContainsFunc(b.Source.Files, func(fileType string) bool {
		return filetype.ByExtension(linked.Path()) == fileType || strings.Contains(strings.ToLower(target.Query()), "."+fileType)
	})
}

// wasOutOfCoverage reports whether a page that is new to the archive was there all along, out of sight.
func (v *Visitor) wasOutOfCoverage(t *Task, c *Content) bool {
	b, s, fetched := v.Bounds.Baseline, v.Bounds.Source, &c.Fetched
	switch {
	case b == nil, t.Lead.Exposed, t.Forced, c.NoIndex && !b.IgnoresNoIndex:
		return true
	case t.Home && t.Lead.Hops > 0:
		return false // wherever the source's own address leads is in sight
	case fetched.FileType != source.HTMLType && !slices.Contains(b.Files, fetched.FileType):
		return true
	case fetched.FileType == source.HTMLType && b.scope.OnHost(t.URL) && !b.scope.Contains(t.URL):
		return true // a page on a host that the site has moved to was not out of sight: it is judged by its content
	case t.Copy.Withheld == source.Duplicate && fetched.Rendering.Browser && !t.Copy.Rendering.Browser:
		return true // what an empty shell was a duplicate of says nothing of the page
	}
	return fetched.Size > int64(b.MaxSize) || b.FullAt > 0 && b.FullAt != s.MaxPages ||
		!robots.Policy{Own: b.ownRobots, Site: v.robots.SiteRules(t.URL)}.Check(t.URL.RequestURI()).Allowed
}

// Keeps returns a test of whether a source's settings let a stored page stay, as far as its record shows.
func Keeps(s *source.Source, memory *source.Memory) func(*source.Copy) bool {
	b, policy := newBounds(s, memory), robots.Policy{Own: robots.ParseOwn(s.RobotsTxt, fetch.Token)}
	if memory.RobotsTxt != nil {
		policy.Site = robots.Parse([]byte(*memory.RobotsTxt), fetch.Token)
	}
	return func(c *source.Copy) bool {
		address, err := weburl.ParsePage(c.Address)
		switch _, forced := b.Forced[c.Key]; {
		case err != nil, s.Kind != source.Site && s.Kind != source.SinglePage:
			return false
		case forced:
			return true
		}
		return b.Reaches(address) && (s.Wants(c.FileType) || b.Scope.IsEntrance(c.Key)) && c.Size <= int64(s.MaxSize) &&
			(!b.Scope.OnHost(address) || policy.Check(address.RequestURI()).Allowed)
	}
}
