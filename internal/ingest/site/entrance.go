package site

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/publicsuffix"

	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/ingest/websub"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const maxLandings = 8

var (
	errSiteDown = problem.Define(problem.Unreachable, "site_down", problem.Text{
		EN: "the site is unavailable, so its stored pages were kept: {1}",
		IT: "il sito non è disponibile, quindi le pagine salvate sono state conservate: {1}",
		RU: "сайт недоступен, сохранённые страницы оставлены: {1}",
	})
	errDiverted = problem.Define(problem.Unreachable, "site_diverted",
		problem.Text{
			EN: "what is watched now redirects to {1}, so its stored pages were kept",
			IT: "ciò che è seguito ora rimanda a {1}, quindi le pagine salvate sono state conservate",
			RU: "отслеживаемый адрес теперь перенаправляет на {1}, сохранённые страницы оставлены",
		},
		problem.Remedy{
			EN: "if a sign-in has expired, give {--sign-in} or a current {--header}; if it has moved, add that address as a source",
			IT: "se l'accesso è scaduto, indica {--sign-in} o un {--header} valido; se si è spostato, aggiungi quell'indirizzo come fonte",
			RU: "если истёк вход, укажите {--sign-in} или действующий {--header}; если адрес переехал, добавьте новый как источник",
		})
	errOtherDomain = problem.Define(problem.Unreachable, "site_left_domain",
		problem.Text{
			EN: "{1} now redirects to another domain, {2}",
			IT: "{1} ora rimanda a un altro dominio, {2}",
			RU: "{1} теперь перенаправляет на другой домен, {2}",
		},
		problem.Remedy{
			EN: "if the site has moved, add that address as a source",
			IT: "se il sito si è spostato, aggiungi quell'indirizzo come fonte",
			RU: "если сайт переехал, добавьте новый адрес как источник",
		})
	errAllIgnored = problem.Define(problem.Unreachable, "all_ignored", problem.Text{
		EN: "{--ignore} and {--ignore-text} leave nothing of {1} to watch",
		IT: "{--ignore} e {--ignore-text} non lasciano nulla da seguire in {1}",
		RU: "{--ignore} и {--ignore-text} ничего не оставляют от {1}",
	}, problem.Remedy{
		EN: "ignore less of it",
		IT: "ignorane una parte minore",
		RU: "исключите меньшую часть",
	})
	errNeedsBrowser = problem.Define(problem.Unreachable, "needs_browser",
		problem.Text{
			EN: "{1} is empty without its scripts, and there is no browser to run them",
			IT: "{1} è vuota senza i suoi script, e non c'è un browser per eseguirli",
			RU: "{1} пуста без скриптов, а браузера для их запуска нет",
		},
		problem.Remedy{
			EN: "install Chromium, or give {--render never} to watch it as it is",
			IT: "installa Chromium, oppure indica {--render never} per seguirla così com'è",
			RU: "установите Chromium или укажите {--render never}, чтобы следить за ней как есть",
		})
)

// enter visits the address given, and whatever it redirects to. It comes before all other pages,
// as it settles the scope and shows whether the site is there at all.
func (c *coordinator) enter(ctx context.Context) error {
	landings := c.run.Memory.Landings
	visits, err := c.followEntrance(ctx)
	if err == nil {
		err = c.arrive(ctx, visits)
	}
	if err != nil && !slices.Equal(landings, c.run.Memory.Landings) { // where a failing source leads is not where it is
		c.run.SetLandings(landings)
	}
	return err
}

func (c *coordinator) followEntrance(ctx context.Context) (visits []*candidate, err error) {
	for lead := (source.Lead{Address: c.run.Source.URL.String()}); ; {
		v, err := c.visitHome(ctx, lead)
		if err != nil {
			return nil, err
		}
		if visits = append(visits, v); v.Ending.Outcome != visit.Redirected {
			return visits, nil
		}
		target := v.Ending.Target
		if !v.Ending.Permanent && !c.bounds.Scope.IsEntrance(target.Key()) && c.worker.Diverted(ctx, target) > 0 {
			c.run.Counts.Failed++
			return nil, errDiverted.With(target.Key())
		}
		if err := cmp.Or(ctx.Err(), c.addLanding(target)); errors.Is(err, errOtherDomain) && !v.Ending.Permanent && c.run.Source.SendsSession() {
			return nil, errDiverted.With(target.Key()) // many sites sign in on another domain
		} else if err != nil {
			return nil, err
		}
		lead = source.Lead{Address: target.String(), From: v.Key, Hops: lead.Hops + 1}
	}
}

func (c *coordinator) visitHome(ctx context.Context, lead source.Lead) (*candidate, error) {
	t, err := c.queue.enter(ctx, lead)
	if err != nil {
		return nil, err
	}
	open := kindIsOpen(&c.run.Source)
	if open && t.Copy.FileType == source.FeedType {
		return nil, &ingest.KindError{Kind: source.Feed}
	}
	t.KindOpen = open && c.ledger.limit.stored == 0
	c.audit.prepare(t)
	v := c.worker.visit(ctx, &candidate{Result: visit.Result{Task: *t}})
	if v.Ending.Outcome == visit.OtherKind {
		return nil, &ingest.KindError{Kind: v.Ending.Kind}
	}
	if t.KindOpen && v.Ending.Reason == source.Robots && barredFeed(ctx, c.run) {
		return nil, &ingest.KindError{Kind: source.Feed}
	}
	return v, v.err
}

// addLanding widens the scope to an address that the source's own leads to. Once a site is known, only
// its own domain is taken in: another is more likely a login or a parked name than a move.
func (c *coordinator) addLanding(address weburl.URL) error {
	s, scope := &c.run.Source, &c.bounds.Scope
	if scope.IsEntrance(address.Key()) {
		return nil
	}
	if c.bounds.Baseline != nil && !scope.OnHost(address) && domain(address) != domain(s.URL) {
		return errOtherDomain.With(s.URL, address.Key())
	}
	landings := append(slices.Clone(c.run.Memory.Landings), address)
	if len(landings) > maxLandings {
		landings = slices.Delete(landings, 1, 2) // the first is the one most likely to have set the scope
	}
	c.run.SetLandings(landings)
	*scope = s.Scope(landings)
	return nil
}

func domain(address weburl.URL) string {
	if name, err := publicsuffix.EffectiveTLDPlusOne(address.Hostname()); err == nil {
		return name
	}
	return address.Hostname()
}

// arrive takes in the visits that led to the home page, the last being its own.
func (c *coordinator) arrive(ctx context.Context, visits []*candidate) error {
	home, single, stored := visits[len(visits)-1], c.bounds.Scope.Single(), c.ledger.limit.stored
	if c.home, c.run.Reading.MaxAge = home, ingest.FreshFor(home.Header); single && home.Document != nil && !home.Reread {
		page := home.Document
		c.run.Reading.Offer = websub.Discover(websub.Document{Address: home.URL, Links: home.Header["Link"], Hubs: page.Hubs, Self: page.Self})
	}
	if home.Ending.Outcome == visit.Unchanged {
		c.worker.Evidence.HomeUnchanged(home.Key)
	}
	if single && c.temporarilyReplaced(ctx, visits) {
		c.run.Counts.Failed++
		return errDiverted.With(home.Key)
	}
	if err := home.Blind(&c.run.Source); single && err != nil {
		c.run.Counts.Failed++
		return err
	}
	switch ending := home.Ending; {
	case ending.Outcome == visit.Excluded:
		c.run.Warnings.Add(home.Key, errEntranceExcluded.With(ending.Reason))
	case ending.Outcome == visit.Read && home.NoFollow && !single:
		c.run.Warnings.Add(home.Key, errEntranceNoFollow)
	case ending.Outcome != visit.Failed, ending.Unrendered && stored > 0 && !single:
	case ending.Throttled && !ending.Unrendered:
		return c.run.EntranceError(home.Key, home.Status, ending.Failure)
	case stored == 0:
		c.candidates.add(home)
		ending.Throttled = false
		return c.run.EntranceError(home.Key, home.Status, ending.Failure)
	case single && home.Gone(), c.health.siteAnswers(ctx, []*candidate{home}):
		c.run.Warnings.Add("", home.Problem())
		c.health.answered = true
		c.candidates.add(visits...)
		return nil
	default:
		c.run.Counts.Failed++
		return cmp.Or[error](ctx.Err(), errSiteDown.With(home.Problem()))
	}
	if outcome := home.Ending.Outcome; single && (outcome == visit.Read || outcome == visit.Unchanged) {
		if err := c.moveWatch(ctx, visits); err != nil {
			return err
		}
	}
	for _, v := range visits {
		if err := c.receive(ctx, v); err != nil {
			return err
		}
	}
	return nil
}

// moveWatch makes the end of the visits a single page's only copy. An address such as /latest leads somewhere else
// at each release, by any kind of redirect, and what is found there is a change to what it led to before.
func (c *coordinator) moveWatch(ctx context.Context, visits []*candidate) error {
	home, landings := visits[len(visits)-1], c.run.Memory.Landings
	if len(landings) == 0 {
		return nil
	}
	var way []weburl.URL
	for _, v := range visits {
		if v.Key != c.run.Source.URL.Key() {
			way = append(way, v.URL)
		}
		if v != home && v.Copy.Stored() {
			v.Ending.Permanent, c.ledger.moves.arrivals[home.Key] = true, new(v.Copy)
		}
	}
	var former []string
	for _, landing := range landings {
		if !slices.ContainsFunc(visits, func(v *candidate) bool { return v.Key == landing.Key() }) {
			former = append(former, landing.String())
		}
	}
	if len(former) == 0 {
		return nil
	}
	c.run.SetLandings(way)
	c.bounds.Scope = c.run.Source.Scope(way)
	// The stored ones leave in the commit that has the new page, so that no interruption can lose the change.
	left, err := c.ledger.unvisited(ctx, former...)
	for _, v := range left {
		if v.Copy.Stored() {
			c.queue.set(v.Key, entered) // so that its lead is passed over
			c.ledger.moves.arrivals[home.Key] = &v.Copy
			s := c.ledger.open(v)
			s.leave(source.Redirected).MovedTo = home.Key
			s.delete(source.Redirected)
			s.close()
		}
	}
	return err
}

// temporarilyReplaced reports whether a stored page is sent, for the time being, to one that has nothing of
// its text: a sign-in or a notice, and not what the user watches.
func (c *coordinator) temporarilyReplaced(ctx context.Context, visits []*candidate) bool {
	end := visits[len(visits)-1]
	return slices.ContainsFunc(visits[:len(visits)-1], func(v *candidate) bool {
		if v.Ending.Permanent || !v.Copy.Stored() {
			return false
		}
		old, err := c.worker.Stored(ctx, v.URL)
		return end.Ending.Outcome == visit.Failed || err == nil && end.Document != nil && detect.Replaced(old, end.Document)
	})
}

// checkSawContent returns an error if a run completed without seeing any of the source's content.
func (c *coordinator) checkSawContent() error {
	home, stored, single := c.home, c.ledger.limit.stored, c.bounds.Scope.Single()
	switch outcome := home.Ending.Outcome; {
	case (outcome == visit.Excluded || outcome == visit.Failed) && (single || stored == 0):
		return home.Problem()
	case home.Fetched.Rendering.Basis == source.NeedsBrowser && (single || stored == 1):
		return errNeedsBrowser.With(home.Key)
	case single && c.ignoresAll(home):
		return errAllIgnored.With(home.Key)
	}
	return nil
}

// ignoresAll reports whether the user's rules leave nothing of a page. A part that was selected may be empty for now.
func (c *coordinator) ignoresAll(v *candidate) bool {
	s := &c.run.Source
	switch {
	case len(s.Select) > 0 || len(s.Ignore)+len(s.IgnoreText) == 0 || v.Fetched.FileType != source.HTMLType:
		return false
	case v.Document == nil:
		return v.Copy.TextHash == xxh3.HashString("")
	}
	return c.worker.Text(v.Document) == ""
}
