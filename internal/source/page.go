package source

import (
	"time"

	"github.com/freshet/freshet/internal/problem"
)

// State is where a page stands.
type State string

// The states of a page.
const (
	Indexed  State = "indexed"
	Excluded State = "excluded"
	Failing  State = "failing"
	Paused   State = "paused"
	Redirect State = "redirect"
)

// Reason says why a page is not indexed, or why it left the archive.
type Reason string

// The reasons for exclusion.
const (
	Robots         Reason = "robots"
	NoIndex        Reason = "noindex"
	TooLarge       Reason = "too_large"
	FormatDisabled Reason = "format_disabled"
	Duplicate      Reason = "duplicate"
	PageLimit      Reason = "page_limit"
	Trap           Reason = "trap"
	Acts           Reason = "action"
)

// The reasons for failure.
const (
	NotFound    Reason = "not_found"
	ServerError Reason = "server_error"
	Timeout     Reason = "timeout"
	Network     Reason = "network"
	Blocked     Reason = "blocked"
)

// The further reasons for which a page leaves the archive.
const (
	Redirected    Reason = "redirect"
	OutOfScope    Reason = "out_of_scope"
	SourceRemoved Reason = "source_removed"
	Forgotten     Reason = "forgotten"
)

// DateOrigin says where a page's date of last modification comes from.
type DateOrigin string

// The origins of that date, best first.
const (
	FromContent DateOrigin = "content"
	FromSitemap DateOrigin = "sitemap"
	FromHeader  DateOrigin = "header"
)

// Page is the catalog's record of an address: how its visits went, and when to return.
type Page struct {
	// Key is the normalised address, and Address the one to request.
	Key, Address string
	// FoundOn is the page or sitemap that first led here.
	FoundOn string

	State  State
	Reason Reason
	// Detail adds to Reason what a person needs to act on it: the robots.txt rule, the error.
	Detail *problem.Problem
	// Target is the page that this one duplicates or redirects to.
	Target string
	Status int
	// FileType is "html", or a name that --files takes; "" where it is not known.
	FileType    string
	ContentType string
	Title       string
	Size        int64
	// Rendered is true if the content was read in a browser.
	Rendered bool

	// Versions, Revision and ChangedAt mirror the archive.
	Versions  int
	Revision  int
	ChangedAt time.Time

	// SitemapDate and HeaderDate are the first that were seen; later ones prove no change.
	SitemapDate, HeaderDate time.Time
	// SitemapLatest is the newest date that a sitemap has given.
	SitemapLatest time.Time

	LastVisited time.Time
	// LastDownloaded is the last visit that did not rely on the server's validators.
	LastDownloaded time.Time
	// NextVisit is the end of the learned window or of a pause; zero means at once.
	NextVisit time.Time
	History   History
	// Failures counts consecutive failing runs, and Blocks the pauses that they led to.
	Failures, Blocks int
}

// History sums up a page's visits, the recent ones weighing more.
type History struct {
	// Changes is the weighted number of changes seen in Days, the weighted time under watch.
	Changes, Days float64
}

// Stored reports whether the archive holds the page's content.
func (p *Page) Stored() bool { return p.Versions > 0 }

// CopyFrom updates the page from the archive's record.
func (p *Page) CopyFrom(c *Copy) {
	p.Key, p.Address = c.Key, c.Address
	p.FileType, p.ContentType, p.Title, p.Size = c.FileType, c.ContentType, c.Title, c.Size
	p.Versions, p.Revision, p.ChangedAt = c.Versions, c.Revision, c.ChangedAt
	p.Rendered = c.Rendering.Browser
	if !c.Stored() {
		p.Versions, p.ChangedAt = 0, time.Time{}
	}
}

// ExcludedUnfetched reports whether the page was excluded without a request for it.
func (p *Page) ExcludedUnfetched() bool { return p.State == Excluded && p.Status == 0 }

// LastModified returns the best known date of the page's last change; zero if there is none.
func (p *Page) LastModified() (time.Time, DateOrigin) {
	switch {
	case !p.ChangedAt.IsZero():
		return p.ChangedAt, FromContent
	case !p.SitemapDate.IsZero():
		return p.SitemapDate, FromSitemap
	case !p.HeaderDate.IsZero():
		return p.HeaderDate, FromHeader
	}
	return time.Time{}, ""
}

// SitemapDate is the date that a sitemap gives for a page.
type SitemapDate struct {
	Key  string
	Date time.Time
	// Due is true if the date is news, so that the page must be visited at once.
	Due bool
}

// PageUpdate is one write to the catalog's record of a source's pages.
type PageUpdate struct {
	Save         []Page
	Delete       []string
	SitemapDates []SitemapDate
}
