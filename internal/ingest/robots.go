package ingest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/robots"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Robots reads the robots.txt of each origin once in a run. It is safe for concurrent use.
type Robots struct {
	session    *fetch.Session
	own        *robots.Rules
	ignoreSite bool

	mu    sync.Mutex
	files map[string]*robotsFile
}

type robotsFile struct {
	ready chan struct{}
	text  string
	rules *robots.Rules
	// err is why the file could not be read, which forbids everything for now (RFC 9309 §2.3.1.4).
	err error
}

func newRobots(session *fetch.Session, own string, ignoreSite bool) *Robots {
	return &Robots{session: session, own: robots.ParseOwn(own, fetch.Token), ignoreSite: ignoreSite, files: map[string]*robotsFile{}}
}

// Refusal says why an address may not be requested, or returns nil. It fetches the robots.txt of an
// origin that is new to the run.
func (f *Robots) Refusal(ctx context.Context, address weburl.URL) (*problem.Problem, error) {
	file := f.load(ctx, address, nil)
	if file.err != nil && !f.ignoreSite {
		return nil, file.err
	}
	return f.refusalBy(file.rules, address), nil
}

// CachedRefusal is Refusal by the files that are already at hand.
func (f *Robots) CachedRefusal(address weburl.URL) *problem.Problem {
	return f.refusalBy(f.SiteRules(address), address)
}

// SiteRules returns the rules of an origin whose file has been read, else nil.
func (f *Robots) SiteRules(address weburl.URL) *robots.Rules {
	f.mu.Lock()
	file := f.files[address.Origin()]
	f.mu.Unlock()
	if file != nil {
		select {
		case <-file.ready:
			return file.rules
		default:
		}
	}
	return nil
}

func (f *Robots) policy(site *robots.Rules) robots.Policy {
	if f.ignoreSite {
		site = nil
	}
	return robots.Policy{Own: f.own, Site: site}
}

func (f *Robots) refusalBy(site *robots.Rules, address weburl.URL) *problem.Problem {
	switch verdict := f.policy(site).Check(address.RequestURI()); {
	case verdict.Allowed:
		return nil
	case verdict.Own:
		return errOwnRobots.With(verdict.Rule)
	default:
		return errSiteRobots.With(verdict.Rule)
	}
}

// load returns an origin's robots.txt. It falls back to the saved copy if the file fails but the host is reachable.
func (f *Robots) load(ctx context.Context, address weburl.URL, saved *string) *robotsFile {
	return f.open(address, func() (string, error) {
		text, err := f.download(ctx, address)
		if err != nil && saved != nil && ctx.Err() == nil && !hostRefuses(err) {
			return *saved, nil
		}
		return text, err
	})
}

// open returns an origin's file, which the first call reads.
func (f *Robots) open(address weburl.URL, read func() (string, error)) *robotsFile {
	f.mu.Lock()
	file, known := f.files[address.Origin()]
	if !known {
		file = &robotsFile{ready: make(chan struct{})}
		f.files[address.Origin()] = file
	}
	f.mu.Unlock()
	if known {
		<-file.ready
		return file
	}
	defer close(file.ready)
	file.text, file.err = read()
	file.rules = robots.Parse([]byte(file.text), fetch.Token)
	if delay := f.policy(file.rules).CrawlDelay(); delay > 0 {
		f.session.SetCrawlDelay(address, delay)
	}
	return file
}

func (f *Robots) download(ctx context.Context, address weburl.URL) (string, error) {
	location, err := weburl.Parse(address.Origin() + "/robots.txt")
	if err != nil {
		return "", err
	}
	response, err := f.session.Get(ctx, fetch.Request{URL: location, MaxBytes: robots.MaxBytes + 1, Truncate: true})
	var failure *fetch.Error
	switch {
	case errors.As(err, &failure) && failure.Kind == fetch.Redirects: // RFC 9309 §2.3.1.2
		return "", nil
	case err != nil:
		return "", err
	case response.Status >= http.StatusInternalServerError || response.Status == http.StatusTooManyRequests:
		return "", &PostponedError{Cause: ErrRobotsUnavailable.With(location, StatusText(response.Status))}
	case response.Status >= http.StatusMultipleChoices:
		return "", nil
	}
	return string(response.Body), nil
}

// hostRefuses reports whether an error is about the whole host, so that no page would fare better.
func hostRefuses(err error) bool {
	var failure *fetch.Error
	if !errors.As(err, &failure) {
		return false
	}
	switch failure.Kind {
	case fetch.DNS, fetch.Connect, fetch.TLS, fetch.Guarded, fetch.Postponed, fetch.Proxy:
		return true
	default:
		return false
	}
}

// OpenRobots reads the robots.txt of the source's host, without which the run cannot begin.
func (r *Run) OpenRobots(ctx context.Context) error {
	// A source that is polled would otherwise spend half its requests on it (RFC 9309 §2.4).
	const maxAge = 24 * time.Hour
	home, polled := r.Home(), r.Source.Lane() == source.PollLane
	if saved := r.Memory.RobotsTxt; saved != nil && polled && !r.Full && r.Started.Sub(r.Memory.RobotsRead) < maxAge {
		r.Robots.open(home, func() (string, error) { return *saved, nil })
		return nil
	}
	file := r.Robots.load(ctx, home, r.Memory.RobotsTxt)
	switch err := file.err; {
	case err == nil:
		r.Memory.RobotsTxt, r.Memory.Public = &file.text, r.Memory.Public || r.Session.Public()
		if polled {
			r.Memory.RobotsRead = r.Started.UTC()
		}
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case r.IgnoreRobots && !hostRefuses(err):
		return nil
	case Postponement(err) != nil:
		return err
	case hostRefuses(err):
		failure, _ := errors.AsType[*fetch.Error](err)
		aboutHome := *failure // the user typed the site's address, not that of its robots.txt
		if failure.URL.Origin() == home.Origin() {
			aboutHome.URL = home
		}
		return r.unreachable(&aboutHome)
	default:
		return r.unreachable(err)
	}
}

// OwnRefusal is Refusal by the user's own file alone.
func (f *Robots) OwnRefusal(address weburl.URL) *problem.Problem { return f.refusalBy(nil, address) }

// Sitemaps returns those that the user's file and the file of an address's origin name.
func (f *Robots) Sitemaps(address weburl.URL) []string {
	return slices.Concat(f.own.Sitemaps(), f.SiteRules(address).Sitemaps())
}

// ErrRobotsUnavailable is the cause of a postponement while a server answers for robots.txt with an error.
var ErrRobotsUnavailable = problem.Define(problem.Unreachable, "robots_unavailable",
	problem.Text{
		EN: "{1} answered {2}, so no page may be read for now",
		IT: "{1} ha risposto {2}, quindi per ora nessuna pagina può essere letta",
		RU: "{1} ответил {2}, поэтому страницы пока читать нельзя",
	},
	problem.Remedy{EN: "try again later", IT: "riprova più tardi", RU: "попробуйте позже"})

// Permit is Refusal as one error.
func (f *Robots) Permit(ctx context.Context, address weburl.URL) error {
	why, err := f.Refusal(ctx, address)
	if why != nil {
		return fmt.Errorf("%s: %w", address.Key(), why)
	}
	return err
}

// CheckRobots returns why robots.txt keeps a source that is about to be added from being read, or nil. It does
// not wait long for a host, which need not be there yet.
func CheckRobots(ctx context.Context, fetcher *fetch.Fetcher, s *source.Source) error {
	const patience = 2 * time.Second
	if s.Kind != source.Site && s.Kind != source.SinglePage {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	session := fetcher.Session(Profile(s))
	defer session.Close()
	if why, _ := newRobots(session, s.RobotsTxt, false).Refusal(ctx, s.URL); why != nil {
		return errBarred.With(s.URL.Key(), why)
	}
	return nil
}

var (
	errOwnRobots = problem.Phrase("own_robots_forbids", problem.Text{
		EN: "your own robots.txt forbids it ({1})",
		IT: "il tuo robots.txt lo vieta ({1})",
		RU: "это запрещает ваш robots.txt ({1})",
	})
	errSiteRobots = problem.Phrase("site_robots_forbids", problem.Text{
		EN: "the site's robots.txt forbids it ({1})",
		IT: "il robots.txt del sito lo vieta ({1})",
		RU: "это запрещает robots.txt сайта ({1})",
	})
)
