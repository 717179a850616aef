package source

import (
	"errors"
	"time"

	"github.com/freshet/freshet/internal/event"
)

// Format names the markup that an item was read from.
type Format string

// The formats.
const (
	JSONLD       Format = "jsonld"
	Microdata    Format = "microdata"
	RDFa         Format = "rdfa"
	Microformats Format = "microformats"
	OpenGraph    Format = "opengraph"
	Article      Format = "article"
	// Shown is no markup: the item was read from what the page shows.
	Shown     Format = "html"
	RSS       Format = "rss"
	Atom      Format = "atom"
	JSONFeed  Format = "jsonfeed"
	ICalendar Format = "ical"
)

// Item is one thing that a page or a feed tells of: a product, an event, an entry.
type Item struct {
	// Kind is a schema.org type, or event.KindEntry.
	Kind   string `json:"kind"`
	Format Format `json:"format"`
	// ID is the identifier that the publisher gave: a guid, an @id, an itemid. It may be absent, or misused.
	ID string `json:"id,omitempty"`
	// Attributes holds objecturl only if the item has an address of its own.
	Attributes event.Attributes `json:"attributes"`
	// Text is the item's body or description as plain text.
	Text string `json:"text,omitempty"`
	// Main is true for the item that its page is about.
	Main bool `json:"-"`
	// Provisional is true for an item as it was pushed, which a poll may find in other words.
	Provisional bool `json:"provisional,omitempty"`
}

// ErrItemConflict is the answer to a commit whose items another writer has changed meanwhile.
var ErrItemConflict = errors.New("the source's items were changed by another writer at the same moment; read it again")

// Alias is the hash of something that an item is known by: its id, address, SKU or content.
type Alias int64

// Hold says that an item's created event is delayed until its own page, which may have more detail, is read.
type Hold int8

// The holds.
const (
	Announced Hold = iota
	HeldNews
	HeldBaseline
)

// ItemRecord is the archive's record of an item.
type ItemRecord struct {
	// ID is the itemid of the item's events, and Revision grows with each of them.
	ID       string
	Revision int
	// Item is the latest state, whether or not it was announced.
	Item Item
	// Aliases lead to this record. The first gave it its ID, and stays.
	Aliases []Alias
	// Owner is the key of the page whose version of the item is authoritative; "" in a source without pages.
	Owner    string
	Fallback Fallback
	// LeftAt is when the owner stopped listing the item; zero while it does.
	LeftAt time.Time
	Hold   Hold
	// Removed is true once the source has said that the item is deleted.
	Removed bool
}

// Fallback is the last page other than its owner that showed an item. It is asked when the owner drops the item.
type Fallback struct {
	Page string `json:"page"`
	// Ahead is true if it has shown another price or availability since the item last changed.
	Ahead bool `json:"ahead,omitempty"`
}

// ItemQuery asks for the items that some pages list, and those known by some aliases.
type ItemQuery struct {
	Owners  []string
	Aliases []Alias
}

// KnownItems answers an ItemQuery.
type KnownItems struct {
	Records []ItemRecord
	// Floor is the highest revision of any forgotten item. New items start above it.
	Floor int
}

// ItemWrite is the new state of one item, with the events that it causes.
type ItemWrite struct {
	Record ItemRecord
	// Before is the record as it was read, and nil for a new one. If the stored one is no longer at
	// its revision, the commit is refused with ErrItemConflict.
	Before *ItemRecord
	Events []event.Event
}
