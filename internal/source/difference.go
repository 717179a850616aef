package source

import (
	"time"

	"github.com/freshet/freshet/internal/weburl"
)

// PageType tells listings from content.
type PageType string

// The types of web page.
const (
	ContentPage PageType = "content"
	ListingPage PageType = "listing"
)

// Verdict says what a difference between two readings of a page means.
type Verdict string

// The verdicts.
const (
	// Own differences are the page's, and raise page.changed.
	Own Verdict = "own"
	// SiteWide differences are on the site's other pages too, and raise one site.changed.
	SiteWide Verdict = "site"
	// Echo repeats another page's title or excerpt.
	Echo Verdict = "echo"
	// Peripheral is navigation or promotion.
	Peripheral Verdict = "peripheral"
	// Restyled says the same in another design, order or spelling.
	Restyled Verdict = "restyled"
	// Noise changes by itself.
	Noise Verdict = "noise"
	// Ruled is as the user said.
	Ruled Verdict = "ruled"
)

// TitlePlace is the id of a difference in a page's title.
const TitlePlace = "title"

// Difference is what differed in one place of a page, with its verdict.
type Difference struct {
	// ID names the place. It is the same on each page of the site, and at each visit.
	ID      string  `json:"id"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	// ReasonCode names the reason in any language. What an earlier release found has none.
	ReasonCode string `json:"reason_code,omitempty"`
	// Told is true if it is part of the page's change.
	Told    bool      `json:"told"`
	Removed string    `json:"removed,omitempty"`
	Added   string    `json:"added,omitempty"`
	Seen    time.Time `json:"seen"`
}

// Observations are what the comparisons of one version of a page have found.
type Observations struct {
	// Differences are those that made the version, and the latest of each place that were set aside since.
	Differences []Difference `json:"differences,omitempty"`
	// Read is when the version's present body was fetched.
	Read time.Time `json:"read,omitzero"`
	// Streaks count, by place, the visits in a row up to then at which it differed.
	Streaks map[string]int `json:"streaks,omitempty"`
	// Recorded is the hash that the page's record still gives, once noise alone has replaced the body.
	Recorded [32]byte `json:"recorded,omitzero"`
}

// NoisyPlace is a place that was seen to differ between two fetches a moment apart.
type NoisyPlace struct {
	// Key hashes the place and its stable words: the first Lead and the last Trail of them.
	Key   uint64    `json:"key"`
	ID    string    `json:"id"`
	Lead  int       `json:"lead,omitempty"`
	Trail int       `json:"trail,omitempty"`
	Seen  time.Time `json:"seen"`
}

// SharedChange is a block that came to a site's pages, or went from them.
type SharedChange struct {
	// Key identifies the block, and ID its place.
	Key   uint64 `json:"key,omitempty"`
	ID    string `json:"id,omitempty"`
	Text  string `json:"text,omitempty"`
	Added bool   `json:"added,omitempty"`
	// Entry is the address of the page that the block is a teaser for, if any.
	Entry string `json:"entry,omitempty"`
	// Since is when the page that showed it had last been read.
	Since time.Time `json:"since,omitzero"`
	// Design is true for a new design, which has no text.
	Design bool `json:"design,omitempty"`
}

// Rule overrules the verdict on the differences in one place.
type Rule struct {
	// ID is that of the differences.
	ID string `json:"id"`
	// Always is true if they are always told, and false if they never are.
	Always bool `json:"always"`
	// Pages limits the rule to some of the source's pages.
	Pages weburl.Pattern `json:"pages,omitzero"`
	// Example is the text of the difference that the rule was made from.
	Example string `json:"example,omitempty"`
}

// Rules are all those of one source.
type Rules []Rule

// For returns, by place, whether its differences on a page are always or never told. The longest pattern wins.
func (rs Rules) For(page weburl.URL) map[string]bool {
	if len(rs) == 0 {
		return nil
	}
	always, longest := map[string]bool{}, map[string]int{}
	for _, r := range rs {
		if r.Covers(page) && r.Pages.Len() >= longest[r.ID] {
			always[r.ID], longest[r.ID] = r.Always, r.Pages.Len()
		}
	}
	return always
}

// Covers reports whether the rule holds on a page.
func (r Rule) Covers(page weburl.URL) bool {
	return r.Pages.Len() == 0 || r.Pages.Match(page.RequestURI())
}
