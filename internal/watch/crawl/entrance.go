package crawl

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const maxLandings = 8

// enter visits the address given, and whatever it redirects to. It comes before all other pages,
// as it settles the scope and shows whether the site is there at all.
func (r *run) enter(ctx context.Context) error {
	if r.Source.Kind == source.Feed {
		return r.enterFeed(ctx)
	}
	lead := source.Lead{Address: r.Source.URL.String()}
	var visits []*visit
	for {
		v, err := r.visitHome(ctx, lead)
		if errors.Is(err, errIsFeed) {
			if err = r.becomeFeed(); err == nil {
				return r.enterFeed(ctx)
			}
		}
		if err != nil {
			return err
		}
		visits = append(visits, v)
		if v.outcome != redirected {
			return r.arrive(ctx, visits)
		}
		if err := r.diversion(ctx, v); err != nil {
			return err
		}
		if err := r.land(v.target); err != nil {
			return err
		}
		lead = source.Lead{Address: v.target.String(), From: v.key, Hops: lead.Hops + 1}
	}
}

func (r *run) visitHome(ctx context.Context, lead source.Lead) (*visit, error) {
	v, err := r.newVisit(lead)
	if err != nil {
		return nil, err
	}
	v.home, v.offline, r.home = true, false, v.url
	r.findForced()
	if _, err := r.Frontier.Claim(ctx, []string{v.key}); err != nil {
		return nil, err
	}
	if err := r.load(ctx, v); err != nil {
		return nil, err
	}
	if r.provesFeed(v, nil) {
		return nil, errIsFeed
	}
	r.work(ctx, v)
	if e, known := r.known.get(v.key); known {
		r.countResting(e.standing, -1)
	}
	r.known.set(v.key, entered)
	return v, v.err
}

// land widens the scope to an address that the source's own leads to. Once a site is known, only
// its own domain is taken in: another is more likely a login or a parked name than a move.
func (r *run) land(address weburl.URL) error {
	if r.scope.IsEntrance(address.Key()) {
		return nil
	}
	if r.baseline != nil && !r.scope.OnHost(address) && domain(address) != domain(r.Source.URL) {
		return &outageError{fmt.Errorf("%s now redirects to another domain, %s; if the site has moved, add that address as a source",
			r.Source.URL, address.Key())}
	}
	landings := append(slices.Clone(r.memory.Landings), address)
	if len(landings) > maxLandings {
		landings = slices.Delete(landings, 1, 2) // the first is the one most likely to have set the scope
	}
	r.setLandings(landings)
	return nil
}

func (r *run) setLandings(landings []weburl.URL) {
	r.memory.Landings, r.batch.memoryChanged = landings, true
	r.memory.RobotsRead = time.Time{} // the saved file may be another host's
	r.scope = r.Source.Scope(landings)
}

func domain(address weburl.URL) string {
	if name, err := publicsuffix.EffectiveTLDPlusOne(address.Hostname()); err == nil {
		return name
	}
	return address.Hostname()
}

// arrive takes in the visits that led to the home page, the last being its own.
func (r *run) arrive(ctx context.Context, visits []*visit) error {
	home := visits[len(visits)-1]
	switch {
	case home.outcome == excluded:
		r.warnings.addFor(home.key, "the address given is not indexed ("+string(home.reason)+"); `freshet why` says more")
	case home.outcome != failed, home.unrendered && r.stored > 0 && r.Source.Kind == source.Site:
	case home.throttled && !home.unrendered:
		return &PostponedError{error: fmt.Errorf("%w; try again later", home.failure())}
	case r.stored == 0:
		r.candidates.add(home)
		if home.reason == source.NotFound {
			return r.unreachable(fmt.Errorf("%w; check the address", home.failure()))
		}
		if home.status == 0 {
			return r.unreachable(home.failure())
		}
		return &outageError{home.failure()}
	case r.Source.Kind == source.Feed:
		r.counts.Failed++
		return &outageError{home.failure()}
	case r.Source.Kind != source.Site && home.gone(), r.siteAnswers(ctx, []*visit{home}):
		r.warnings.add(home.failure().Error())
		r.health.answered = true
		r.candidates.add(visits...)
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		r.counts.Failed++
		return &outageError{fmt.Errorf("the site is unavailable, so its stored pages were kept: %w", home.failure())}
	}
	for _, v := range visits {
		if err := r.receive(ctx, v); err != nil {
			return err
		}
	}
	return nil
}

// Locate checks that a source that is about to be added answers at its address, and returns the
// addresses that this redirects to, and whether it is a feed.
func Locate(ctx context.Context, fetcher *fetch.Fetcher, s *source.Source) (landings []weburl.URL, isFeed bool, err error) {
	session := fetcher.Session(Profile(s))
	defer session.Close()
	files := newRobotsFiles(session, s.RobotsTxt, false)
	switch why, err := files.refusal(ctx, s.URL); {
	case why != "", errors.As(err, new(*PostponedError)), postponement(err) != nil:
		return nil, false, nil // the host is there, and asks not to be read now
	case err != nil:
		return nil, false, err
	}
	response, err := session.Get(ctx, fetch.Request{
		URL: s.URL,
		Accept: func(_ *fetch.Response, head []byte) bool {
			isFeed = feed.Is(head)
			return false
		},
		Follow: func(hop fetch.Hop) bool {
			why, err := files.refusal(ctx, hop.To)
			return err == nil && why == ""
		},
	})
	switch {
	case err != nil:
		return nil, false, err
	case response.Status == http.StatusNotFound || response.Status == http.StatusGone:
		return nil, false, fmt.Errorf("%s answered %s; check the address", response.URL.Key(), statusText(response.Status))
	case isFeed, response.URL.Key() == s.URL.Key():
		return nil, isFeed, nil
	}
	return []weburl.URL{response.URL}, false, nil
}
