// Package evidence makes the requests that package detect asks for, each at most once in a run.
package evidence

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Site reads pages without visiting them: nothing is saved. It must be safe for concurrent use.
type Site interface {
	// Stored returns a page as the archive has it, under today's rules.
	Stored(ctx context.Context, address weburl.URL) (*extract.Document, error)
	// Fetch returns a page as the server has it, or nil unless the address itself answers with a body.
	Fetch(ctx context.Context, address weburl.URL) *extract.Document
	// Unknown returns what the site answers with status 200 for an address that cannot exist, or nil.
	Unknown(ctx context.Context) *extract.Document
}

// Visit is a page that has just been read.
type Visit struct {
	URL weburl.URL
	// Old is nil for a page that is not stored.
	Old, Now *extract.Document
	// Size is the length of the body.
	Size int
	// Entrance is true for the source's own address, and for those that it redirects to.
	Entrance, Forced bool
	// Home and Scope are the source's, which may move while its own address is read.
	Home  weburl.URL
	Scope source.Scope
}

// Gatherer gathers the evidence of one run. Once its sample is complete it is safe for concurrent use.
type Gatherer struct {
	site   Site
	isSite bool
	rules  detect.Rules
	sample sample
	// homeRead is set before any other page is visited.
	homeRead bool
	// known is the template as the run found it, which all decisions start from; learned grows with them.
	known, learned *template.Template

	// fetching is held during a request, so that pages with the same question wait for one answer.
	fetching sync.Mutex
	mu       sync.Mutex
	// answers is replaced, never changed, as decisions under way read it.
	answers map[detect.Request]*extract.Document
}

// New returns the Gatherer for a run of a source.
func New(site Site, s *source.Source, memory *source.Memory, rules *extract.Rules) *Gatherer {
	return &Gatherer{
		site: site, isSite: s.Kind == source.Site, rules: detect.Rules{Extraction: rules, Selected: len(s.Select) > 0},
		sample: sample{}, known: template.New(memory.Template), learned: template.New(memory.Template),
		answers: map[detect.Request]*extract.Document{},
	}
}

// Consider offers a stored page for the sample.
func (g *Gatherer) Consider(address weburl.URL, scope source.Scope) {
	g.sample.consider(section(address, scope.Folder()), address)
}

// Sample returns some of the site's stored pages, the same in each run.
func (g *Gatherer) Sample() []weburl.URL {
	var addresses []weburl.URL
	for _, page := range g.sample[wholeSite] {
		addresses = append(addresses, page.address)
	}
	return addresses
}

// Template returns what the site's pages are known to share, with all that the run has learned so far.
func (g *Gatherer) Template() *template.Template { return g.learned }

// Decide asks detect.Decide, and makes the requests that it needs, until it has decided.
func (g *Gatherer) Decide(ctx context.Context, v Visit) (detect.Decision, error) {
	evidence, addresses := g.evidenceFor(v)
	// The archive is about to lose the old reading, which later pages may ask for.
	if _, sampled := addresses[evidence.Key]; sampled && v.Old != nil {
		g.answer(detect.Request{Kind: detect.Stored, Key: evidence.Key}, v.Old)
		g.answer(detect.Request{Kind: detect.Current, Key: evidence.Key}, v.Now)
		if v.Entrance {
			g.homeRead = true
		}
	}
	for {
		evidence.Answers = g.answered()
		d := detect.Decide(v.Old, v.Now, evidence, g.rules)
		if len(d.Needs) == 0 {
			g.learned.Add(d.Learned)
			return d, ctx.Err()
		}
		for _, request := range d.Needs {
			if err := g.serve(ctx, request, addresses[request.Key]); err != nil {
				return detect.Decision{}, err
			}
		}
	}
}

// Differs is detect.Differs, which makes no request.
func (g *Gatherer) Differs(v Visit) (differs, lost bool) {
	evidence, _ := g.evidenceFor(v)
	return detect.Differs(v.Old, v.Now, evidence, g.rules)
}

// evidenceFor describes a page, and returns the addresses of the pages that may be asked for.
func (g *Gatherer) evidenceFor(v Visit) (detect.Evidence, map[string]weburl.URL) {
	key := v.URL.Key()
	e := detect.Evidence{Template: g.known, HomeRead: g.homeRead, Subject: detect.Subject{
		Key: key, Entrance: v.Entrance, Forced: v.Forced, Size: v.Size,
		Index: v.Scope.IsEntrance(key) || strings.HasPrefix(path.Base(v.URL.Path()), "index.") && v.URL.Folder() == v.Home.Folder(),
	}}
	addresses := map[string]weburl.URL{}
	if g.isSite {
		e.Home = v.Home.Key()
		addresses[e.Home] = v.Home
		e.LinksSite = key == e.Home && slices.ContainsFunc(v.Now.Links, func(link extract.Link) bool { return v.Scope.Contains(link.URL) })
	}
	for _, page := range g.sample.of(section(v.URL, v.Scope.Folder())) {
		if addresses[page.address.Key()] = page.address; page.address.Key() != key {
			e.Sample = append(e.Sample, page.address.Key())
		}
	}
	for _, page := range g.sample.of(wholeSite) {
		addresses[page.address.Key()] = page.address
	}
	return e, addresses
}

func (g *Gatherer) serve(ctx context.Context, request detect.Request, address weburl.URL) error {
	g.fetching.Lock()
	defer g.fetching.Unlock()
	if _, done := g.answered()[request]; done {
		return nil
	}
	var page *extract.Document
	switch request.Kind {
	case detect.Stored:
		var err error
		if page, err = g.site.Stored(ctx, address); err != nil {
			return err
		}
	case detect.Current, detect.Again:
		page = g.site.Fetch(ctx, address)
	case detect.Unknown:
		page = g.site.Unknown(ctx)
	}
	g.answer(request, page)
	return ctx.Err()
}

func (g *Gatherer) answered() map[detect.Request]*extract.Document {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.answers
}

// answer keeps the first answer to a request, so that all decisions see the same one.
func (g *Gatherer) answer(request detect.Request, page *extract.Document) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, done := g.answers[request]; !done {
		g.answers = maps.Clone(g.answers)
		g.answers[request] = page
	}
}
