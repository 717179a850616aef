package client

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"
)

// Type says what happened. Later versions add types, and a published event has one of its own.
type Type string

// Freshet's types of event. Those that end in "reindexed" are in the log, and are never delivered.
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
	ItemReindexed   Type = "freshet.item.reindexed"
	SiteChanged     Type = "freshet.site.changed"
	SiteReindexed   Type = "freshet.site.reindexed"
	SourceFailing   Type = "freshet.source.failing"
	SourceRecovered Type = "freshet.source.recovered"
	SourceReindexed Type = "freshet.source.reindexed"
)

// Sequence is an event's place in the log, from 1.
type Sequence int64

// String writes the sequence as the server does, in 20 digits.
func (s Sequence) String() string { return fmt.Sprintf("%020d", int64(s)) }

// MarshalText is String.
func (s Sequence) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a sequence with or without its leading zeros.
func (s *Sequence) UnmarshalText(text []byte) error {
	n, err := strconv.ParseInt(string(text), 10, 64)
	*s = Sequence(n)
	return err
}

// Event is a CloudEvent about a page, an item, a site or a source. docs/events.md describes its fields.
type Event struct {
	ID       string    `json:"id"`
	Sequence Sequence  `json:"sequence,omitzero"`
	Time     time.Time `json:"time"`
	Type     Type      `json:"type"`
	// Source is the source's address, and Subject that of the page or item.
	Source     string `json:"source"`
	Subject    string `json:"subject,omitempty"`
	SourceName string `json:"sourcename,omitempty"`
	Org        string `json:"org,omitempty"`
	PageID     string `json:"pageid,omitempty"`
	ItemID     string `json:"itemid,omitempty"`
	Revision   int    `json:"revision"`
	// Kind is Page, File, Entry, Site, or a schema.org type such as Product.
	Kind   string `json:"kind,omitempty"`
	Format string `json:"format,omitempty"`
	// Baseline is true for what was there before Freshet watched.
	Baseline  bool   `json:"baseline"`
	MovedTo   string `json:"movedto,omitempty"`
	MovedFrom string `json:"movedfrom,omitempty"`
	Returned  bool   `json:"returned,omitempty"`
	// Subscription and Truncated are set only in an event that was delivered.
	Subscription string `json:"subscription,omitempty"`
	Truncated    bool   `json:"truncated,omitempty"`
	Data         Data   `json:"data"`
}

// Data is an event's payload.
type Data struct {
	Text       string     `json:"text,omitempty"`
	Attributes Attributes `json:"attributes,omitempty"`
	// Previous holds the former values of the attributes that changed.
	Previous Attributes `json:"previous,omitempty"`
	Change
	// Reason says why something was removed, or a source is failing.
	Reason string `json:"reason,omitempty"`
	// Payload is the data of a published event that had a shape of its own.
	Payload json.RawMessage `json:"payload,omitempty"`
}

// Change is the text that came and went, and a unified diff.
type Change struct {
	Added   string `json:"added,omitempty"`
	Removed string `json:"removed,omitempty"`
	Diff    string `json:"diff,omitempty"`
}

// Attributes are the values that were extracted, such as "title" and "offersprice".
type Attributes map[string][]string

// First returns a name's first value, or "". Of several prices that is the lowest.
func (a Attributes) First(name string) string {
	if len(a[name]) == 0 {
		return ""
	}
	return a[name][0]
}
