// Package evidence makes the requests that package detect asks for, each at most once in a run.
package evidence

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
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
	// NotFoundPage returns what it answers there with status 404, or nil.
	NotFoundPage(ctx context.Context) *extract.Document
}

// Visit is a page that has just been read.
type Visit struct {
	URL weburl.URL
	// Old is nil for a page that is not stored.
	Old, Now *extract.Document
	// At is when Now was fetched, and Observed what the comparisons of the stored version have found.
	At       time.Time
	Observed source.Observations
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
	site      Site
	isSite    bool
	rules     detect.Rules
	sample    sample
	userRules source.Rules
	// unchangedHome is set before any other page is visited.
	unchangedHome string
	// known is the state at the start of the run. Every decision uses it, so none depends on the order of workers.
	// learned accumulates what they find.
	known   detect.Site
	learned *template.Template

	// fetching is held during a request, so that pages with the same question wait for one answer.
	fetching sync.Mutex
	mu       sync.Mutex
	// answers is replaced, never changed, as decisions under way read it.
	answers map[detect.Request]*extract.Document
}

// New returns the Gatherer for a run of a source.
func New(site Site, s *source.Source, memory *source.Memory, rules *extract.Rules, started time.Time) *Gatherer {
	known := detect.Site{Template: template.New(memory.Template), Told: map[uint64]bool{}, Noisy: map[string][]source.NoisyPlace{}}
	for _, key := range memory.Told {
		known.Told[key&^1] = key&1 == 1
	}
	for _, place := range memory.Noisy {
		if started.Sub(place.Seen) < NoiseLife {
			known.Noisy[place.ID] = append(known.Noisy[place.ID], place)
		}
	}
	return &Gatherer{
		site: site, isSite: s.Kind == source.Site, rules: detect.Rules{Extraction: rules, Selected: len(s.Select) > 0}, userRules: s.Rules,
		sample: sample{}, known: known, learned: template.New(memory.Template), answers: map[detect.Request]*extract.Document{},
	}
}

// NoiseLife is how long a place counts as noisy before a second fetch has to show that again.
const NoiseLife = 30 * 24 * time.Hour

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
	// Cache both versions: the commit replaces the old one, and later pages may ask for it.
	if _, sampled := addresses[evidence.Key]; sampled {
		g.answer(detect.Request{Kind: detect.Stored, Key: evidence.Key}, v.Old)
		g.answer(detect.Request{Kind: detect.Current, Key: evidence.Key}, v.Now)
	}
	rules := g.rules
	rules.Always = g.userRules.For(v.URL)
	repeats := map[detect.Request]*extract.Document{} // they are of no use to any other page
	for {
		if evidence.Answers = g.answered(); len(repeats) > 0 {
			evidence.Answers = maps.Clone(evidence.Answers)
			maps.Copy(evidence.Answers, repeats)
		}
		d := detect.Decide(v.Old, v.Now, evidence, rules)
		if len(d.Needs) == 0 {
			g.learned.Add(d.Template)
			return d, ctx.Err()
		}
		for _, request := range d.Needs {
			if request.Kind == detect.Repeat {
				repeats[request] = g.site.Fetch(ctx, v.URL)
			} else if err := g.serve(ctx, request, addresses[request.Key]); err != nil {
				return detect.Decision{}, err
			}
		}
	}
}

// HomeUnchanged notes that the home page is as it was stored, which spares a request for it.
func (g *Gatherer) HomeUnchanged(key string) { g.unchangedHome = key }

// SharedText returns what the site's pages share: by their present text, or if fresh is false by the stored one.
func (g *Gatherer) SharedText(ctx context.Context, fresh bool) (string, error) {
	var pages [][]maintext.Block
	for _, page := range g.sample.of(wholeSite) {
		request := detect.Request{Kind: detect.Stored, Key: page.address.Key()}
		if fresh {
			request.Kind = detect.Current
		}
		if err := g.serve(ctx, request, page.address); err != nil {
			return "", err
		}
		if read := g.answered()[request]; read != nil {
			pages = append(pages, read.Blocks)
		}
		if fresh && len(pages) == sharedTextPages {
			break
		}
	}
	return g.learned.SharedText(pages), nil
}

// sharedTextPages is how many pages are fetched to find what they share.
const sharedTextPages = 4

// Differs is detect.Differs, which makes no request.
func (g *Gatherer) Differs(v Visit) (differs, lost bool) {
	return detect.Differs(v.Old, v.Now, g.known.Template)
}

// evidenceFor describes a page, and returns the addresses of the pages that may be asked for.
func (g *Gatherer) evidenceFor(v Visit) (detect.Evidence, map[string]weburl.URL) {
	key := v.URL.Key()
	e := detect.Evidence{Site: g.known, Subject: detect.Subject{
		Then: v.Observed.Read, Now: v.At, Streaks: v.Observed.Streaks,
		Wavering: slices.ContainsFunc(v.Observed.Differences, func(d source.Difference) bool { return d.Reason == detect.Wavered }),
		Key:      key, Entrance: v.Entrance, Forced: v.Forced, Size: v.Size,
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
	kind := request.Kind
	if kind == detect.Current && request.Key == g.unchangedHome {
		kind = detect.Stored
	}
	switch kind {
	case detect.Stored:
		var err error
		if page, err = g.site.Stored(ctx, address); err != nil {
			return err
		}
	case detect.Current, detect.Again, detect.Repeat:
		page = g.site.Fetch(ctx, address)
	case detect.Unknown:
		page = g.site.Unknown(ctx)
	case detect.NotFoundPage:
		page = g.site.NotFoundPage(ctx)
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
