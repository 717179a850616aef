package ingest

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

var (
	// ErrStopped ends a run that was asked to stop.
	ErrStopped = problem.Phrase("stopped_on_request", problem.Text{EN: "stopped on request", IT: "fermata su richiesta", RU: "остановлено по запросу"})
	// ErrNeverAnswered wraps the failure of a source that has never answered at its address.
	ErrNeverAnswered = problem.Define(problem.Unreachable, "never_answered", problem.Text{EN: "{1}", IT: "{1}", RU: "{1}"})
	// ErrFault takes the value of a panic.
	ErrFault = problem.Define(problem.Unreachable, "own_fault",
		problem.Text{
			EN: "Freshet could not read it, by a fault of its own ({1})",
			IT: "Freshet non ha potuto leggerla per un proprio difetto ({1})",
			RU: "Freshet не смог это прочитать из-за собственной ошибки ({1})",
		},
		problem.Remedy{EN: "please report this with the address", IT: "segnalalo indicando l'indirizzo", RU: "сообщите об этом, указав адрес"})

	errUnread   = problem.Define(problem.Unreachable, "source_unread", problem.Text{EN: "{1}", IT: "{1}", RU: "{1}"})
	errNotFound = problem.Define(problem.Unreachable, "source_not_found", problem.Text{EN: "{1}: {2}", IT: "{1}: {2}", RU: "{1}: {2}"},
		problem.Remedy{EN: "check the address", IT: "controlla l'indirizzo", RU: "проверьте адрес"})
	errRefused = problem.Define(problem.Unreachable, "source_refuses", problem.Text{EN: "{1}: {2}", IT: "{1}: {2}", RU: "{1}: {2}"},
		problem.Remedy{
			EN: "if it needs a sign-in, give {--sign-in} or a current {--header}, and otherwise ask the site's owner to let Freshet in",
			IT: "se richiede l'accesso, indica {--sign-in} o un {--header} valido, altrimenti chiedi al gestore del sito di ammettere Freshet",
			RU: "если нужен вход, укажите {--sign-in} или действующий {--header}, иначе попросите владельца сайта пропускать Freshet",
		})
	errBroken = problem.Define(problem.Unreachable, "source_broken", problem.Text{EN: "{1}: {2}", IT: "{1}: {2}", RU: "{1}: {2}"},
		problem.Remedy{
			EN: "check it in a browser; each run tries again",
			IT: "controllala in un browser; ogni esecuzione riprova",
			RU: "проверьте адрес в браузере; каждый запуск пробует снова",
		})
	errKeepsPostponing = problem.Define(problem.Unreachable, "keeps_postponing",
		problem.Text{
			EN: "the site has put off {1} runs in a row: {2}",
			IT: "il sito ha rinviato {1} esecuzioni di fila: {2}",
			RU: "сайт отложил запусков подряд: {1} ({2})",
		},
		problem.Remedy{
			EN: "read it less often, or ask its owner to let Freshet in",
			IT: "leggilo meno spesso, o chiedi al gestore di ammettere Freshet",
			RU: "читайте его реже или попросите владельца пропускать Freshet",
		})
	errBarred = problem.Define(problem.Unreachable, "source_barred",
		problem.Text{EN: "{1} cannot be watched, as {2}", IT: "{1} non può essere seguito: {2}", RU: "за {1} нельзя следить: {2}"},
		problem.Remedy{
			EN: "if you may read it, allow it with {--robots-file}; if it is a feed, give {--kind feed}",
			IT: "se puoi leggerlo, consentilo con {--robots-file}; se è un feed, indica {--kind feed}",
			RU: "если вам разрешено его читать, откройте его в {--robots-file}; если это лента, укажите {--kind feed}",
		})
	errNoIndex = problem.Define(problem.Unreachable, "source_noindex",
		problem.Text{
			EN: "{1} says noindex, and no other page of the site may be stored",
			IT: "{1} dichiara noindex, e nessun'altra pagina del sito può essere salvata",
			RU: "{1} помечен как noindex, и других доступных страниц на сайте нет",
		},
		problem.Remedy{
			EN: "if the site is your own, give {--noindex ignore}",
			IT: "se il sito è tuo, indica {--noindex ignore}",
			RU: "если сайт ваш, укажите {--noindex ignore}",
		})
	errTooLarge = problem.Define(problem.Unreachable, "source_too_large",
		problem.Text{EN: "{1} is larger than {--max-size}", IT: "{1} supera {--max-size}", RU: "{1} больше, чем {--max-size}"},
		problem.Remedy{EN: "raise the limit", IT: "alza il limite", RU: "увеличьте ограничение"})
)

// KindError ends the reading of a source that has turned out to be of another kind.
type KindError struct{ Kind source.Kind }

func (e *KindError) Error() string { return "the source is a " + string(e.Kind) }

// PostponedError ends a run that the site has asked to come back later.
type PostponedError struct {
	// Until is zero if the site named no time.
	Until time.Time
	Cause error
}

func (e *PostponedError) Error() string { return e.Cause.Error() }
func (e *PostponedError) Unwrap() error { return e.Cause }

// Postponement returns the error that postpones a run, if err calls for that.
func Postponement(err error) *PostponedError {
	if postponed, ok := errors.AsType[*PostponedError](err); ok {
		return postponed
	}
	if failure, ok := errors.AsType[*fetch.Error](err); ok && failure.Kind == fetch.Postponed {
		return &PostponedError{Until: failure.RetryAt, Cause: failure}
	}
	return nil
}

// Failure is why one address could not be read.
type Failure struct {
	Reason source.Reason
	Detail *problem.Problem
	// Throttled is true if the server asked to slow down, which is no fault of the page.
	Throttled bool
}

// RequestFailure classifies the error of a request.
func RequestFailure(err error) Failure {
	failure, fetched := errors.AsType[*fetch.Error](err)
	switch {
	case Postponement(err) != nil:
		return Failure{Reason: source.ServerError, Detail: problem.From(err), Throttled: true}
	case fetched && failure.Kind == fetch.TooLarge:
		return Failure{Reason: source.TooLarge}
	case fetched && failure.Kind == fetch.Timeout:
		return Failure{Reason: source.Timeout, Detail: problem.From(err)}
	case fetched && failure.Kind == fetch.Guarded:
		return Failure{Reason: source.Blocked, Detail: problem.From(err)}
	case fetched && failure.Kind == fetch.Redirects:
		return Failure{Reason: source.ServerError, Detail: ErrEndlessRedirects}
	}
	return Failure{Reason: source.Network, Detail: problem.From(err)}
}

// ResponseFailure classifies a response with an error status.
func ResponseFailure(response *fetch.Response) Failure {
	f := Failure{Reason: source.ServerError, Detail: errServerAnswered.With(StatusText(response.Status))}
	switch response.Status {
	case http.StatusNotFound, http.StatusGone:
		f.Reason = source.NotFound
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusUnavailableForLegalReasons:
		f.Reason = source.Blocked
	case http.StatusTooManyRequests:
		f.Reason, f.Throttled = source.Blocked, true
	case http.StatusServiceUnavailable:
		f.Throttled = response.Header.Get("Retry-After") != ""
	}
	return f
}

// Problem returns the error, with a remedy, of a source that cannot be watched because of this failure. status is 0 if
// there was no response.
func (f Failure) Problem(key string, status int) error {
	switch {
	case f.Reason == source.Robots:
		return errBarred.With(key, f.Detail)
	case f.Reason == source.NoIndex:
		return errNoIndex.With(key)
	case f.Reason == source.TooLarge:
		return errTooLarge.With(key)
	case status == 0: // the fetcher's errors name the address and a remedy
		return errUnread.With(f.Detail)
	case f.Reason == source.NotFound:
		return errNotFound.With(key, f.Detail)
	case f.Reason == source.Blocked:
		return errRefused.With(key, f.Detail)
	}
	return errBroken.With(key, f.Detail)
}

// unreachable is the error of a source that did not answer at its address.
func (r *Run) unreachable(cause error) error {
	if r.Memory.Baseline == nil && r.Counts.New == 0 {
		return ErrNeverAnswered.With(cause)
	}
	return errUnread.With(cause)
}

// EntranceError is the error of a run whose own address has failed.
func (r *Run) EntranceError(key string, status int, f Failure) error {
	switch {
	case f.Throttled:
		return &PostponedError{Cause: errThrottled.With(key, f.Detail)}
	case f.Reason == source.NotFound, status == 0 && f.Reason != source.Robots && f.Reason != source.TooLarge:
		return r.unreachable(f.Problem(key, status))
	}
	return f.Problem(key, status)
}

// StatusText writes an HTTP status as "404 Not Found".
func StatusText(status int) string { return fmt.Sprintf("%d %s", status, http.StatusText(status)) }

var (
	errThrottled = problem.Define(problem.Unreachable, "throttled",
		problem.Text{
			EN: "{1}: {2}",
			IT: "{1}: {2}",
			RU: "{1}: {2}",
		},
		problem.Remedy{
			EN: "try again later",
			IT: "riprova più tardi",
			RU: "повторите позже",
		})
	errAskedToWait = problem.Define(problem.Unreachable, "asked_to_wait", problem.Text{
		EN: "{1} asked not to be read before {2}",
		IT: "{1} ha chiesto di non essere letto prima di {2}",
		RU: "{1} просил не обращаться к нему до {2}",
	})
)

var (
	// ErrEndlessRedirects is the detail of a page whose redirects never end.
	ErrEndlessRedirects = problem.Phrase("endless_redirects", problem.Text{
		EN: "its redirects lead nowhere: they go round in a loop, or on for more than 10 steps",
		IT: "i suoi reindirizzamenti non portano a nulla: girano in tondo, o superano i 10 passaggi",
		RU: "перенаправления никуда не ведут: они зациклены или их больше 10",
	})
	// ErrAnswered takes an address and the StatusText of its answer.
	ErrAnswered = problem.Phrase("address_answered", problem.Text{
		EN: "{1} answered {2}",
		IT: "{1} ha risposto {2}",
		RU: "{1} ответил {2}",
	}, problem.Remedy{
		EN: "check the address, or try again later",
		IT: "controlla l’indirizzo, o riprova più tardi",
		RU: "проверьте адрес или повторите позже",
	})
	errServerAnswered = problem.Phrase("server_answered", problem.Text{
		EN: "the server answered {1}",
		IT: "il server ha risposto {1}",
		RU: "сервер ответил {1}",
	})
)
