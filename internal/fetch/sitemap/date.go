package sitemap

import (
	"net/mail"
	"strings"
	"time"
)

// parseDate reads a W3C date or, as RSS has, an RFC 822 one. Without a zone it means UTC. It
// returns the zero time for anything else.
func parseDate(text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	w3c := strings.Replace(text, " ", "T", 1)
	for _, layout := range [...]string{
		time.RFC3339, time.DateOnly, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700",
		"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01", "2006",
	} {
		if date, err := time.Parse(layout, w3c); err == nil {
			return date.UTC()
		}
	}
	// The time package reads a zone name by the machine's own zone, or else as UTC.
	if space := strings.LastIndexByte(text, ' '); space >= 0 {
		text = text[:space+1] + numericZone(text[space+1:])
	}
	for _, candidate := range [...]string{text, text + " +0000"} {
		if date, err := mail.ParseDate(candidate); err == nil {
			return date.UTC()
		}
	}
	return time.Time{}
}

// numericZone translates the zone names of RFC 822 §5.1, and leaves other text alone.
func numericZone(name string) string {
	switch name {
	case "Z":
		return "+0000"
	case "EDT":
		return "-0400"
	case "EST", "CDT":
		return "-0500"
	case "CST", "MDT":
		return "-0600"
	case "MST", "PDT":
		return "-0700"
	case "PST":
		return "-0800"
	}
	return name
}
