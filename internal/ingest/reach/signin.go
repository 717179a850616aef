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

// membership keeps a session signed in.
type membership struct {
	way *Way

	// mu is held while the session is checked or opened, so that one request does that for all.
	mu    sync.Mutex
	state *source.SignInState
	// signIns counts those of this run.
	signIns int
	// lost is why the run cannot go on.
	lost error
}

// open takes up the stored session, or signs in.
func (m *membership) open(ctx context.Context) error {
	w := m.way
	if len(w.signIn) == 0 {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if stored := w.Stored; stored != nil && stored.Steps == m.stepsID() {
		if m.state = stored; stored.Refusal != nil {
			return stored.Refusal
		}
		w.Session.AddCookies(stored.Cookies)
	}
	if m.state != nil && m.state.Probe != nil {
		if lasts, err := m.lasts(ctx); lasts || err != nil {
			return m.unanswered(ctx, err)
		}
	}
	return m.signIn(ctx)
}

func (m *membership) stepsID() uint64 { return xxh3.HashString(m.way.signIn.String()) }

// unanswered words a failure to reach the site, which is no fault of the sign-in.
func (m *membership) unanswered(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || ingest.Postponement(err) != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return errUnanswered.With(err)
}

// get is a request that, if its answer shows the session to have ended, is made again in a new one.
func (m *membership) get(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	w := m.way
	if len(w.signIn) == 0 || request.URL.Path() == "/robots.txt" {
		return w.Session.GetDirect(ctx, request)
	}
	follow := request.Follow
	request.Follow = func(hop fetch.Hop) bool { return !hop.To.Acts(false) && (follow == nil || follow(hop)) }
	for {
		m.mu.Lock()
		signIns, probe, lost := m.signIns, m.state.Probe, m.lost
		m.mu.Unlock()
		if lost != nil {
			return nil, lost
		}
		response, err := w.Session.GetDirect(ctx, request)
		if err != nil || !isSuspect(response, probe) || !browser.SameSite(w.Source.URL, request.URL) {
			return response, err
		}
		renewed, err := m.renew(ctx, signIns)
		if err == nil && !renewed {
			return response, nil
		}
		if response.Discard(); err != nil {
			return nil, err
		}
	}
}

// renew checks the session in which a request was made, and reports whether there is a newer one.
func (m *membership) renew(ctx context.Context, signIns int) (renewed bool, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.lost != nil || m.signIns != signIns {
		return true, m.lost
	}
	if lasts, err := m.lasts(ctx); lasts || err != nil {
		return false, err
	}
	if m.signIns >= maxSignIns {
		err = m.way.fail(errKeepsEnding.With(maxSignIns), nil)
	} else {
		err = m.signIn(ctx)
	}
	if err != nil && ctx.Err() == nil {
		// What a stranger is shown must not be taken for the site's pages.
		if m.lost = m.way.fail(err, nil); m.way.stop != nil {
			m.way.stop(context.Canceled)
		}
	}
	return true, err
}

// lasts asks the probe. A server that is out of order has not ended the session.
func (m *membership) lasts(ctx context.Context) (bool, error) {
	answer, err := ask(ctx, m.way.Session, m.state.Probe.URL)
	return err == nil && (answer == m.state.Probe.Member || isOutage(answer.Status)), err
}

func isOutage(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests
}

// signIn takes the steps. Once the site has had the password, any failure is a refusal.
func (m *membership) signIn(ctx context.Context) error {
	w := m.way
	m.signIns++
	outcome, err := w.drive(ctx, browser.Script{Page: browser.Page{URL: w.Source.URL}, Steps: w.signIn})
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
		if admitted, err = m.enter(ctx, &outcome); err != nil || admitted {
			return m.unanswered(ctx, err)
		}
		err = errStillBarred
	}
	if outcome.Withheld != "" && !errors.Is(err, browser.ErrWithheld) {
		err = browser.ErrBecause.With(err, browser.ErrWithheld.With(outcome.Withheld))
	}
	if outcome.Sent && ctx.Err() == nil {
		refusal := problem.From(w.Source.Credentials().RedactError(ErrRefused.With(err)))
		m.state = &source.SignInState{Steps: m.stepsID(), Refusal: refusal}
		return w.fail(refusal, outcome.Picture)
	}
	if ctx.Err() != nil || ingest.Postponement(err) != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return w.fail(errSignIn.With(err), outcome.Picture)
}

// enter gives the session the browser's cookies, and looks for an address that tells a member from a
// stranger. It reports false if the source's own address bars both alike.
func (m *membership) enter(ctx context.Context, outcome *browser.Outcome) (admitted bool, err error) {
	w := m.way
	w.Session.DropCookies()
	w.Session.AddCookies(outcome.Cookies)
	state := &source.SignInState{Steps: m.stepsID()}
	for i, address := range probeCandidates(w.Source.URL, outcome.URL, w.signIn) {
		member, err := ask(ctx, w.Session, address)
		stranger, failure := askAsStranger(ctx, w.Session, address)
		switch err = cmp.Or(err, failure); {
		case err != nil:
			return false, err
		case isOutage(member.Status), isOutage(stranger.Status):
		case member != stranger:
			state.Probe = &source.SessionProbe{URL: address, Member: member}
		case i == 0 && w.Source.Method != source.Post && bars(member, w.signIn.Addresses(w.Source.URL)[1:]):
			return false, nil
		}
		if state.Probe != nil {
			break
		}
	}
	m.state = state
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
