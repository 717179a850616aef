package source

import "github.com/freshet/freshet/internal/event"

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
	RSS          Format = "rss"
	Atom         Format = "atom"
	JSONFeed     Format = "jsonfeed"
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
}
