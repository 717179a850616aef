package crawl

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/robots"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// robotsFiles reads the robots.txt of each origin once in a run. It is safe for concurrent use.
type robotsFiles struct {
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

func newRobotsFiles(session *fetch.Session, own string, ignoreSite bool) *robotsFiles {
	return &robotsFiles{session: session, own: parseRobots(own), ignoreSite: ignoreSite, files: map[string]*robotsFile{}}
}

func parseRobots(text string) *robots.Rules { return robots.Parse([]byte(text), fetch.Token) }

// refusal says why an address may not be requested, or returns "". It fetches the robots.txt of an
// origin that is new to the run.
func (f *robotsFiles) refusal(ctx context.Context, address weburl.URL) (string, error) {
	file := f.load(ctx, address, nil)
	if file.err != nil && !f.ignoreSite {
		return "", file.err
	}
	return f.refusalBy(file.rules, address), nil
}

// knownRefusal is refusal by the files that are already at hand.
func (f *robotsFiles) knownRefusal(address weburl.URL) string {
	return f.refusalBy(f.siteRules(address), address)
}

// siteRules returns the rules of an origin whose file has been read, else nil.
func (f *robotsFiles) siteRules(address weburl.URL) *robots.Rules {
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

func (f *robotsFiles) policy(site *robots.Rules) robots.Policy {
	if f.ignoreSite {
		site = nil
	}
	return robots.Policy{Own: f.own, Site: site}
}

func (f *robotsFiles) refusalBy(site *robots.Rules, address weburl.URL) string {
	switch verdict := f.policy(site).Check(address.RequestURI()); {
	case verdict.Allowed:
		return ""
	case verdict.Own:
		return "your own --robots-file forbids it (" + verdict.Rule + ")"
	default:
		return "the site's robots.txt forbids it (" + verdict.Rule + ")"
	}
}

// load returns an origin's file. A saved copy, if there is one, stands in while only the file is
// out of order.
func (f *robotsFiles) load(ctx context.Context, address weburl.URL, saved *string) *robotsFile {
	return f.open(address, func() (string, error) {
		text, err := f.download(ctx, address)
		if err != nil && saved != nil && ctx.Err() == nil && !hostRefuses(err) {
			return *saved, nil
		}
		return text, err
	})
}

// open returns an origin's file, which the first call reads.
func (f *robotsFiles) open(address weburl.URL, read func() (string, error)) *robotsFile {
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
	file.rules = parseRobots(file.text)
	if delay := f.policy(file.rules).CrawlDelay(); delay > 0 {
		f.session.SetCrawlDelay(address, delay)
	}
	return file
}

func (f *robotsFiles) download(ctx context.Context, address weburl.URL) (string, error) {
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
		return "", &PostponedError{error: fmt.Errorf("%s answered %s, so no page may be read for now; try again later",
			location, statusText(response.Status))}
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
	case fetch.DNS, fetch.Connect, fetch.TLS, fetch.Guarded, fetch.Postponed:
		return true
	default:
		return false
	}
}

// openRobots reads the robots.txt of the source's host, without which the run cannot begin.
func (r *run) openRobots(ctx context.Context) error {
	// A source that is polled would otherwise spend half its requests on it (RFC 9309 §2.4).
	const maxAge = 24 * time.Hour
	polled := r.Source.Kind != source.Site
	if saved := r.memory.RobotsTxt; saved != nil && polled && !r.Full && r.started.Sub(r.memory.RobotsRead) < maxAge {
		r.robots.open(r.home, func() (string, error) { return *saved, nil })
		return nil
	}
	file := r.robots.load(ctx, r.home, r.memory.RobotsTxt)
	switch err := file.err; {
	case err == nil:
		if saved := r.memory.RobotsTxt; saved == nil || *saved != file.text {
			r.memory.RobotsTxt, r.batch.memoryChanged = &file.text, true
		}
		if polled {
			r.memory.RobotsRead, r.batch.memoryChanged = r.started.UTC(), true
		}
		if !r.memory.Public && r.session.Public() {
			r.memory.Public, r.batch.memoryChanged = true, true
		}
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case postponement(err) != nil:
		return postponement(err)
	case r.IgnoreRobots && !hostRefuses(err):
		return nil
	case errors.As(err, new(*PostponedError)):
		return err
	case hostRefuses(err):
		failure, _ := errors.AsType[*fetch.Error](err)
		aboutHome := *failure // the user typed the site's address, not that of its robots.txt
		if failure.URL.Origin() == r.home.Origin() {
			aboutHome.URL = r.home
		}
		return r.unreachable(&aboutHome)
	default:
		return r.unreachable(err)
	}
}
