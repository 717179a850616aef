package ingest

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Validators returns the ETag and Last-Modified to send in a conditional request, and the parsed modification date.
func Validators(header http.Header, now time.Time) (etag, lastModified string, date time.Time) {
	const clockSkew = time.Hour
	etag, lastModified = header.Get("Etag"), header.Get("Last-Modified")
	date, err := http.ParseTime(lastModified)
	switch {
	case err != nil || date.After(now.Add(clockSkew)) || date.Unix() <= 0:
		return etag, "", time.Time{} // a server would answer 304 to a future date whatever changed
	case lastModified == header.Get("Date"):
		// Such a date is either generated for each request, or could hide a second edit in the same second (RFC 9110
		// §8.8.2.2).
		return etag, "", date.UTC()
	}
	return etag, lastModified, date.UTC()
}

// FreshFor returns how much longer an answer stays fresh (RFC 9111 §4.2).
func FreshFor(header http.Header) time.Duration {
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
