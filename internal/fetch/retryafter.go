package fetch

import (
	"net/http"
	"time"
)

// RetryAfter returns the pause that a response asks for, or 0, by the same rules as a fetch.
func RetryAfter(h http.Header, now time.Time) time.Duration { return retryAfter(h, now) }
