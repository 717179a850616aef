package crawl

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/websub"
	"github.com/freshet/freshet/internal/weburl"
)

// contentsOf returns what a feed says of its own rhythm.
func contentsOf(parsed *feed.Feed) *source.Contents {
	return &source.Contents{Entries: len(parsed.Items), Dates: datesOf(parsed.Items), TTL: parsed.TTL}
}

func datesOf(entries []source.Item) (dates []time.Time) {
	for _, item := range entries {
		for _, layout := range []string{time.RFC3339, time.DateOnly} {
			if date, err := time.Parse(layout, item.Attributes.First(event.Published)); err == nil {
				dates = append(dates, date)
			}
		}
	}
	return dates
}

// noteHubs keeps what a feed or a single page says of its hubs.
func (r *run) noteHubs(v *visit, address weburl.URL, hubs []string, self string) {
	if v.home && r.Source.Kind != source.Site {
		r.reading.Offer = websub.Discover(websub.Document{Address: address, Links: r.linkHeaders, Hubs: hubs, Self: self})
	}
}

// freshFor returns how much longer an answer stays fresh (RFC 9111 §4.2).
func freshFor(header http.Header) time.Duration {
	seconds := func(text string) time.Duration {
		n, _ := strconv.ParseUint(strings.Trim(text, `" `), 10, 31)
		return time.Duration(n) * time.Second
	}
	var lifetime time.Duration
	expires, err := http.ParseTime(header.Get("Expires"))
	if date, dateErr := http.ParseTime(header.Get("Date")); err == nil && dateErr == nil {
		lifetime = expires.Sub(date)
	}
	for directive := range strings.SplitSeq(strings.ToLower(strings.Join(header.Values("Cache-Control"), ",")), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
		case "no-cache", "no-store":
			return 0
		case "max-age":
			lifetime = seconds(value)
		}
	}
	return max(lifetime-seconds(header.Get("Age")), 0)
}

// finalReading completes what the visit to the source's own address has noted.
func (r *run) finalReading() source.Reading {
	reading := r.reading
	if reading.New = r.counts.ItemsNew; r.Source.Kind == source.SinglePage {
		reading.New = min(r.counts.Changed+r.counts.ItemsNew+r.counts.ItemsChanged, 1)
	}
	return reading
}
