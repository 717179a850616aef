// Package reach gets a source's requests past what stands before its pages: it signs in, keeps the session
// alive, and takes the source's steps. It does so inside the fetch.Session, so a reader need not know.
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

// Reader is a reader whose sources may have a sign-in and steps.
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
	way, err := Open(ctx, Terms{Source: &run.Source, Session: run.Session, Browser: r.Browser, Warnings: run.Warnings, Stored: state, stop: stop})
	if err == nil {
		err = r.Reader.Read(ctx, run)
	}
	if failure := way.Failure(); failure != nil && (err == nil || errors.Is(err, context.Canceled) || problem.Is(err, problem.Unreachable)) {
		err = failure
	}
	run.Memory.SignIn = way.State()
	if picture := way.Picture(); picture != nil || !way.Refused() {
		run.Memory.Picture = picture
	}
	return err
}

// Try does not sign in, as it could not remember a refusal. What a stranger is told of such a source says
// only that its host is there.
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

// Terms say whose way is to be opened.
type Terms struct {
	Source   *source.Source
	Session  *fetch.Session
	Browser  *browser.Pool
	Warnings *ingest.Warnings
	// Stored is what an earlier sign-in has left, or nil.
	Stored *source.SignInState

	// stop ends a run that has lost its session for good.
	stop context.CancelCauseFunc
}

// Way is a session's way to its source. It is safe for concurrent use.
type Way struct {
	Terms
	signIn, steps source.Steps
	member        membership

	mu      sync.Mutex
	failure error
	picture []byte
	// stepped names the cookies that the steps have brought. Each time, they start without those.
	stepped map[string]bool
}

// Open signs the session in, and has it take the steps whenever it is asked for the source's address.
// It returns a Way even with an error.
func Open(ctx context.Context, terms Terms) (*Way, error) {
	w := &Way{Terms: terms, stepped: map[string]bool{}}
	w.member.way = w
	signIn, err := source.ParseSteps(w.Source.SignIn)
	steps, wrong := source.ParseSteps(w.Source.Steps)
	if w.signIn, w.steps, err = signIn, steps, cmp.Or(err, wrong); err != nil || len(signIn)+len(steps) == 0 {
		return w, err
	}
	w.Session.Intercept(w.get)
	return w, w.member.open(ctx)
}

func (w *Way) get(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	if len(w.steps) > 0 && isSamePlace(request.URL, w.Source.URL) {
		return w.takeSteps(ctx, request)
	}
	return w.member.get(ctx, request)
}

// Failure returns why the source could not be reached, or nil.
func (w *Way) Failure() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.failure
}

// Picture returns a JPEG of where that happened, or nil.
func (w *Way) Picture() []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.picture
}

// fail keeps the first failure, and returns err.
func (w *Way) fail(err error, picture []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure == nil {
		w.failure, w.picture = err, picture
	}
	return err
}

// Refused reports whether the site has refused the sign-in, now or earlier.
func (w *Way) Refused() bool {
	state := w.State()
	return state != nil && state.Refusal != nil
}

// State returns what the next run needs in order to go on with the session, or nil.
func (w *Way) State() *source.SignInState {
	w.member.mu.Lock()
	defer w.member.mu.Unlock()
	if w.member.state == nil {
		return nil
	}
	state := *w.member.state
	if state.Refusal == nil {
		state.Cookies = w.cookies()
	}
	return &state
}

// cookies returns the session's, less those of the steps.
func (w *Way) cookies() []source.Cookie {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(w.Session.Cookies(), func(c source.Cookie) bool { return w.stepped[c.Name] })
}

func (w *Way) drive(ctx context.Context, script browser.Script) (browser.Outcome, error) {
	if w.Browser == nil {
		return browser.Outcome{}, errNoBrowser
	}
	script.Timeout, script.MaxBytes = time.Duration(w.Source.Timeout), int64(w.Source.MaxSize)
	return w.Browser.Session(w.Session).Drive(ctx, script)
}

var errNoBrowser = problem.Define(problem.Unreachable, "steps_need_browser",
	problem.Text{EN: "there is no browser", IT: "manca un browser", RU: "нет браузера"},
	render.GetBrowser)
