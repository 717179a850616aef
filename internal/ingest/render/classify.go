package render

import (
	"context"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Remember takes in how a page of an earlier run was read.
func (r *Renderer) Remember(c *source.Copy) { r.classes.remember(c, r.Started) }

// Outdated reports whether the settings, or a browser that is new, call for a page to be read again.
func (r *Renderer) Outdated(c *source.Copy, address weburl.URL) bool {
	if c.FileType != source.HTMLType || !c.Stored() && c.Withheld != source.Duplicate {
		return false
	}
	switch mode := r.Source.RenderOf(address); {
	case mode == source.RenderNever:
		return c.Rendering.Browser || c.Rendering.Basis == source.NeedsBrowser
	case r.tabs == nil:
		return false
	case mode == source.RenderAlways:
		return !c.Rendering.Browser
	}
	return slices.Contains([]source.Basis{"", source.BySetting, source.BySteps, source.NeedsBrowser}, c.Rendering.Basis)
}

// TrustsPlainBody reports whether an unchanged body, or a 304, shows that a page is unchanged.
func (r *Renderer) TrustsPlainBody(c *source.Copy, address weburl.URL) bool {
	reconsidered := c.Rendering.Basis == source.Undecided || expired(&c.Rendering, r.Started)
	return !c.Rendering.Browser && !r.Outdated(c, address) &&
		(!reconsidered || r.tabs == nil || r.Source.RenderOf(address) != source.RenderAuto)
}

// LacksBrowser reports whether a page is an empty shell, and there is no browser to fill it.
func (r *Renderer) LacksBrowser(address weburl.URL, plain *extract.Document) bool {
	return r.tabs == nil && r.Source.RenderOf(address) != source.RenderNever && plain.Scripts > 0 && len(plain.Items) == 0 && isShell(plain)
}

// classify decides how a page is read, which may take rendering it.
func (r *Renderer) classify(ctx context.Context, p *Page) (Reading, error) {
	old, address := p.Copy.Rendering, p.Input.URL
	switch always := r.Source.RenderOf(address) == source.RenderAlways; {
	case r.tabs == nil && (old.Browser || address.IsRoutePage()):
		return Reading{Class: old}, ErrNoBrowser
	case r.tabs == nil:
		if always {
			r.Warnings.Add("", errNothingRenders)
		}
		if !r.LacksBrowser(address, p.Plain) {
			return Reading{}, nil
		}
		r.Warnings.Add(address.Key(), errLooksEmpty)
		return Reading{Class: source.Rendering{Basis: source.NeedsBrowser}}, nil
	case always:
		return Reading{Class: source.Rendering{Browser: true, Basis: source.BySetting}}, nil
	case address.IsRoutePage() || r.watchesRoute(address):
		return Reading{Class: source.Rendering{Browser: true, Basis: source.ByRoute}}, nil
	case p.Plain.Shape == 0:
		return Reading{Class: source.Rendering{Basis: source.Scriptless}}, nil
	}
	return r.classifyByGroup(ctx, p)
}

// classifyByGroup lets a page inherit the class of pages like it, or else compares it with its rendered self.
func (r *Renderer) classifyByGroup(ctx context.Context, p *Page) (Reading, error) {
	old := p.Copy.Rendering
	class := source.Rendering{Group: Group(p.Input.URL, p.Plain), Decided: r.Started.UTC().Truncate(time.Second)}
	if stillValid(&old, class.Group, r.Started) {
		return Reading{Class: old}, nil
	}
	g, empty := r.classes.group(class.Group), LooksEmpty(p.Plain)
	if tally, _ := r.classes.tallyOf(g); !tally.Split() && !old.Browser {
		if _, agreed := tally.Inherit(empty); !agreed {
			g.comparing.Lock()
			defer g.comparing.Unlock()
		}
	}
	tally, spent := r.classes.tallyOf(g)
	// A rendered page goes back to plain HTML only after a comparison of its own.
	if verdict, agreed := tally.Inherit(empty); agreed && (verdict.Browser || !old.Browser) {
		class.Basis, class.Browser, class.Evidence = source.ByInheritance, verdict.Browser, verdict.Evidence
		return Reading{Class: class}, nil
	}
	if spent && !empty && !old.Browser {
		return Reading{Class: source.Rendering{Basis: source.Undecided, Evidence: "the run had compared enough pages to no avail"}}, nil
	}
	var verdict Verdict
	reading, err := r.render(ctx, p)
	if err == nil {
		// A request that fails at two visits, on a page with text of its own, is not waited for at a third.
		verdict, err = r.weigh(ctx, p, &reading, !empty && !old.Browser && old.Basis == source.Undecided && old.Group == class.Group)
	}
	if class.Basis, class.Browser, class.Evidence = source.ByComparison, verdict.Browser, verdict.Evidence; err != nil {
		class = source.Rendering{Basis: source.Undecided, Group: class.Group, Evidence: err.Error()}
	}
	r.classes.count(g, &class)
	// A plain page with text of its own is better than none, and one that is stored already does no harm.
	if reading.Class = class; err != nil && !old.Browser && (!isShell(p.Plain) || p.Copy.Stored() && p.SameBody) {
		r.Warnings.Add(p.Input.URL.Key(), errReadPlain.With(err))
		return reading, nil
	}
	return reading, err
}

// weigh decides whether what a page's scripts add is content.
func (r *Renderer) weigh(ctx context.Context, p *Page, reading *Reading, lenient bool) (Verdict, error) {
	if p.Plain.Unselected && !reading.Rendered.Unselected {
		return Verdict{Browser: true, Evidence: "what --select names comes only with its scripts"}, nil
	}
	c := Compare(p.Input.URL, p.Plain, reading.Rendered)
	c.Links = r.classes.unseenLinks(slices.DeleteFunc(c.Links, func(link weburl.URL) bool { return !r.Reaches(link) }), reading.Rendered)
	verdict := r.judge.decide(ctx, &c, r.Warnings)
	if bad := slices.IndexFunc(reading.LostHere, isTransient); bad >= 0 && !verdict.Browser {
		if !lenient {
			return verdict, Incomplete(reading.LostHere[bad:])
		}
		verdict.Evidence += ", though " + reading.LostHere[bad].Err.Error()
	}
	if verdict.Browser || !p.Copy.Rendering.Browser || !p.Copy.Stored() {
		return verdict, nil
	}
	// A list that is empty today, or whose data is out of reach, is still filled by scripts.
	stored, err := p.Stored()
	if err != nil {
		return verdict, err
	}
	if before := Compare(p.Input.URL, p.Plain, stored); before.Items > 0 || before.ByWords().Browser {
		return Verdict{Browser: true, Evidence: "scripts add nothing at present, but its plain HTML lacks what they added before"}, nil
	}
	return verdict, nil
}
