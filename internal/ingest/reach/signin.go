package reach

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/browser"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// maxSignIns bounds those of one run, for a site that keeps ending its sessions.
const maxSignIns = 5

// login keeps a session signed in.
type login struct {
	navigator *Navigator

	// mu is held while the session is checked or opened, so that one request does that for all.
	mu    sync.Mutex
	state *source.SignInState
	// signIns counts those of this run.
	signIns int
	// fatal is why the run cannot go on.
	fatal error
}

// open takes up the stored session, or signs in.
func (l *login) open(ctx context.Context) error {
	n := l.navigator
	if len(n.signIn) == 0 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if stored := n.Stored; stored != nil && stored.Steps == l.stepsID() {
		if l.state = stored; stored.Refusal != nil {
			return stored.Refusal
		}
		n.Session.AddCookies(stored.Cookies)
	}
	if l.state != nil && l.state.Probe != nil {
		if lasts, err := l.sessionValid(ctx); lasts || err != nil {
			return l.wrapUnreachable(ctx, err)
		}
	}
	return l.signIn(ctx)
}

func (l *login) stepsID() uint64 { return xxh3.HashString(l.navigator.signIn.String()) }

// wrapUnreachable words a failure to reach the site, which is no fault of the sign-in.
func (l *login) wrapUnreachable(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || ingest.Postponement(err) != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return errUnanswered.With(err)
}

// get makes a request. If the response shows that the session has ended, it signs in again and retries.
func (l *login) get(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	n := l.navigator
	if len(n.signIn) == 0 || request.URL.Path() == "/robots.txt" {
		return n.Session.GetDirect(ctx, request)
	}
	follow := request.Follow
	request.Follow = func(hop fetch.Hop) bool { return !hop.To.Acts(false) && (follow == nil || follow(hop)) }
	for {
		l.mu.Lock()
		signIns, probe, lost := l.signIns, l.state.Probe, l.fatal
		l.mu.Unlock()
		if lost != nil {
			return nil, lost
		}
		response, err := n.Session.GetDirect(ctx, request)
		if err != nil || !maybeSignedOut(response, probe) || !browser.SameSite(n.Source.URL, request.URL) {
			return response, err
		}
		renewed, err := l.renew(ctx, signIns)
		if err == nil && !renewed {
			return response, nil
		}
		if response.Discard(); err != nil {
			return nil, err
		}
	}
}

// renew checks the session in which a request was made, and reports whether there is a newer one.
func (l *login) renew(ctx context.Context, signIns int) (renewed bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fatal != nil || l.signIns != signIns {
		return true, l.fatal
	}
	if lasts, err := l.sessionValid(ctx); lasts || err != nil {
		return false, err
	}
	if l.signIns >= maxSignIns {
		err = l.navigator.fail(errKeepsEnding.With(maxSignIns), nil)
	} else {
		err = l.signIn(ctx)
	}
	if err != nil && ctx.Err() == nil {
		// Stop the run, or the pages for signed-out visitors would be stored as content.
		if l.fatal = l.navigator.fail(err, nil); l.navigator.stop != nil {
			l.navigator.stop(context.Canceled)
		}
	}
	return true, err
}

// sessionValid requests the probe. A server error does not count as an ended session.
func (l *login) sessionValid(ctx context.Context) (bool, error) {
	answer, err := probeSignedIn(ctx, l.navigator.Session, l.state.Probe.URL)
	return err == nil && (answer == l.state.Probe.Member || isOutage(answer.Status)), err
}

func isOutage(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests
}

// signIn takes the steps. Once the site has had the password, any failure is a refusal.
func (l *login) signIn(ctx context.Context) error {
	n := l.navigator
	l.signIns++
	outcome, err := n.drive(ctx, browser.Script{Page: browser.Page{URL: n.Source.URL}, Steps: n.signIn})
	switch {
	case err != nil:
	case isOutage(outcome.Status):
		err = errAnswered.With(ingest.StatusText(outcome.Status))
	case outcome.StillAsks:
		err = errStillAsks
	case outcome.Status == http.StatusUnauthorized:
		err = errAnswered.With(ingest.StatusText(outcome.Status))
	case len(outcome.Cookies) == 0:
		err = errNoCookie
	default:
		var admitted bool
		if admitted, err = l.adoptSession(ctx, &outcome); err != nil || admitted {
			return l.wrapUnreachable(ctx, err)
		}
		err = errStillBarred
	}
	if outcome.Withheld != "" && !errors.Is(err, browser.ErrWithheld) {
		err = browser.ErrBecause.With(err, browser.ErrWithheld.With(outcome.Withheld))
	}
	if outcome.Sent && ctx.Err() == nil {
		refusal := problem.From(n.Source.Credentials().RedactError(ErrRefused.With(err)))
		l.state = &source.SignInState{Steps: l.stepsID(), Refusal: refusal}
		return n.fail(refusal, outcome.Picture)
	}
	if ctx.Err() != nil || ingest.Postponement(err) != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return n.fail(errSignIn.With(err), outcome.Picture)
}

// adoptSession copies the browser's cookies to the session, and looks for a probe: an address that responds
// differently when signed in. It reports false if the source's address still requires a sign-in.
func (l *login) adoptSession(ctx context.Context, outcome *browser.Outcome) (admitted bool, err error) {
	n := l.navigator
	n.Session.DropCookies()
	n.Session.AddCookies(outcome.Cookies)
	state := &source.SignInState{Steps: l.stepsID()}
	for i, address := range probeCandidates(n.Source.URL, outcome.URL, n.signIn) {
		signedIn, err := probeSignedIn(ctx, n.Session, address)
		signedOut, failure := probeSignedOut(ctx, n.Session, address)
		switch err = cmp.Or(err, failure); {
		case err != nil:
			return false, err
		case isOutage(signedIn.Status), isOutage(signedOut.Status):
		case signedIn != signedOut:
			state.Probe = &source.SessionProbe{URL: address, Member: signedIn}
		case i == 0 && n.Source.Method != source.Post && requiresSignIn(signedIn, n.signIn.Addresses(n.Source.URL)[1:]):
			return false, nil
		}
		if state.Probe != nil {
			break
		}
	}
	l.state = state
	return true, nil
}

var (
	errUnanswered = problem.Define(problem.Unreachable, "sign_in_unanswered", problem.Text{EN: "{1}", IT: "{1}", RU: "{1}"})
	errSignIn     = problem.Define(problem.Unreachable, "sign_in_failed", problem.Text{EN: "{--sign-in}: {1}", IT: "{--sign-in}: {1}", RU: "{--sign-in}: {1}"})
	// ErrRefused is the failure of a sign-in that the site has seen.
	ErrRefused = problem.Define(problem.Unreachable, "sign_in_refused",
		problem.Text{
			EN: "the sign-in was refused, and is not tried again, lest the account be locked: {1}",
			IT: "l’accesso è stato rifiutato e non viene ritentato, per non bloccare l’account: {1}",
			RU: "вход не принят и не повторяется, чтобы учётную запись не заблокировали: {1}",
		},
		problem.Remedy{
			EN:  "correct the name or password in {--sign-in}, or ask for one more try",
			IT:  "correggi nome o password in {--sign-in}, o chiedi un altro tentativo",
			RU:  "исправьте имя или пароль в {--sign-in} либо запросите ещё одну попытку",
			CLI: "correct --sign-in, or try once more with `freshet crawl SOURCE --retry-sign-in`",
		})
	errStillAsks = problem.Define(problem.Unreachable, "sign_in_still_asks", problem.Text{
		EN: "after the steps, the page still asks for the password", IT: "dopo i passi, la pagina chiede ancora la password", RU: "после шагов страница по-прежнему просит пароль",
	})
	errStillBarred = problem.Define(problem.Unreachable, "sign_in_still_barred", problem.Text{
		EN: "after the steps, the source's address still asks for a sign-in",
		IT: "dopo i passi, l’indirizzo della fonte chiede ancora l’accesso",
		RU: "после шагов адрес источника по-прежнему требует входа",
	})
	errAnswered = problem.Define(problem.Unreachable, "sign_in_answered", problem.Text{
		EN: "the site answered {1}", IT: "il sito ha risposto {1}", RU: "сайт ответил {1}",
	})
	errNoCookie = problem.Define(problem.Unreachable, "sign_in_no_cookie", problem.Text{
		EN: "the steps left no cookie", IT: "i passi non hanno lasciato alcun cookie", RU: "после шагов не появилось ни одного cookie",
	})
	errKeepsEnding = problem.Define(problem.Unreachable, "session_keeps_ending",
		problem.Text{
			EN: "the site has ended {1} sessions in one run",
			IT: "il sito ha chiuso {1} sessioni in una sola esecuzione",
			RU: "за один запуск сайт завершил сеансов: {1}",
		},
		problem.Remedy{
			EN: "if one of its links signs out, leave that out with {--exclude}",
			IT: "se uno dei suoi link chiude la sessione, escludilo con {--exclude}",
			RU: "если одна из ссылок завершает сеанс, исключите её через {--exclude}",
		})
)
