package hub

import (
	"net/url"
	"testing"
	"time"
)

func TestLeasesAreKeptWithinBounds(t *testing.T) {
	h := Hub{Feeds: "https://freshet.example/atom/"}
	for _, c := range []struct {
		mode, seconds string
		want          time.Duration
	}{
		{"subscribe", "", usualLease},
		{"subscribe", "soon", usualLease},
		{"subscribe", "1", shortestLease},
		{"subscribe", "3600", time.Hour},
		{"subscribe", "99999999999", longestLease},
		{"unsubscribe", "3600", 0},
	} {
		request, err := h.Read(url.Values{
			"hub.mode": {c.mode}, "hub.lease_seconds": {c.seconds}, "hub.topic": {h.Feeds + "TOKEN"}, "hub.callback": {"https://reader.example/"},
		})
		if err != nil || request.Feed != "TOKEN" || request.Lease != c.want {
			t.Errorf("%s for %q: got %+v, %v; want a lease of %s", c.mode, c.seconds, request, err, c.want)
		}
	}
}
