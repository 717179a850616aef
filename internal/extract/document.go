package extract

import (
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// maxTitle bounds a title in bytes: one whose end tag is missing runs to the end of the page.
	maxTitle = 1024
	// maxLanguage bounds a language tag (RFC 5646 §4.4.1).
	maxLanguage     = 35
	maxContentLinks = 1000
)

// Document is what a web page, a file or a feed says. Nothing in it refers to Input.Body.
type Document struct {
	Title, Language string
	// Text is all that it shows. In a file, every block is main content.
	maintext.Text
	// Items are the things that the document describes. A page's main item, if it has one, is the first.
	Items []source.Item
	// Values are the fields of a JSON document, under flattened names.
	Values event.Attributes
	// Fields names the attribute among Values that the blocks in a place show.
	Fields map[uint64]string
	// Rows are those of a PDF's tables.
	Rows []file.Row
	// Fingerprint is equal for exact duplicates. It covers the title, the main text, the items and
	// the raw JSON-LD, or the whole body where there is no main text.
	Fingerprint [16]byte
	// Warnings tell the user what was left out or could not be done as asked.
	Warnings []*problem.Problem
	// Unselected is true if there is a --select, and it matches nothing.
	Unselected bool
	// Unfiltered says why --jq gives no value, unless it is only waiting for one.
	Unfiltered *problem.Problem

	// IsFile is true for anything but a web page or a feed. A file has no navigation or footer, and
	// its links are not read.
	IsFile bool
	// Unread says why a file's text was not read, or is nil. Such a file is compared by its bytes.
	Unread *problem.Problem
	// Feed is set for a feed, whose entries are the Items.
	Feed *Feed

	// Hubs and Self are the WebSub links of a feed, or those in a page's head.
	Hubs []string
	Self string

	// The remaining fields are set for web pages only.

	// Links are the other web pages that this one leads to, each once, in order.
	Links []Link
	// Canonical is the address that the page names as its own; Refresh is the target of its meta refresh.
	Canonical, Refresh weburl.URL
	// Robots holds the contents of <meta name="robots"> and <meta name="freshet">.
	Robots []string
	// Feeds are the absolute addresses of the feeds that the page advertises, each once, in order.
	Feeds []string
	// WordPressAPI is the root of that API, and EditURI the address at which a wiki or a blog describes its own.
	WordPressAPI, EditURI weburl.URL
	// AsJSON is the address at which an API has this page.
	AsJSON weburl.URL
	// IsListing is true for a page whose content is mostly entries that present other pages of its site.
	IsListing bool
	// AsksSignIn is true for a page that is little more than a form for a password.
	AsksSignIn bool
	// Routes counts the links that are script routes, such as "#/news".
	Routes int
	// Scripts counts the script elements.
	Scripts int
	// Shape is equal for pages that run the same scripts on the same empty containers, and 0 if none runs.
	Shape uint64

	linkTexts string
}

// Feed is what only a feed says.
type Feed struct {
	// Deleted holds the ids of the entries that the feed withdraws (RFC 6721).
	Deleted []string
	// TTL is how long the publisher asks readers to wait between polls, or 0.
	TTL time.Duration
	// Truncated reports that the feed broke off or that a limit cut it, so entries may be missing.
	Truncated bool
}

// Published returns the date of the item that the document is about, or "".
func (d *Document) Published() string {
	if len(d.Items) == 0 || !d.Items[0].Main {
		return ""
	}
	return d.Items[0].Attributes.First(event.Published)
}

// ContentLinks returns the web addresses that the content links to, each once, in order. Those of menus are not among them.
func (d *Document) ContentLinks() (links []string) {
	seen := make(map[string]bool, min(len(d.Links), maxContentLinks))
	for i := range d.Blocks {
		b := &d.Blocks[i]
		if !b.Main && (!b.Inside || b.Zone != 0) {
			continue
		}
		for _, link := range b.Links {
			if strings.HasPrefix(link, "http") && !seen[link] && len(links) < maxContentLinks {
				seen[link], links = true, append(links, link)
			}
		}
	}
	return links
}
