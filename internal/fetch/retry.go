package fetch

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch/pace"
)

const (
	maxFaultRetries    = 2
	maxThrottleRetries = 3
	// Each pause is twice the one before.
	firstFaultPause    = 250 * time.Millisecond
	firstThrottlePause = time.Second
	// pacedThrottles is how many of a page's refusals can cut the rate. Any more point to the page.
	pacedThrottles = 2
	// maxRetryAfter keeps one wild header from shutting a host out for good.
	maxRetryAfter = 7 * 24 * time.Hour
)

// retries counts what has gone wrong with one hop so far.
type retries struct {
	faults, throttles int
	timedOut          bool
}

// verdict is what follows from one try.
type verdict struct {
	outcome pace.Outcome
	retry   bool
	// pause delays this request alone; outcome.Hold delays all to the host.
	pause time.Duration
}

func (r *retries) after(resp *Response, failure *Error, now time.Time) verdict {
	if failure != nil {
		return r.afterFailure(failure.Kind)
	}
	switch resp.Status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return r.afterThrottle(retryAfter(resp.Header, now))
	case http.StatusInternalServerError, http.StatusBadGateway, http.StatusGatewayTimeout:
		return r.afterFault()
	default:
		return verdict{outcome: pace.Outcome{Signal: pace.Served}}
	}
}

func (r *retries) afterFailure(kind ErrorKind) verdict {
	switch kind {
	case Broken:
		return r.afterFault()
	case Timeout:
		v := r.afterFault()
		v.retry = v.retry && !r.timedOut
		r.timedOut = true
		return v
	default:
		return verdict{}
	}
}

func (r *retries) afterFault() verdict {
	v := verdict{retry: r.faults < maxFaultRetries, pause: clock.Backoff(firstFaultPause, time.Hour, r.faults)}
	// A page that is broken for good slows its host once, not with each try.
	if r.faults == 0 {
		v.outcome.Signal = pace.Strained
	}
	r.faults++
	return v
}

func (r *retries) afterThrottle(asked time.Duration) verdict {
	v := verdict{outcome: pace.Outcome{Hold: asked}, retry: r.throttles < maxThrottleRetries}
	switch {
	case r.throttles < pacedThrottles:
		v.outcome.Signal = pace.Refused
	case !v.retry:
		v.outcome.Signal = pace.Unavailable
	}
	// The pacer answers a first refusal with a lower rate. A second may be chance too, so it delays this page alone.
	switch {
	case !v.retry || asked > 0 || r.throttles == 0:
	case r.throttles < pacedThrottles:
		v.pause = firstThrottlePause
	default:
		v.outcome.Hold = clock.Backoff(firstThrottlePause, time.Hour, r.throttles)
	}
	r.throttles++
	return v
}

// retryAfter returns the pause that a response asks for (RFC 9110 §10.2.3), or 0.
func retryAfter(h http.Header, now time.Time) time.Duration {
	value := h.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(uint32(seconds))*time.Second, maxRetryAfter)
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The date is by the server's clock, which may be wrong.
	if sent, err := http.ParseTime(h.Get("Date")); err == nil {
		now = sent
	}
	return min(max(until.Sub(now), 0), maxRetryAfter)
}
