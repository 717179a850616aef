// Package feed reads RSS 0.9x, 1.0 and 2.0, Atom and JSON Feed as they are really published.
//
// It reads one entry at a time, so that a damaged entry costs only itself and memory follows what
// is kept, not what was sent. It loads no DTD and no external entity.
package feed

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// The limits of a Feed. Passing one leaves a warning that names it.
const (
	// MaxItems bounds Items, and Deleted.
	MaxItems = 10_000
	// MaxValues bounds the values of one attribute of an entry.
	MaxValues = 100
	// MaxText bounds the bytes of text and attributes of all entries together.
	MaxText = 64 << 20

	maxWarnings = 20
)

// ErrNotFeed is the error for a document of another kind, such as an error page.
var ErrNotFeed = errors.New("the document is not an RSS, Atom or JSON feed")

// Feed is one reading of a feed.
type Feed struct {
	Title, Language string
	Format          source.Format
	// Items are in the publisher's order. Their ids are as given: they may be absent or repeated.
	Items []source.Item
	// Deleted holds the ids of Atom tombstones (RFC 6721).
	Deleted []string
	// Self is the address that the feed gives as its own, which is its WebSub topic at the Hubs.
	Self string
	Hubs []string
	// TTL is how long the publisher asks readers to wait between polls, or 0.
	TTL time.Duration
	// Truncated reports that the document broke off or that a limit cut it, so entries may be missing.
	Truncated bool
	Warnings  []*problem.Problem
}

// Is reports whether a document is a feed, judging by its first bytes.
func Is(body []byte) bool { return formatOf(body, "") != "" }

// Parse reads the feed that was served from address. Its only error is ErrNotFeed: of a damaged
// feed it returns what can be read, with warnings.
func Parse(body []byte, contentType string, address weburl.URL) (*Feed, error) {
	format := formatOf(body, contentType)
	if format == "" {
		return nil, ErrNotFeed
	}
	r := &reading{Feed: Feed{Format: format}, address: address}
	if text := cleanText(body, contentType); format == source.JSONFeed {
		r.readJSON(text)
	} else {
		r.readXML(text)
	}
	if r.unlisted > 0 {
		r.Warnings = append(r.Warnings, errUnlisted.With(r.unlisted))
	}
	feed := r.Feed // a copy, which does not keep the document alive
	return &feed, nil
}

// reading is the state of one Parse.
type reading struct {
	Feed
	address  weburl.URL
	entities entities
	// entries counts the entries met, kept or not.
	entries int
	// size counts bytes towards MaxText.
	size int
	// unlisted counts the warnings beyond maxWarnings.
	unlisted int
}

func (r *reading) warn(warning *problem.Problem) {
	if len(r.Warnings) >= maxWarnings {
		r.unlisted++
	} else if !slices.ContainsFunc(r.Warnings, warning.Same) {
		r.Warnings = append(r.Warnings, warning)
	}
}

// cut records why the rest of the document is not read. This warning is always listed.
func (r *reading) cut(warning *problem.Problem) {
	if !r.Truncated {
		r.Truncated = true
		r.Warnings = append(r.Warnings, warning)
	}
}

// excerpt is as much of a value as a warning quotes.
func excerpt(text string) string { return fmt.Sprintf("%.60s", text) }

func (r *reading) brokeOff() {
	r.cut(errBrokeOff)
}

// admit counts one more entry, and reports whether the limits allow it.
func (r *reading) admit() bool {
	if r.entries++; r.entries > MaxItems {
		r.cut(errManyEntries)
	}
	return !r.Truncated
}

// inherit gives the feed's values of an attribute to the entries that have none.
func (r *reading) inherit(name string, values ...string) {
	if len(values) == 0 || values[0] == "" {
		return
	}
	size := len(strings.Join(values, ""))
	if size*len(r.Items) > MaxText {
		r.warn(errNotInherited.With(name, MaxText>>20))
		return
	}
	for _, item := range r.Items {
		if item.Attributes[name] == nil {
			item.Attributes[name] = slices.Clone(values)
		}
	}
}

func (r *reading) addHub(address string) {
	if address != "" && len(r.Hubs) < MaxValues && !slices.Contains(r.Hubs, address) {
		r.Hubs = append(r.Hubs, address)
	}
}

// resolve returns the web address that ref leads to, with its fragment, or "" if it leads to none.
func resolve(base weburl.URL, ref string) string {
	if ref = strings.TrimSpace(ref); ref == "" {
		return ""
	}
	address, err := base.Resolve(ref)
	if err != nil {
		return ""
	}
	text, _ := address.MarshalText()
	return string(text)
}
