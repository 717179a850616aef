// Package reach gets a source's requests past a sign-in or other browser steps, and keeps the session alive. It
// intercepts requests inside the fetch.Session, so readers need not know about it.
package reach

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/browser"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/render"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// Reader wraps another reader with the source's sign-in and steps.
type Reader struct {
	ingest.Reader
	// Browser is nil where there is none.
	Browser *browser.Pool
}

// Read signs in if need be, reads, and keeps the session for the next run.
func (r Reader) Read(ctx context.Context, run *ingest.Run) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	state := run.Memory.SignIn
	if state != nil && state.Refusal != nil && run.RetrySignIn {
		state = nil
	}
	navigator, err := Open(ctx, Config{Source: &run.Source, Session: run.Session, Browser: r.Browser, Warnings: run.Warnings, Stored: state, stop: stop})
	if err == nil {
		err = r.Reader.Read(ctx, run)
	}
	if failure := navigator.Failure(); failure != nil && (err == nil || errors.Is(err, context.Canceled) || problem.Is(err, problem.Unreachable)) {
		err = failure
	}
	run.Memory.SignIn = navigator.State()
	if picture := navigator.Picture(); picture != nil || !navigator.refused() {
		run.Memory.Picture = picture
	}
	return err
}

// Try does not sign in, because it could not record a refusal. For a source with a sign-in it checks only robots.txt.
func (r Reader) Try(ctx context.Context, run *ingest.Run) (ingest.Finding, error) {
	if run.Source.SignIn == "" {
		return r.Reader.Try(ctx, run)
	}
	why, err := run.Robots.Refusal(ctx, run.Source.URL)
	if err != nil || why == nil {
		return ingest.Finding{}, err
	}
	return ingest.Finding{Obstacle: ingest.Failure{Reason: source.Robots, Detail: why}.Problem(run.Source.URL.Key(), 0)}, nil
}

// Config holds the arguments of Open.
type Config struct {
	Source   *source.Source
	Session  *fetch.Session
	Browser  *browser.Pool
	Warnings *ingest.Warnings
	// Stored is what an earlier sign-in has left, or nil.
	Stored *source.SignInState

	// stop ends a run that has lost its session for good.
	stop context.CancelCauseFunc
}

// Navigator signs a session in and takes the source's steps. It is safe for concurrent use.
type Navigator struct {
	Config
	signIn, steps source.Steps
	login         login

	mu      sync.Mutex
	failure error
	picture []byte
	// stepCookies names the cookies that the steps have set. They are left out whenever the steps run again.
	stepCookies map[string]bool
}

// Open signs the session in, and makes it take the steps whenever the source's address is requested. It returns a
// Navigator even with an error.
func Open(ctx context.Context, config Config) (*Navigator, error) {
	n := &Navigator{Config: config, stepCookies: map[string]bool{}}
	n.login.navigator = n
	signIn, err := source.ParseSteps(n.Source.SignIn)
	steps, wrong := source.ParseSteps(n.Source.Steps)
	if n.signIn, n.steps, err = signIn, steps, cmp.Or(err, wrong); err != nil || len(signIn)+len(steps) == 0 {
		return n, err
	}
	n.Session.Intercept(n.get)
	return n, n.login.open(ctx)
}

func (n *Navigator) get(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	if len(n.steps) > 0 && sameAddress(request.URL, n.Source.URL) {
		return n.takeSteps(ctx, request)
	}
	return n.login.get(ctx, request)
}

// Failure returns why the source could not be reached, or nil.
func (n *Navigator) Failure() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.failure
}

// Picture returns a JPEG of where that happened, or nil.
func (n *Navigator) Picture() []byte {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.picture
}

// fail keeps the first failure, and returns err.
func (n *Navigator) fail(err error, picture []byte) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.failure == nil {
		n.failure, n.picture = err, picture
	}
	return err
}

// refused reports whether the site has refused the sign-in, now or earlier.
func (n *Navigator) refused() bool {
	state := n.State()
	return state != nil && state.Refusal != nil
}

// State returns what the next run needs in order to go on with the session, or nil.
func (n *Navigator) State() *source.SignInState {
	n.login.mu.Lock()
	defer n.login.mu.Unlock()
	if n.login.state == nil {
		return nil
	}
	state := *n.login.state
	if state.Refusal == nil {
		state.Cookies = n.cookies()
	}
	return &state
}

// cookies returns the session's, less those of the steps.
func (n *Navigator) cookies() []source.Cookie {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.DeleteFunc(n.Session.Cookies(), func(c source.Cookie) bool { return n.stepCookies[c.Name] })
}

func (n *Navigator) drive(ctx context.Context, script browser.Script) (browser.Outcome, error) {
	if n.Browser == nil {
		return browser.Outcome{}, errNoBrowser
	}
	script.Timeout, script.MaxBytes = time.Duration(n.Source.Timeout), int64(n.Source.MaxSize)
	return n.Browser.Session(n.Session).Drive(ctx, script)
}

var errNoBrowser = problem.Define(problem.Unreachable, "steps_need_browser",
	problem.Text{EN: "there is no browser", IT: "manca un browser", RU: "нет браузера"},
	render.GetBrowser)
