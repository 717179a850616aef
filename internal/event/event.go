// Package event defines the CloudEvents that Freshet logs and delivers.
package event

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// Type says what happened.
type Type string

// The types of event.
const (
	PageCreated     Type = "freshet.page.created"
	PageChanged     Type = "freshet.page.changed"
	PageMissing     Type = "freshet.page.missing"
	PageRestored    Type = "freshet.page.restored"
	PageRemoved     Type = "freshet.page.removed"
	PageReindexed   Type = "freshet.page.reindexed"
	ItemCreated     Type = "freshet.item.created"
	ItemChanged     Type = "freshet.item.changed"
	ItemRemoved     Type = "freshet.item.removed"
	SiteChanged     Type = "freshet.site.changed"
	SiteReindexed   Type = "freshet.site.reindexed"
	ItemReindexed   Type = "freshet.item.reindexed"
	SourceFailing   Type = "freshet.source.failing"
	SourceRecovered Type = "freshet.source.recovered"
	SourceReindexed Type = "freshet.source.reindexed"
)

// Types returns all of Freshet's own.
func Types() []Type {
	return []Type{
		PageCreated, PageChanged, PageMissing, PageRestored, PageRemoved, PageReindexed,
		ItemCreated, ItemChanged, ItemRemoved, ItemReindexed, SiteChanged, SiteReindexed, SourceFailing, SourceRecovered, SourceReindexed,
	}
}

// Foreign reports whether a type is a publisher's own, and none of Freshet's.
func (t Type) Foreign() bool { return !strings.HasPrefix(string(t), "freshet.") }

// Silent reports whether events of a type only keep exports, mirrors and the search index exact. They are never delivered.
func (t Type) Silent() bool { return !t.Foreign() && strings.HasSuffix(string(t), ".reindexed") }

// The kinds that are not schema.org types.
const (
	KindPage  = "Page"
	KindFile  = "File"
	KindEntry = "Entry"
	KindSite  = "Site"
)

// Event is one thing that happened to a page, an item or a source.
type Event struct {
	ID         string    `json:"id"`
	Sequence   Sequence  `json:"sequence,omitzero"`
	Time       time.Time `json:"time"`
	Type       Type      `json:"type"`
	Source     string    `json:"source"`
	Subject    string    `json:"subject,omitempty"`
	SourceName string    `json:"sourcename,omitempty"`
	Org        string    `json:"org,omitempty"`
	// Tags are the source's, with commas between them, as CloudEvents has no lists.
	Tags     string `json:"tags,omitempty"`
	PageID   string `json:"pageid,omitempty"`
	ItemID   string `json:"itemid,omitempty"`
	Revision int    `json:"revision"`
	Kind     string `json:"kind,omitempty"`
	Format   string `json:"format,omitempty"`
	Baseline bool   `json:"baseline"`
	// MovedTo and MovedFrom name the other address of a page that moved, on its removal and its creation.
	MovedTo   string `json:"movedto,omitempty"`
	MovedFrom string `json:"movedfrom,omitempty"`
	// Returned is true on the creation of a page that is back in the index.
	Returned bool `json:"returned,omitempty"`
	// Key is the Fingerprint of a published event whose id does not set it apart from all others.
	Key string `json:"freshetkey,omitempty"`
	// Subscription and Truncated are set only in an event that is being delivered.
	Subscription string `json:"subscription,omitempty"`
	Truncated    bool   `json:"truncated,omitempty"`
	Data         Data   `json:"data"`
	// Problem is the Reason of a failing source, for wording it otherwise. It is stored, and is no part of the CloudEvent.
	Problem *problem.Problem `json:"freshet_problem,omitempty"`
}

// Reappeared reports whether an event creates a page that was known before, here or at another address.
// Programs need it to keep their copy whole, and it is no news to people.
func (e *Event) Reappeared() bool { return e.Returned || e.MovedFrom != "" }

// Data is an event's payload.
type Data struct {
	Text       string     `json:"text,omitempty"`
	Attributes Attributes `json:"attributes,omitempty"`
	// Previous holds the former values of an item's attributes that changed; none for one that was absent.
	Previous Attributes `json:"previous,omitempty"`
	Change
	// Echo is set on the event of a listing or a home page that only repeats the news of other events.
	Echo *Echo `json:"echo,omitempty"`
	// Reason says why a page was removed or a source is failing.
	Reason string `json:"reason,omitempty"`
	// Payload is the data of a published event as it was given, where that had a shape of its own.
	Payload json.RawMessage `json:"payload,omitempty"`
}

// Echo names the events that another repeats. It names none where entries have only moved on to a listing's next page.
type Echo struct {
	Of []Cause `json:"of,omitempty"`
}

// Cause names the latest event of a page, or with Site that of a site.
type Cause struct {
	Subject  string `json:"subject"`
	Revision int    `json:"revision"`
	Site     bool   `json:"site,omitempty"`
}

// Change is the difference between two versions of a page.
type Change struct {
	Added   string `json:"added,omitempty"`
	Removed string `json:"removed,omitempty"`
	Diff    string `json:"diff,omitempty"`
}

// Origin names the source that an event comes from.
type Origin struct {
	Address, Name, Org string
	Tags               []string
}

// New starts an event. Its id is random, and is stored with it. One derived from the revision would
// be given again after a restore, and receivers would drop the new event as a repeat.
func (o Origin) New(t Type, subject string, revision int, at time.Time) Event {
	var id [16]byte
	rand.Read(id[:])
	return Event{
		ID:         hex.EncodeToString(id[:]),
		Time:       at.UTC().Truncate(time.Second),
		Type:       t,
		Source:     o.Address,
		Subject:    subject,
		SourceName: o.Name,
		Org:        o.Org,
		Tags:       strings.Join(o.Tags, ","),
		Revision:   revision,
	}
}

// Redacted returns the event with the credentials in its source's address masked wherever they occur.
func (e Event) Redacted() Event {
	return weburl.RedactAll(weburl.CredentialsIn(e.Source), e)
}
