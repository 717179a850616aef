package source

import "cmp"

// Lead is an address in a run's queue, with what is known of the way to it.
type Lead struct {
	Address string
	// From is the page or sitemap that led here, and Text the words of its link.
	From, Text string
	Tier       Tier
	// Barren measures the pages with little new content that led here; Hops counts the redirects.
	Barren, Hops int
	// Exposed is true if the page was reached only because the settings were widened or more links are read, so it is not reported as new.
	Exposed bool
	// NoFollow is true if the link was marked rel=nofollow.
	NoFollow bool
	// Download is true if the body is needed, whatever the validators say.
	Download bool
}

// Tier is a lead's priority in the queue.
type Tier int8

// The tiers, first served first.
const (
	Ordinary Tier = iota
	// Spare is a known duplicate, which follows the page that is kept in its place.
	Spare
	// Doubtful is an address that may be part of a trap.
	Doubtful
)

// Before orders a queue. Within a tier it follows CompareAddresses, so that the page kept from a
// set of duplicates is as a rule the first one read.
func (l *Lead) Before(other *Lead) bool {
	return cmp.Or(cmp.Compare(l.Tier, other.Tier), CompareAddresses(l.Address, other.Address)) < 0
}

// CompareAddresses puts the shorter address first, and those of one length in alphabetical order.
func CompareAddresses(a, b string) int {
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return cmp.Compare(a, b)
}
