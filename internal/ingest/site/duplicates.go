package site

import (
	"cmp"

	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/source"
)

// duplicates groups pages by content. In each group one page, the keeper, is stored, and the others are alternates
// that can take its place.
type duplicates struct {
	keepers map[source.Fingerprint]claim
	// alternates holds the addresses of the pages that are withheld as duplicates.
	alternates map[source.Fingerprint][]string
	// departed holds the keepers that have left the index, so that their content is not reported as new at another
	// address. diverged holds those whose content changed in this run.
	departed, diverged map[source.Fingerprint]string
	// displaced holds the records of keepers that gave way, for their visits that were under way.
	displaced map[string]ingest.Record
	// handedOver holds the contents that have a new keeper, which their alternates do not know yet.
	handedOver map[source.Fingerprint]bool
	// deferred visits wait for a keeper to be read.
	deferred []source.Lead
	// A page is deferred, and read again as an alternate, at most once in a run.
	wasDeferred, reread map[string]bool
}

func newDuplicates() duplicates {
	return duplicates{
		keepers:     map[source.Fingerprint]claim{},
		alternates:  map[source.Fingerprint][]string{},
		departed:    map[source.Fingerprint]string{},
		diverged:    map[source.Fingerprint]string{},
		displaced:   map[string]ingest.Record{},
		handedOver:  map[source.Fingerprint]bool{},
		wasDeferred: map[string]bool{},
		reread:      map[string]bool{},
	}
}

// claim is a page's claim to be the one that is kept.
type claim struct {
	key  string
	rank int
}

// Ranks run on from source.Copy.Canonical.
const (
	rankGiven  = 2
	rankForced = 3
)

func claimOf(v *candidate) claim {
	if v.Home {
		return claim{v.Key, rankGiven}
	}
	return claim{v.Key, v.Fetched.Canonical}
}

// compare puts the better claim first.
func (c claim) compare(other claim) int {
	return cmp.Or(cmp.Compare(other.rank, c.rank), source.CompareAddresses(c.key, other.key))
}

func (d *duplicates) remember(c *source.Copy, isEntrance bool) {
	d.addAlternate(c)
	kept := c.Stored() && !c.Missing && c.Held == ""
	if !kept && c.HasHistory() && c.Withheld != source.Duplicate && c.Held != source.Duplicate {
		d.departed[c.Fingerprint] = c.Key
	}
	if _, taken := d.keepers[c.Fingerprint]; !kept || taken && c.Forced {
		return
	}
	keeper := claim{c.Key, c.Canonical}
	if c.Forced {
		keeper.rank = rankForced
	} else if isEntrance {
		keeper.rank = rankGiven
	}
	d.keepers[c.Fingerprint] = keeper
}

func (d *duplicates) addAlternate(c *source.Copy) {
	if c.Withheld == source.Duplicate {
		d.alternates[c.Fingerprint] = append(d.alternates[c.Fingerprint], c.Address)
	}
}

// keeperFor returns the other page that is kept in place of this one, if there is any.
func (d *duplicates) keeperFor(v *candidate) (string, bool) {
	keeper, taken := d.keepers[v.Fetched.Fingerprint]
	return keeper.key, taken && keeper.key != v.Key && !v.Forced && !v.Home
}

// keep records that a page is stored, and reports whether its content was known under another address.
func (d *duplicates) keep(v *candidate) (known bool) {
	content := v.Fetched.Fingerprint
	known = d.departed[content] != "" || v.Copy.Withheld == source.Duplicate && v.Copy.Fingerprint == content
	if d.keepers[v.Copy.Fingerprint].key == v.Key {
		delete(d.keepers, v.Copy.Fingerprint)
		if v.Copy.Fingerprint != content {
			d.diverged[v.Copy.Fingerprint] = v.Key
		}
	}
	if _, taken := d.keepers[content]; !taken {
		keeper := claimOf(v)
		if v.Forced {
			keeper.rank = rankForced
		}
		d.keepers[content] = keeper
		if known {
			d.handedOver[content] = true
		}
	}
	return known
}

func (d *duplicates) release(c *source.Copy) {
	if d.keepers[c.Fingerprint].key == c.Key {
		delete(d.keepers, c.Fingerprint)
		d.departed[c.Fingerprint] = c.Key
	}
}

// applyDisplacement updates a visit whose page was replaced as keeper while the visit was in flight.
func (d *duplicates) applyDisplacement(v *candidate) *candidate {
	record, displaced := d.displaced[v.Key]
	if !displaced || v.Copy.Revision >= record.Copy.Revision {
		return v
	}
	corrected := *v
	if corrected.Record = record; v.Offline {
		corrected.Ending = visit.Ending{Outcome: visit.Unchanged}
	}
	return &corrected
}

// formerKeeper returns the page under whose address a content was last known, or "".
func (d *duplicates) formerKeeper(v *candidate) string {
	content := v.Fetched.Fingerprint
	key := d.departed[content]
	if v.Copy.Withheld == source.Duplicate && v.Copy.Fingerprint == content {
		key = cmp.Or(key, d.diverged[content], v.Page.Target)
	}
	if key == v.Key || v.Forced { // a forced page stands beside the one that is kept
		return ""
	}
	return key
}
