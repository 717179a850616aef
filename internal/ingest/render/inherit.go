package render

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// Lifetime is how long a decision stands while the plain page keeps its shape.
	Lifetime = 30 * 24 * time.Hour
	// Quorum is how many comparisons must agree before other pages inherit their class.
	Quorum = 3
	// emptyPageQuorum is the quorum for taking a page that looks empty to be static.
	emptyPageQuorum = 10
)

// Group is equal for pages that have the same address pattern, run the same scripts, and alike do or do
// not look empty. The page must have been extracted with its shape.
func Group(address weburl.URL, plain *extract.Document) uint64 {
	waits := slices.ContainsFunc(plain.Blocks, func(b maintext.Block) bool {
		return len(b.Text) <= maxPlaceholderBytes/4 && isPlaceholder(b.Text)
	})
	return xxh3.HashStringSeed(pattern(address), plain.Shape+uint64(count(waits)+2*count(LooksEmpty(plain))))
}

// pattern is an address's top folder and depth, and whether it has a query.
func pattern(address weburl.URL) string {
	path := strings.Trim(address.Path(), "/")
	if path == "" {
		return "home"
	}
	top, _, nested := strings.Cut(path, "/")
	if !nested || !strings.ContainsFunc(top, unicode.IsLetter) {
		top = "*"
	}
	shape := top + strings.Repeat("/", strings.Count(path, "/"))
	if address.Query() != "" {
		shape += "?"
	}
	return shape
}

// expired reports whether a decision is due to be made again.
func expired(r *source.Rendering, now time.Time) bool {
	return (r.Basis == source.ByComparison || r.Basis == source.ByInheritance) && now.Sub(r.Decided) >= Lifetime
}

// stillValid reports whether a decision still holds for a page that is now in this group.
func stillValid(r *source.Rendering, group uint64, now time.Time) bool {
	return (r.Basis == source.ByComparison || r.Basis == source.ByInheritance) && r.Group == group && !expired(r, now)
}

// Tally counts the comparisons in one group.
type Tally struct{ static, browser int }

// Add counts a page's record if it is that of a comparison which has not expired.
func (t *Tally) Add(r *source.Rendering, now time.Time) {
	if r.Basis == source.ByComparison && !expired(r, now) {
		t.browser += count(r.Browser)
		t.static += count(!r.Browser)
	}
}

// Split reports whether the comparisons disagree, so that each page needs its own.
func (t Tally) Split() bool { return t.static > 0 && t.browser > 0 }

// Inherit returns the class that enough comparisons agree on.
func (t Tally) Inherit(looksEmpty bool) (v Verdict, ok bool) {
	switch {
	case t.Split():
		return Verdict{}, false
	case t.browser >= Quorum:
		return Verdict{true, fmt.Sprintf("scripts added content to all %d pages like it that were compared", t.browser)}, true
	case t.static >= emptyPageQuorum, t.static >= Quorum && !looksEmpty:
		return Verdict{false, fmt.Sprintf("scripts added no content to any of the %d pages like it that were compared", t.static)}, true
	}
	return Verdict{}, false
}
