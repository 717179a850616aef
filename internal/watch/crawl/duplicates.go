package crawl

import (
	"cmp"
	"context"
	"slices"

	"github.com/freshet/freshet/internal/source"
)

// duplicates knows which page is kept for each content, and which others could take its place.
type duplicates struct {
	keepers map[source.Fingerprint]claim
	// spares holds the addresses of the pages that are withheld as duplicates.
	spares map[source.Fingerprint][]string
	// departed holds the keepers that have left, by their content, which is not news elsewhere.
	// diverged holds those that have changed to another content in this run.
	departed, diverged map[source.Fingerprint]string
	// displaced holds the records of keepers that gave way, for their visits that were under way.
	displaced map[string]record
	// handedOver holds the contents that have a new keeper, which their spares do not know yet.
	handedOver map[source.Fingerprint]bool
	// deferred visits wait for a keeper to be read.
	deferred []source.Lead
	// A page is deferred, and read again as a spare, at most once in a run.
	wasDeferred, reread map[string]bool
}

func newDuplicates() duplicates {
	return duplicates{
		keepers:     map[source.Fingerprint]claim{},
		spares:      map[source.Fingerprint][]string{},
		departed:    map[source.Fingerprint]string{},
		diverged:    map[source.Fingerprint]string{},
		displaced:   map[string]record{},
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

func (v *visit) claim() claim {
	if v.home {
		return claim{v.key, rankGiven}
	}
	return claim{v.key, v.fetched.Canonical}
}

// compare puts the better claim first.
func (c claim) compare(other claim) int {
	return cmp.Or(cmp.Compare(other.rank, c.rank), source.CompareAddresses(c.key, other.key))
}

func (d *duplicates) remember(c *source.Copy, isEntrance bool) {
	d.addSpare(c)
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

func (d *duplicates) addSpare(c *source.Copy) {
	if c.Withheld == source.Duplicate {
		d.spares[c.Fingerprint] = append(d.spares[c.Fingerprint], c.Address)
	}
}

// keeperFor returns the other page that is kept in place of this one, if there is any.
func (d *duplicates) keeperFor(v *visit) (string, bool) {
	keeper, taken := d.keepers[v.fetched.Fingerprint]
	return keeper.key, taken && keeper.key != v.key && !v.forced && !v.home
}

// keep records that a page is stored, and reports whether its content was known under another address.
func (d *duplicates) keep(v *visit) (known bool) {
	content := v.fetched.Fingerprint
	known = d.departed[content] != "" || v.copy.Withheld == source.Duplicate && v.copy.Fingerprint == content
	if d.keepers[v.copy.Fingerprint].key == v.key {
		delete(d.keepers, v.copy.Fingerprint)
		if v.copy.Fingerprint != content {
			d.diverged[v.copy.Fingerprint] = v.key
		}
	}
	if _, taken := d.keepers[content]; !taken {
		keeper := v.claim()
		if v.forced {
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

// catchUp corrects a visit whose page has given way to a duplicate since it set out.
func (d *duplicates) catchUp(v *visit) {
	if rec, stale := d.displaced[v.key]; stale && v.copy.Revision < rec.copy.Revision {
		v.record = rec
		if v.offline {
			v.outcome = unchanged
		}
	}
}

// deferBehindKeeper puts off a page that joins or leaves a set of duplicates until the keeper of
// that set has been read in this run. The keeper may have changed in the same way, or be gone.
func (r *run) deferBehindKeeper(ctx context.Context, v *visit) (bool, error) {
	d := &r.duplicates
	if r.partial() || v.home || v.forced || d.wasDeferred[v.key] || v.fetched.Fingerprint == v.copy.Fingerprint {
		return false, nil
	}
	contents := []source.Fingerprint{v.fetched.Fingerprint}
	if v.copy.Withheld == source.Duplicate {
		contents = append(contents, v.copy.Fingerprint)
	}
	for _, content := range contents {
		keeper, taken := d.keepers[content]
		if e, _ := r.known.get(keeper.key); !taken || e.standing == settled || e.standing == entered || e.standing == paused {
			continue
		}
		d.wasDeferred[v.key], d.deferred = true, append(d.deferred, v.lead)
		r.done--
		return true, r.summon(ctx, source.Lead{Address: keeper.key}, keeper.key)
	}
	return false, nil
}

func (r *run) retryDeferred(ctx context.Context) error {
	leads := r.duplicates.deferred
	r.duplicates.deferred = nil
	return r.Frontier.Push(ctx, leads...)
}

// displaceKeeper makes a keeper give way to a page with a better claim. A better address alone
// counts only until the first run is complete: that makes the choice independent of the order of
// the crawl, and after it the choice is stable.
func (r *run) displaceKeeper(ctx context.Context, v *visit) error {
	keeper, taken := r.duplicates.keepers[v.fetched.Fingerprint]
	challenger := v.claim()
	byAddress := r.baseline == nil || v.copy.Missing
	if !taken || v.forced || challenger.compare(keeper) >= 0 || keeper.key == v.key || challenger.rank == keeper.rank && !byAddress {
		return nil
	}
	if err := r.commit(ctx); err != nil { // the keeper may be in the batch
		return err
	}
	loser, err := r.newVisit(source.Lead{Address: keeper.key})
	if err != nil {
		return err
	}
	if err := r.load(ctx, loser); err != nil {
		return err
	}
	e, _ := r.known.get(keeper.key)
	loser.at, loser.offline, loser.fetched = v.at, true, loser.copy
	s := r.open(loser)
	if removed := s.leave(source.Duplicate); r.baseline == nil { // it undoes a creation that was no news either
		removed.Baseline = true
		dropVersions(&s.write)
	} else {
		removed.MovedTo = v.key
	}
	s.exclude(source.Duplicate, "")
	s.page.Target = v.key
	if !r.resumes {
		r.batch.counts.New--
		r.batch.counts.Removed--
	}
	s.close()
	r.countResting(e.standing, -1)
	if e.standing == queued || e.standing == queuedOffline {
		r.known.set(keeper.key, queued)
		r.batch.counts.Excluded-- // its own visit counts it
	}
	r.duplicates.displaced[keeper.key] = record{page: s.page, copy: s.write.Copy}
	return nil
}

// replaceKeepers reads the duplicates whose keeper has gone or diverged, so that one takes its place.
func (r *run) replaceKeepers(ctx context.Context) error {
	d := &r.duplicates
	if r.partial() {
		return nil
	}
	var contents []source.Fingerprint
	for content := range d.spares {
		if _, kept := d.keepers[content]; !kept || d.handedOver[content] {
			contents = append(contents, content)
		}
	}
	for _, content := range contents {
		addresses := d.spares[content]
		delete(d.spares, content)
		slices.Sort(addresses)
		for _, address := range slices.Compact(addresses) {
			if err := r.rereadSpare(ctx, content, address); err != nil {
				return err
			}
		}
	}
	clear(d.handedOver)
	return r.commit(ctx)
}

func (r *run) rereadSpare(ctx context.Context, content source.Fingerprint, address string) error {
	v, err := r.newVisit(source.Lead{Address: address, Download: true})
	if err != nil {
		return err
	}
	if err := r.load(ctx, v); err != nil {
		return err
	}
	d := &r.duplicates
	if v.copy.Withheld != source.Duplicate || v.copy.Fingerprint != content {
		return nil // it has moved on since
	}
	if keeper, kept := d.keepers[content]; kept {
		if v.page.Reason == source.Duplicate && v.page.Target != keeper.key {
			v.page.Target = keeper.key
			r.batch.pages.Save = append(r.batch.pages.Save, v.page)
		}
		d.addSpare(&v.copy)
		return nil
	}
	if d.reread[v.key] || v.page.State == source.Failing || v.page.State == source.Paused {
		return nil
	}
	d.reread[v.key] = true
	if e, _ := r.known.get(v.key); e.standing == settled {
		r.counts.Excluded--
	}
	return r.summon(ctx, v.lead, v.key)
}
