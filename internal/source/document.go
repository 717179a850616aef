package source

import (
	"fmt"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/weburl"
)

// SiteKey is the key of the document that holds what a site's pages share. It sorts after every address.
const SiteKey = "site"

// Ref names a page or a site by its key, or an item by its id.
type Ref struct {
	Source ID     `json:"source"`
	Item   bool   `json:"item,omitempty"`
	Key    string `json:"key"`
}

// ID is the pageid or itemid of a document's events.
func (r Ref) ID() string {
	if r.Item {
		return r.Key
	} else if r.Key == SiteKey {
		return weburl.ID(fmt.Sprint(SiteKey, " ", int64(r.Source)))
	}
	return weburl.ID(r.Key)
}

// Document is the current state of a page, an item or a site, as it is searched and exported.
type Document struct {
	Ref
	// Kind is that of its events.
	Kind                string
	URL, Title, Text    string
	Language, Published string
	// Page is the key of the page that the document is, or is the main item of; otherwise "".
	Page string

	// These are a page's.
	Address, FileType, ContentType string
	BodyHash                       [32]byte
	Seen, ChangedAt, StatedAt      time.Time
	PageType                       PageType
	FoundOn                        string
	Links                          []string

	// These are an item's. Withdrawn is true while the page that owns it does not show it.
	Attributes event.Attributes
	Owner      string
	Withdrawn  bool
}

// DocumentEvent is what an event says about which document to read again. Its Key is "" if it concerns none.
type DocumentEvent struct {
	Ref
	Sequence event.Sequence
	Time     time.Time
	Type     event.Type
	Revision int
	// Mark distinguishes the event from one with the same sequence in another archive.
	Mark                 string
	SourceName, Org, URL string
	// OnPage is true for an item that a page owns.
	OnPage bool
	// WithSite is true if the site's document changed with the event.
	WithSite bool
}

// Each returns the event once for each document that it concerns.
func (e DocumentEvent) Each() (all []DocumentEvent) {
	if e.Key != "" {
		all = append(all, e)
	}
	if e.WithSite {
		if e.Key != "" {
			e.URL = ""
		}
		e.Ref, e.OnPage = Ref{Source: e.Source, Key: SiteKey}, false
		all = append(all, e)
	}
	return all
}

// LogSpan is the part of the log that an archive holds: the events after Pruned, up to Last.
type LogSpan struct{ Pruned, Last event.Sequence }
