package crawl

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/rendering"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// A run stops comparing pages that have text of their own once maxFruitless comparisons have found
	// nothing. One that fails counts as failureWeight, since it may have taken the whole timeout.
	maxFruitless, failureWeight = 100, 10
	maxShownLinks               = 100_000
)

// classes is what a run knows of which pages need a browser. It is safe for concurrent use.
type classes struct {
	judge judge
	// rendered holds the stored pages that were, with the requests that each lost. It is fixed after seeding.
	rendered map[uint64]int

	mu        sync.Mutex
	groups    map[uint64]*group
	fruitless int
	// shown holds the links of the pages compared so far. A menu that scripts add to every page is news once.
	shown map[uint64]struct{}
}

type group struct {
	// turn is held during a comparison that may spare the next page its own.
	turn  sync.Mutex
	tally rendering.Tally
}

func (c *classes) group(id uint64) *group {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.groups[id] == nil {
		if c.groups == nil {
			c.groups = map[uint64]*group{}
		}
		c.groups[id] = &group{}
	}
	return c.groups[id]
}

func (c *classes) remember(record *source.Copy, now time.Time) {
	r := &record.Rendering
	if r.Basis == source.ByComparison {
		c.group(r.Group).tally.Add(r, now)
	}
	if r.Browser && record.Stored() {
		if c.rendered == nil {
			c.rendered = map[uint64]int{}
		}
		c.rendered[xxh3.HashString(record.Key)] = r.Lost
	}
}

func (c *classes) standing(g *group) (tally rendering.Tally, spent bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return g.tally, c.fruitless >= maxFruitless
}

func (c *classes) count(g *group, r *source.Rendering) {
	c.mu.Lock()
	defer c.mu.Unlock()
	g.tally.Add(r, r.Decided)
	if r.Basis == source.Undecided {
		c.fruitless += failureWeight
	} else if !r.Browser {
		c.fruitless++
	}
}

// unshown returns those of the added links that no page compared before has had.
func (c *classes) unshown(added []weburl.URL, rendered *extract.Page) []weburl.URL {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shown == nil {
		c.shown = map[uint64]struct{}{}
	}
	added = slices.DeleteFunc(added, func(link weburl.URL) bool {
		_, shown := c.shown[xxh3.HashString(link.Key())]
		return shown
	})
	for _, link := range rendered.Links[:min(len(rendered.Links), maxShownLinks-len(c.shown))] {
		c.shown[xxh3.HashString(link.URL.AsPage().Key())] = struct{}{}
	}
	return added
}

// classOutdated reports whether the settings, or a browser that is new, call for a page to be read again.
func (r *run) classOutdated(c *source.Copy, address weburl.URL) bool {
	if c.FileType != filetype.HTML || !c.Stored() && c.Withheld != source.Duplicate {
		return false
	}
	switch mode := r.Source.RenderOf(address); {
	case mode == source.RenderNever:
		return c.Rendering.Browser
	case r.tabs == nil:
		return false
	case mode == source.RenderAlways:
		return !c.Rendering.Browser
	}
	return c.Rendering.Basis == "" || c.Rendering.Basis == source.BySetting
}

// trustsPlainBody reports whether an unchanged body, or a 304, shows that the page is unchanged.
func (r *run) trustsPlainBody(v *visit) bool {
	class := &v.copy.Rendering
	reconsidered := class.Basis == source.Undecided || rendering.Expired(class, r.started)
	return !class.Browser && !r.classOutdated(&v.copy, v.url) &&
		(!reconsidered || r.tabs == nil || r.Source.RenderOf(v.url) != source.RenderAuto)
}

// classify decides how a page is read, which may take rendering it. An error fails the visit.
func (r *run) classify(ctx context.Context, v *visit, response *fetch.Response, mode source.Render, both *readings) (source.Rendering, error) {
	old := v.copy.Rendering
	switch {
	case r.tabs == nil && (old.Browser || v.url.IsRoutePage()):
		return old, errNoBrowser
	case r.tabs == nil:
		if mode == source.RenderAlways {
			r.warnings.add("--render always has no effect without a browser; " + installBrowser)
		} else if both.plain.Scripts > 0 && len(both.plain.Items) == 0 && rendering.IsShell(both.plain) {
			r.warnings.addFor(v.key, looksEmptyWarning)
		}
		return source.Rendering{}, nil
	case mode == source.RenderAlways:
		return source.Rendering{Browser: true, Basis: source.BySetting}, nil
	case v.url.IsRoutePage() || r.watchesRoute(v.url):
		return source.Rendering{Browser: true, Basis: source.ByRoute}, nil
	case both.plain.Shape == 0:
		return source.Rendering{Basis: source.Scriptless}, nil
	}
	class := source.Rendering{Group: rendering.Group(v.url, both.plain), Decided: r.started.UTC().Truncate(time.Second)}
	if rendering.Stands(&old, class.Group, r.started) {
		return old, nil
	}
	g, empty := r.classes.group(class.Group), rendering.LooksEmpty(both.plain)
	if tally, _ := r.classes.standing(g); !tally.Split() && !old.Browser {
		if _, agreed := tally.Inherit(empty); !agreed {
			g.turn.Lock()
			defer g.turn.Unlock()
		}
	}
	tally, spent := r.classes.standing(g)
	// Only a comparison of its own takes the browser away from a page.
	if verdict, agreed := tally.Inherit(empty); agreed && (verdict.Browser || !old.Browser) {
		class.Basis, class.Browser, class.Evidence = source.ByInheritance, verdict.Browser, verdict.Evidence
		return class, nil
	}
	if spent && !empty && !old.Browser {
		return source.Rendering{Basis: source.Undecided, Evidence: "the run had compared enough pages to no avail"}, nil
	}
	// A request that fails at two visits, on a page with text of its own, is not waited for at a third.
	lenient := !empty && !old.Browser && old.Basis == source.Undecided && old.Group == class.Group
	verdict, err := r.compareWithRendered(ctx, v, response, both, lenient)
	class.Basis, class.Browser, class.Evidence = source.ByComparison, verdict.Browser, verdict.Evidence
	if err != nil {
		class = source.Rendering{Basis: source.Undecided, Group: class.Group, Evidence: err.Error()}
	}
	r.classes.count(g, &class)
	// A plain page with text of its own is better than none, and one that is stored already does no harm.
	usable := !rendering.IsShell(both.plain) || v.copy.Stored() && v.fetched.BodyHash == v.copy.BodyHash
	if err != nil && !old.Browser && usable {
		r.warnings.addFor(v.key, "it was read without its scripts, as "+err.Error())
		return class, nil
	}
	return class, err
}

func (r *run) compareWithRendered(ctx context.Context, v *visit, response *fetch.Response, both *readings, lenient bool) (rendering.Verdict, error) {
	if err := r.render(ctx, v.url, response, v.forced, both); err != nil {
		return rendering.Verdict{}, err
	}
	c := rendering.Compare(v.url, both.plain, both.rendered)
	c.Links = r.classes.unshown(slices.DeleteFunc(c.Links, func(link weburl.URL) bool { return !r.reaches(link) }), both.rendered)
	verdict := r.classes.judge.decide(ctx, &c, &r.warnings)
	if bad := slices.IndexFunc(both.lost, isPassing); bad >= 0 && !verdict.Browser {
		if !lenient {
			return verdict, incomplete(both.lost[bad:])
		}
		verdict.Evidence += ", though " + both.lost[bad].Err.Error()
	}
	if verdict.Browser || !v.copy.Rendering.Browser || !v.copy.Stored() {
		return verdict, nil
	}
	// A list that is empty today, or whose data is out of reach, is still filled by scripts.
	_, stored, err := r.extractStored(ctx, v.url)
	if err != nil {
		return verdict, err
	}
	if before := rendering.Compare(v.url, both.plain, stored); before.Items > 0 || before.ByWords().Browser {
		return rendering.Verdict{Browser: true, Evidence: "scripts add nothing at present, but its plain HTML lacks what they added before"}, nil
	}
	return verdict, nil
}
