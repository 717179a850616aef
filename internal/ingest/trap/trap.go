// Package trap ends the crawl of endless calendars, filters and mirrored folders. A page is barren
// if it says nothing new, and addresses are cut only where barren pages keep leading to more of
// them, so a large real site is never taken for a trap.
package trap

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// The limits.
const (
	// MaxChain is the longest path of barren pages that is followed.
	MaxChain = 50
	// MaxQueryStreak and MaxPathStreak are how many barren pages in a row, each reached from
	// another, cap a family of addresses with and without a query.
	MaxQueryStreak = 200
	MaxPathStreak  = 1000
	// BarrenStep is what a barren page adds to a chain or a streak. A thin one, which has only a line
	// that is new, adds 1: that line may be a photo's caption, or a calendar's quote of the day.
	BarrenStep = 10
	// MaxSegments and MaxRepeats bound a path, and how often one folder's name recurs in it.
	MaxSegments = 32
	MaxRepeats  = 3

	maxFamilies = 100_000
)

// Detector watches one run. The zero value is ready, and it is safe for concurrent use.
type Detector struct {
	mu      sync.Mutex
	novelty novelty
	streaks map[string]int
	// capped counts the addresses of each capped family that this run has cut.
	capped map[string]int
}

// Recall takes in an address that an earlier run has cut, so that its family stays capped.
func (d *Detector) Recall(address weburl.URL) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if endlessPath(address.Path()) == nil {
		d.capFamily(Family(address), 0)
	}
}

func (d *Detector) capFamily(family string, cut int) {
	if d.capped == nil {
		d.capped = map[string]int{}
	}
	if _, known := d.capped[family]; known || len(d.capped) < maxFamilies {
		d.capped[family] += cut
	}
}

// Observe takes in a new page at the end of a chain, and returns the chain for its own links.
func (d *Detector) Observe(page weburl.URL, chain int, title string, blocks []maintext.Block) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	step := BarrenStep
	switch news := d.novelty.add(title, blocks); {
	case news >= enoughNewBytes:
		if len(d.streaks) > 0 {
			delete(d.streaks, Family(page))
		}
		return 0
	case news > 0:
		step = 1
	}
	if chain > 0 {
		if d.streaks == nil || len(d.streaks) >= maxFamilies {
			d.streaks = map[string]int{}
		}
		d.streaks[Family(page)] += step
	}
	return chain + step
}

// Check says why an address at the end of a chain is not to be fetched, or returns nil.
func (d *Detector) Check(address weburl.URL, chain int) *problem.Problem {
	why := endlessPath(address.Path())
	if why == nil && chain == 0 {
		return nil
	}
	family, limit := Family(address), MaxPathStreak
	if address.Query() != "" {
		limit = MaxQueryStreak
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	_, capped := d.capped[family]
	if why == nil && (capped || chain >= MaxChain*BarrenStep || d.streaks[family] >= limit*BarrenStep) {
		why = errBarren.With(family)
	}
	if why != nil {
		d.capFamily(family, 1)
	}
	return why
}

// Report names each family that was capped.
func (d *Detector) Report() []error {
	d.mu.Lock()
	defer d.mu.Unlock()
	var warnings []error
	for _, family := range slices.Sorted(maps.Keys(d.capped)) {
		if cut := d.capped[family]; cut > 0 {
			warnings = append(warnings, errCapped.With(family, cut))
		}
	}
	return warnings
}

func endlessPath(path string) *problem.Problem {
	depth := strings.Count(path, "/")
	if depth > MaxSegments {
		return errDeepPath.With(MaxSegments)
	}
	if depth <= MaxRepeats {
		return nil
	}
	repeats := map[string]int{}
	for segment := range strings.SplitSeq(path[1:], "/") {
		// Numbers recur in real paths, such as /1/1/1/1/.
		if repeats[segment]++; repeats[segment] > MaxRepeats && strings.Trim(segment, "0123456789") != "" {
			return errRepeatedPath.With(segment, MaxRepeats)
		}
	}
	return nil
}

// Family is the shape that an address shares with its kind: "/agenda?year=" or "/agenda/*/*".
func Family(address weburl.URL) string {
	const namedSegments = 3
	segments := strings.Split(address.Path(), "/")
	segments = segments[:min(len(segments), 2+namedSegments)]
	for i, segment := range segments {
		isLeaf := i == len(segments)-1 && address.Query() == ""
		if segment != "" && (isLeaf || strings.ContainsAny(segment, "0123456789")) {
			segments[i] = "*"
		}
	}
	family := strings.Join(segments, "/")
	if address.Query() == "" {
		return family
	}
	// One name stands for all, or each combination of filters would be a family of its own.
	first := ""
	for parameter := range strings.SplitSeq(address.Query(), "&") {
		if name, _, _ := strings.Cut(parameter, "="); first == "" || name < first {
			first = name
		}
	}
	if !strings.Contains(address.Query(), "=") {
		return family + "?"
	}
	return family + "?" + first + "="
}
