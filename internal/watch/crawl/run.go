package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/semaphore"

	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/browser"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/items"
	"github.com/freshet/freshet/internal/watch/revisit"
	"github.com/freshet/freshet/internal/watch/trap"
	"github.com/freshet/freshet/internal/weburl"
)

// cautiousConcurrency is the ceiling of a run that has no catalog to tell it the site's pace.
const cautiousConcurrency = 2

// run is the state of one run.
type run struct {
	Job
	started time.Time

	// Workers share these. They are safe for concurrent use, or fixed once the workers start.
	session  *fetch.Session
	robots   *robotsFiles
	scope    source.Scope
	home     weburl.URL
	forced   map[string]weburl.URL
	baseline *baseline
	rules    *extract.Rules
	rulesID  uint64
	template *template.Template
	// learning is true while the first pages of a new site wait for its template.
	learning   atomic.Bool
	parsing    *semaphore.Weighted
	panel      panel
	probe      notFoundProbe
	traps      trap.Detector
	companions trap.Companions
	warnings   warnings
	// tabs is nil where there is no browser.
	tabs    *browser.Session
	classes classes

	// The coordinator owns the rest.
	catalog    catalogGuard
	memory     source.Memory
	policy     revisit.Policy
	siblings   revisit.Siblings
	known      index
	duplicates duplicates
	removals   removals
	// movedHere holds the stored pages that have moved in this run, by their new address.
	movedHere map[string]*source.Copy
	health    health
	items     items.Tracker
	// detected is the kind that the source has turned out to be.
	detected source.Kind
	reading  source.Reading
	// linkHeaders are those of the source's own address.
	linkHeaders []string
	listed      map[uint64]int64  // the sitemaps' entries and their dates
	moves       map[string]string // where each page has redirected to
	// throttlers are the pages that put an earlier run off, which this one reads last.
	throttlers []source.Lead
	// typo is the failure of an unknown page that the user named.
	typo       error
	sampled    map[source.Fingerprint][]maintext.Block
	candidates candidates
	batch      batch
	counts     source.Counts
	done       int
	// resumes is true if earlier runs have left pages in the stores.
	resumes bool
	// stored counts the pages in the archive, and reserved the visits that may add to them.
	stored, reserved int
	turnedAway       int
}

func newRun(ctx context.Context, job Job) (*run, error) {
	s := &job.Source
	memory, err := job.Archive.Memory(ctx, s.ID)
	if err != nil {
		return nil, err
	}
	rules, err := extract.NewRules(s.Select, s.Ignore, s.IgnoreText)
	if err != nil {
		return nil, err
	}
	profile := job.Profile
	profile.WasPublic = memory.Public
	if job.Catalog == nil {
		profile.MaxConcurrency = min(profile.MaxConcurrency, cautiousConcurrency)
	}
	r := &run{
		Job:        job,
		started:    job.Clock.Now(),
		session:    job.Fetcher.Session(profile),
		scope:      s.Scope(memory.Landings),
		forced:     map[string]weburl.URL{},
		baseline:   newBaseline(s, &memory),
		rules:      rules,
		rulesID:    xxh3.HashString(fmt.Sprintf("%d %q %q %q", extract.Version, s.Select, s.Ignore, s.IgnoreText)),
		template:   template.New(memory.Template),
		catalog:    catalogGuard{catalog: job.Catalog, source: s.ID},
		memory:     memory,
		policy:     revisit.For(s),
		known:      index{},
		listed:     map[uint64]int64{},
		sampled:    map[source.Fingerprint][]maintext.Block{},
		duplicates: newDuplicates(),
		removals:   removals{held: map[string]heldPage{}},
		movedHere:  map[string]*source.Copy{},
		moves:      map[string]string{},
		parsing:    semaphore.NewWeighted(maxParsingBytes),
	}
	r.home = r.scope.Home()
	r.robots = newRobotsFiles(r.session, s.RobotsTxt, job.IgnoreRobots)
	r.learning.Store(s.Kind == source.Site && memory.Baseline == nil && len(memory.Template) == 0)
	r.findForced()
	r.items = items.Tracker{Source: &r.Source, Store: job.Archive}
	if s.Kind == source.Site && !r.partial() {
		r.items.WillRead = func(address weburl.URL) bool { return r.scope.Contains(address) }
	}
	return r, nil
}

// findForced names the forced pages on the host where the site is now found.
func (r *run) findForced() {
	for _, page := range r.Source.Overrides.Forced(r.home) {
		r.forced[page.Key()] = page
	}
}

// partial reports whether the run reads only the pages that it was given.
func (r *run) partial() bool { return len(r.Only) > 0 || len(r.Pages) > 0 }

// named reports whether a partial run was given this page.
func (r *run) named(page weburl.URL) bool {
	return slices.ContainsFunc(r.Only, func(p weburl.Pattern) bool { return p.Match(page.RequestURI()) }) ||
		slices.ContainsFunc(r.Pages, func(u weburl.URL) bool { return u.Key() == page.Key() })
}

func (r *run) crawl(ctx context.Context) error {
	if until := r.memory.PostponedUntil; until.After(r.started) {
		return &PostponedError{Until: until, error: fmt.Errorf("%s asked not to be read before %s", r.home.Host(), until.Format(time.RFC3339))}
	}
	if r.Timeline != nil {
		return r.readTimeline(ctx)
	}
	if err := r.openRobots(ctx); err != nil {
		return err
	}
	if err := r.seed(ctx); err != nil {
		return err
	}
	r.resumes = len(r.known) > 0
	if !r.partial() {
		if err := r.enter(ctx); err != nil {
			return err
		}
	}
	if err := r.seedNamed(ctx); err != nil {
		return err
	}
	return r.coordinate(ctx)
}

// conclude saves the candidates that are still waiting, and what the run's end says of the source.
func (r *run) conclude(ctx context.Context, cause error) error {
	if r.batch.failed {
		return cause
	}
	if err := r.flush(ctx, true); err != nil {
		return err
	}
	if cause == nil {
		if err := r.releaseItems(ctx); err != nil {
			return err
		}
	}
	cause, err := r.judgeRemovals(ctx, cause)
	if err != nil {
		return err
	}
	var (
		outage    *outageError
		postponed *PostponedError
	)
	switch {
	case errors.As(cause, &postponed) && !postponed.Until.IsZero():
		r.memory.PostponedUntil, r.batch.memoryChanged = postponed.Until.UTC(), true
	case errors.As(cause, new(*AddressError)) && r.Tentative:
		return cause
	case errors.As(cause, &outage):
		r.setFailing(true, outage.Error())
	case cause == nil:
		if r.health.answered {
			r.setFailing(false, "")
		}
		if !r.partial() && r.stored > 0 {
			r.closeBaseline()
		}
	}
	if err := r.commit(ctx); err != nil {
		return err
	}
	return cmp.Or(cause, r.typo)
}

func (r *run) report() []string {
	for _, line := range r.traps.Report() {
		r.warnings.add(line)
	}
	if line := r.companions.Report(); line != "" {
		r.warnings.add(line)
	}
	if r.turnedAway > 0 {
		r.warnings.add(fmt.Sprintf("the site is at its --max-pages of %d, which left out %d; raise it to take them in",
			r.Source.MaxPages, r.turnedAway))
	}
	return r.warnings.lines()
}
