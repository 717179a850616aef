package source

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// ErrSuperseded is the answer to a commit from a run that no longer holds its source.
var ErrSuperseded = errors.New("a newer run has taken over this source")

// FeedType is the FileType of the document that a feed source reads. It is no page, and has no events.
const FeedType = "feed"

// HTMLType is the FileType of a web page.
const HTMLType = "html"

// Fingerprint is equal for pages that are exact duplicates.
type Fingerprint [16]byte

// Copy is the archive's record of a page. It holds everything that decides the page's events. Page is the catalog's
// record.
type Copy struct {
	Key, Address string
	// Revision counts the page's events. It survives removal.
	Revision int
	// Version numbers the latest version and Versions counts those kept; both are 0 when none is.
	Version, Versions int
	// LeftAt is when a page left the index, for as long as it keeps its versions.
	LeftAt time.Time
	// Held is the reason for a removal that has not been carried out yet.
	Held Reason
	// Withheld says why a fetched page's content is not stored. Its links and validators are.
	Withheld Reason
	// Forgotten marks a record that is kept only for its revision and its versions.
	Forgotten bool
	// Missing is true from a 404 or 410 until the page returns.
	Missing bool
	// Forced is true if the page was read under --force-index.
	Forced bool
	// NoFollow is true if a header, which the body's hash does not cover, forbade its links.
	NoFollow bool

	ETag, LastModified    string
	FileType, ContentType string
	Title, Language       string
	Published             string
	// FoundOn is the page that links here, and StatedAt the date that the site gives. Both are copied from the catalog
	// when the page has an event.
	FoundOn  string
	StatedAt time.Time
	Size     int64
	BodyHash [32]byte
	// TextHash identifies the text that the current body gave when it was last extracted.
	TextHash    uint64
	Fingerprint Fingerprint
	// Rules identifies the extractor and the selectors that were used.
	Rules uint64
	// Canonical is 1 if the page names itself as canonical, and -1 if it names another.
	Canonical int
	// Barren scores the chain of pages with little new content that led here, this one included. See package trap.
	Barren    int
	ChangedAt time.Time
	Rendering Rendering
	// Unread says why a file's text was not read. Such a file is compared by its bytes.
	Unread *problem.Problem
	// Values are those of a JSON document, which its events have as attributes.
	Values   Values
	PageType PageType
	// Restless is true if the page's text differed at its last visit.
	Restless bool
}

// Stored reports whether the archive holds the page's content, and the page has not left the index.
func (c *Copy) Stored() bool { return c.HasHistory() && c.LeftAt.IsZero() }

// HasHistory reports whether the archive keeps versions of the page, in the index or not.
func (c *Copy) HasHistory() bool { return c.Version > 0 }

// SameRecord reports whether an export would say the same of two copies, apart from their content.
func (c *Copy) SameRecord(other *Copy) bool {
	return c.Title == other.Title && c.Language == other.Language && c.Published == other.Published && c.PageType == other.PageType &&
		c.FileType == other.FileType && c.ContentType == other.ContentType
}

// Withdrawn reports whether the page awaits removal because of robots.txt or noindex.
func (c *Copy) Withdrawn() bool { return c.Held == Robots || c.Held == NoIndex }

// Searchable reports whether searches, exports and backfills have the page.
func (c *Copy) Searchable() bool {
	return c.Stored() && !c.Missing && !c.Withdrawn() && c.FileType != FeedType
}

// Page returns the catalog's record as far as the archive can supply it.
func (c *Copy) Page() Page {
	page := Page{State: Indexed}
	page.CopyFrom(c)
	switch {
	case c.Missing:
		page.State, page.Reason, page.Detail = Failing, NotFound, errPageMissing
	case !c.Stored():
		page.State, page.Reason = Excluded, cmp.Or(c.Withheld, OutOfScope)
	case c.Withdrawn():
		page.State, page.Reason = Excluded, c.Held
	}
	return page
}

// Version is one state of a page's content.
type Version struct {
	Number      int
	Seen        time.Time
	ContentType string
	// FileType is that of the page now. It is set only when a version is read.
	FileType string
	Body     []byte
	Text     string
	// Links are those within the content. They are written with the text, and read only in a Document.
	Links []string
	// Change is what sets the version apart from the one before.
	Change   event.Change
	Observed Observations
}

// Outlinks are the stored links of one page.
type Outlinks struct {
	Key    string
	Barren int
	Links  []string
}

// AnyEpoch lets a commit through as long as its source exists.
const AnyEpoch = -1

// Commit is one transaction of a run on the archive.
type Commit struct {
	Source ID
	// Epoch must still be the source's, or the commit is refused with ErrSuperseded. Items that were
	// pushed belong to no run, and have AnyEpoch.
	Epoch  int64
	Writes []Write
	Items  []ItemWrite
	// Memory replaces the source's, unless it is nil.
	Memory *Memory
	// Events concern the source itself.
	Events []event.Event
}

// Memory is the state of a source that lasts from one run to the next. It is stored in the archive.
type Memory struct {
	// Landings are the addresses that the source's own has redirected to, the latest last.
	Landings []weburl.URL `json:"landings,omitempty"`
	// Public is true once the source has answered from a public address.
	Public bool `json:"public,omitempty"`
	// Baseline is the coverage of the last complete run; nil before the first.
	Baseline *Coverage `json:"baseline,omitempty"`
	// Failing is true from a run that could not watch the source until one that could. Failure is the
	// latest cause, with its remedy; it is nil for a failure that an older version recorded.
	Failing bool             `json:"failing,omitempty"`
	Failure *problem.Problem `json:"failure,omitempty"`
	// Postponements counts the runs in a row that the site put off before they had read anything.
	Postponements int `json:"postponements,omitempty"`
	// Revision counts the source's own events.
	Revision int `json:"revision,omitempty"`
	// HeldRuns counts the runs in a row that have held a mass removal.
	HeldRuns int `json:"held_runs,omitempty"`
	// PostponedUntil is the end of the last long pause that the site asked for.
	PostponedUntil time.Time `json:"postponed_until,omitzero"`
	// Template holds the hashes of the blocks that the site's pages share, oldest first.
	Template []uint64 `json:"template,omitempty"`
	// SharedText is what those blocks say, without menus. SharedRevision rises each time that it is set.
	SharedText     string `json:"shared_text,omitempty"`
	SharedRevision int    `json:"shared_revision,omitempty"`
	// Told holds the keys of the shared blocks whose addition or removal has been seen, oldest first. The lowest bit
	// is set for an addition. Untold holds the changes that still await their site.changed event.
	Told   []uint64       `json:"told,omitempty"`
	Untold []SharedChange `json:"untold,omitempty"`
	// Noisy holds the places that differ from one fetch to the next, oldest first.
	Noisy []NoisyPlace `json:"noisy,omitempty"`
	// RobotsTxt stands in for the site's file while that cannot be read.
	RobotsTxt *string `json:"robots_txt,omitempty"`
	// RobotsRead is when that copy was fetched. It is kept for sources that are polled.
	RobotsRead time.Time `json:"robots_read,omitzero"`
	// SignIn is nil until the source's sign-in steps have been taken.
	SignIn *SignInState `json:"sign_in,omitempty"`
	// Picture is a JPEG of the page at which steps have stopped, for as long as that is why the source fails.
	Picture []byte `json:"picture,omitempty"`
	// Pages is how many were in the index at the end of the last whole run.
	Pages int `json:"pages,omitempty"`
	// Spare is what has been used of --spare-checks.
	Spare Allowance `json:"spare,omitzero"`
	// Hints are the site's own lists of what has changed.
	Hints []Hint `json:"hints,omitempty"`
	// ValidatorsLied is when a page was last found to have changed behind its ETag or Last-Modified.
	ValidatorsLied time.Time `json:"validators_lied,omitzero"`
	// Bookmark is nil until the posts of a channel or an account have been read.
	Bookmark *Bookmark `json:"bookmark,omitempty"`
}

// Coverage is the part of the settings that decides which pages are stored. A page outside the previous coverage is
// not reported as new, as it may have existed all along.
type Coverage struct {
	Include   []weburl.Pattern `json:"include,omitempty"`
	Exclude   []weburl.Pattern `json:"exclude,omitempty"`
	Sitemaps  []string         `json:"sitemaps,omitempty"`
	Files     []string         `json:"files,omitempty"`
	MaxSize   Size             `json:"max_size"`
	RobotsTxt string           `json:"robots_txt,omitempty"`
	// IgnoresNoIndex is true if noindex kept no page out.
	IgnoresNoIndex bool `json:"ignores_noindex,omitempty"`
	// FullAt is the --max-pages that turned pages away; 0 if none was.
	FullAt int `json:"full_at,omitempty"`
}

// Values are attributes as JSON, or "" for none. Unlike a map, they leave a Copy comparable.
type Values string

// PackValues returns attributes as a Copy holds them.
func PackValues(attributes event.Attributes) Values {
	if len(attributes) == 0 {
		return ""
	}
	packed, _ := json.Marshal(attributes) // strings always can be
	return Values(packed)
}

// Attributes returns a new map of the values.
func (v Values) Attributes() event.Attributes {
	attributes := event.Attributes{}
	if v != "" {
		_ = json.Unmarshal([]byte(v), &attributes) // PackValues wrote it
	}
	return attributes
}

var (
	errPageMissing = problem.Phrase("page_missing", problem.Text{
		EN: "the page was not found",
		IT: "la pagina non è stata trovata",
		RU: "страница не найдена",
	})
)
