package feed

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
)

// readChannel reads what an XML feed says of itself.
func (r *reading) readChannel(root *element) {
	if root == nil || root.name == "entry" {
		return
	}
	r.size = 0 // entries that used up the limit must not cost the feed its own links
	channel := root
	for e := range root.all("channel") {
		channel = e
		break
	}
	r.Title = oneLine(r.prose(channel.first("title", "dc:title")).text)
	language := languageTag(r.value(channel.first("language", "dc:language")))
	r.Language = cmp.Or(language, languageTag(channel.language))
	r.inherit(event.Language, language) // xml:lang has reached the entries already
	if r.Format == source.Atom {        // RFC 4287 §4.2.1
		d := r.newDraft()
		d.readAuthors(channel)
		r.inherit(event.Author, d.attributes[event.Author]...)
	}
	r.TTL = r.pollInterval(channel)
	for link := range channel.all("link", "atom:link") {
		switch r.relation(link) {
		case "self":
			r.Self = cmp.Or(r.Self, r.link(link, r.attr(link, "href")))
		case "hub":
			r.addHub(r.link(link, r.attr(link, "href")))
		}
	}
	for tombstone := range channel.all("at:deleted-entry") {
		if len(r.Deleted) == MaxItems {
			r.cut(errManyDeleted)
			break
		}
		if id := r.attr(tombstone, "ref"); id != "" {
			r.Deleted = append(r.Deleted, strings.Clone(id))
		}
	}
}

// pollInterval reads <ttl>, in minutes, or else the syndication module's updates per period.
func (r *reading) pollInterval(channel *element) time.Duration {
	count := func(name string) uint64 {
		n, err := strconv.ParseUint(r.value(channel.first(name)), 10, 20)
		if err != nil {
			return 0
		}
		return n
	}
	if minutes := count("ttl"); minutes > 0 {
		return time.Duration(minutes) * time.Minute
	}
	const day = 24 * time.Hour
	periods := map[string]time.Duration{"hourly": time.Hour, "daily": day, "weekly": 7 * day, "monthly": 30 * day, "yearly": 365 * day}
	return periods[strings.ToLower(r.value(channel.first("sy:updateperiod")))] / time.Duration(max(count("sy:updatefrequency"), 1))
}
