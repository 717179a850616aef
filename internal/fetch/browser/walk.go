package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/network"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// shortestSecret is the least length at which a value is looked for in requests and messages.
const shortestSecret = 4

// walk follows the requests of a tab in which steps are taken, and keeps what is filled in from other
// hosts. It is safe for concurrent use.
type walk struct {
	// places are on the hosts that may have what is filled in.
	places []weburl.URL

	mu     sync.Mutex
	filled []string
	// sealed is true while the page holds a value, which its scripts could send in any disguise.
	sealed bool
	// armed and sent are as for Outcome.Sent.
	armed, sent bool
	withheld    string
	// address and status are those of the page in the tab, and failure is why another did not open.
	address weburl.URL
	status  int
	failure error
}

func (w *walk) trusts(address weburl.URL) bool {
	return slices.ContainsFunc(w.places, func(place weburl.URL) bool { return fetch.Within(place, address) })
}

// origins spells out those that trusts takes.
func (w *walk) origins() (all []string) {
	for _, place := range w.places {
		host := strings.TrimPrefix(place.Host(), "www.")
		for _, scheme := range []string{place.Scheme(), "https"} {
			all = append(all, scheme+"://"+host, scheme+"://www."+host)
		}
	}
	return all
}

func (w *walk) fill(value string, arms bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.sealed, w.armed = true, w.armed || arms; len(value) >= shortestSecret {
		w.filled = append(w.filled, value)
	}
}

func (w *walk) secrets() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.filled)
}

// allow refuses a request that could take what was filled in to another host.
func (w *walk) allow(r *fetch.Relayed, kind network.ResourceType) error {
	if w.trusts(r.URL) {
		return nil
	}
	text := fmt.Sprint(r.URL.RequestURI(), r.Header["Referer"], string(r.Body))
	carries := w.redact(text) != text
	w.mu.Lock()
	defer w.mu.Unlock()
	if !carries && !w.sealed {
		return nil
	}
	// Counters and advertisers are refused too, and are not worth a word.
	if carries || kind == network.ResourceTypeDocument || SameSite(r.URL, w.places[0]) {
		w.withheld = r.URL.Host()
	}
	return ErrWithheld.With(r.URL.Host())
}

// redact masks what was filled in, also as a form or a script would put it into an address.
func (w *walk) redact(text string) string {
	for _, value := range w.secrets() {
		form := strings.NewReplacer("%2A", "*", "~", "%7E").Replace(url.QueryEscape(value))
		component := strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(url.QueryEscape(value))
		for _, spelling := range []string{value, form, component, url.QueryEscape(value), url.PathEscape(value)} {
			text = strings.ReplaceAll(text, spelling, weburl.Mask)
		}
	}
	return text
}

// answered takes in how a request has fared.
func (w *walk) answered(address weburl.URL, kind network.ResourceType, answer *reply, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	asks := kind == network.ResourceTypeDocument || kind == network.ResourceTypeXHR || kind == network.ResourceTypeFetch
	w.sent = w.sent || w.armed && asks && w.trusts(address) && arrived(answer, err)
	switch {
	case kind != network.ResourceTypeDocument:
	case err != nil:
		w.failure = err
	case answer.replacesPage():
		w.address, w.status, w.sealed = address, answer.status, false
	}
}

// arrived reports whether a site may have looked at a request.
func arrived(answer *reply, err error) bool {
	if failure, ok := errors.AsType[*fetch.Error](err); ok {
		return failure.Kind == fetch.Timeout || failure.Kind == fetch.Broken || failure.Kind == fetch.TooLarge
	}
	return err != nil || answer.status != http.StatusBadGateway && answer.status != http.StatusServiceUnavailable
}

func (w *walk) takeFailure() (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	err, w.failure = w.failure, nil
	return err
}

func (w *walk) place() (weburl.URL, int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.address, w.status
}

func (w *walk) report() (sent bool, withheld string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.sent, w.withheld
}

// explain adds the likely cause to a step's failure, and takes out what was filled in.
func (w *walk) explain(err error) error {
	_, status := w.place()
	_, withheld := w.report()
	if errors.Is(err, context.DeadlineExceeded) {
		err = ErrTimeout
	}
	// Freshet's own wordings quote no value, and a common word among the values would maim them.
	if text := err.Error(); !problem.Is(err, problem.Unreachable) && w.redact(text) != text {
		err = problem.From(err).Rewritten(w.redact)
	}
	switch {
	case errors.Is(err, ErrWithheld):
	case withheld != "":
		return ErrBecause.With(err, ErrWithheld.With(withheld))
	case status >= http.StatusBadRequest:
		return ErrBecause.With(err, errStatus.With(fmt.Sprint(status, " ", http.StatusText(status))))
	}
	return err
}
