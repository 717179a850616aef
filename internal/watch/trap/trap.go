// Package trap ends the crawl of endless calendars, filters and mirrored folders. A page is barren
// if it says nothing new, and addresses are cut only where barren pages keep leading to more of
// them, so a large real site is never taken for a trap.
package trap

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/freshet/freshet/internal/extract/maintext"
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
	// MaxSegments and MaxRepeats bound a path, and how often one folder's name recurs in it.
	MaxSegments = 32
	MaxRepeats  = 3

	maxFamilies = 100_000
)

// Detector watches one run. The zero value is ready, and it is safe for concurrent use.
type Detector struct {
	mu      sync.Mutex
	said    novelty
	streaks map[string]int
	cut     map[string]int
}

// Observe takes in a new page that was reached through so many barren ones, and returns the
// count for its own links.
func (d *Detector) Observe(page weburl.URL, barren int, blocks []maintext.Block) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.said.adds(blocks) {
		if len(d.streaks) > 0 {
			delete(d.streaks, Family(page))
		}
		return 0
	}
	if barren > 0 {
		if d.streaks == nil || len(d.streaks) >= maxFamilies {
			d.streaks = map[string]int{}
		}
		d.streaks[Family(page)]++
	}
	return barren + 1
}

// Check says why an address that was reached through so many barren pages is not to be fetched,
// or returns "". cutBefore is true if an earlier run has cut the same address.
func (d *Detector) Check(address weburl.URL, barren int, cutBefore bool) string {
	why := endlessPath(address.Path())
	if why == "" && barren == 0 {
		return ""
	}
	family, limit := Family(address), MaxPathStreak
	if address.Query() != "" {
		limit = MaxQueryStreak
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if why == "" && (cutBefore || barren >= MaxChain || d.streaks[family] >= limit) {
		why = fmt.Sprintf("addresses like %s kept leading to more of their kind, with no new content", family)
	}
	if why != "" {
		if d.cut == nil {
			d.cut = map[string]int{}
		}
		if d.cut[family] > 0 || len(d.cut) < maxFamilies {
			d.cut[family]++
		}
	}
	return why
}

// Report names each family that was capped.
func (d *Detector) Report() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	var lines []string
	for _, family := range slices.Sorted(maps.Keys(d.cut)) {
		lines = append(lines, fmt.Sprintf("capped %s as a crawler trap, leaving out %d; list real pages in a sitemap to have them read",
			family, d.cut[family]))
	}
	return lines
}

func endlessPath(path string) string {
	depth := strings.Count(path, "/")
	if depth > MaxSegments {
		return fmt.Sprintf("its path is more than %d folders deep", MaxSegments)
	}
	if depth <= MaxRepeats {
		return ""
	}
	repeats := map[string]int{}
	for segment := range strings.SplitSeq(path[1:], "/") {
		// Numbers recur in real paths, such as /1/1/1/1/.
		if repeats[segment]++; repeats[segment] > MaxRepeats && strings.Trim(segment, "0123456789") != "" {
			return fmt.Sprintf("its path holds %q more than %d times", segment, MaxRepeats)
		}
	}
	return ""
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
