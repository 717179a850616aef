package crawl

import (
	"reflect"
	"slices"

	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/fetch/robots"
	"github.com/freshet/freshet/internal/source"
)

// baseline is what the last complete run could see. A page that it could not is not news.
type baseline struct {
	source.Reach
	scope     source.Scope
	ownRobots *robots.Rules
}

// newBaseline returns nil until a source's first run is complete.
func newBaseline(s *source.Source, memory *source.Memory) *baseline {
	if memory.Baseline == nil {
		return nil
	}
	before := *s
	before.Include, before.Exclude = memory.Baseline.Include, memory.Baseline.Exclude
	return &baseline{Reach: *memory.Baseline, scope: before.Scope(memory.Landings), ownRobots: parseRobots(memory.Baseline.RobotsTxt)}
}

// exposed reports whether a page that is new to the archive was there all along, out of sight.
func (r *run) exposed(v *visit) bool {
	b := r.baseline
	if b == nil || v.lead.Exposed || v.forced {
		return true
	}
	if v.fetched.FileType != filetype.HTML && !slices.Contains(b.Files, v.fetched.FileType) {
		return true
	}
	// A page on a host that the site has moved to was not out of sight: it is judged by its content.
	if v.fetched.FileType == filetype.HTML && b.scope.OnHost(v.url) && !b.scope.Contains(v.url) {
		return true
	}
	return v.fetched.Size > int64(b.MaxSize) || b.FullAt > 0 && b.FullAt != r.Source.MaxPages ||
		!robots.Policy{Own: b.ownRobots, Site: r.robots.siteRules(v.url)}.Check(v.url.RequestURI()).Allowed
}

// closeBaseline records that a run has seen all that the settings reach.
func (r *run) closeBaseline() {
	s := &r.Source
	reach := source.Reach{Include: s.Include, Exclude: s.Exclude, Sitemaps: s.Sitemaps, Files: s.Files, MaxSize: s.MaxSize, RobotsTxt: s.RobotsTxt}
	if r.turnedAway > 0 {
		reach.FullAt = s.MaxPages
	}
	if !reflect.DeepEqual(r.memory.Baseline, &reach) {
		r.memory.Baseline, r.batch.memoryChanged = &reach, true
	}
}
