package crawl

import (
	"cmp"
	"context"
	"fmt"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/source"
)

func isPermanent(status int) bool { return fetch.Hop{Status: status}.Permanent() }

// noteMove reports whether a permanent redirect gives a page a new address. One that leads to a page
// which was stored already, or which another has moved to, removes it.
func (r *run) noteMove(v *visit) bool {
	target := v.target.Key()
	if e, _ := r.known.get(target); e.wasStored || r.movedHere[target] != nil {
		return false
	}
	if v.copy.Stored() {
		r.movedHere[target] = new(v.copy)
	} else if first := r.movedHere[v.key]; first != nil { // a step in a chain of redirects
		r.movedHere[target] = first
	}
	return true
}

// traceMove notes the page whose place a new one takes, if there is any, and how their contents differ.
// The new page is then no news to people, so an edit that came with the move must be told as a change.
func (r *run) traceMove(ctx context.Context, v *visit) error {
	if v.copy.Stored() || r.baseline == nil {
		return nil
	}
	old := r.movedHere[v.key]
	if old == nil {
		v.movedFrom = r.duplicates.formerKeeper(v)
		return nil
	}
	if v.movedFrom = old.Key; v.copy.HasHistory() || old.Fingerprint == v.fetched.Fingerprint {
		return nil
	}
	if old.FileType != filetype.HTML || v.fetched.FileType != filetype.HTML {
		v.change = bytesChange(old, &v.fetched)
		return nil
	}
	// The stored text may date from an older template, so the body is read again.
	version, found, err := r.Archive.Version(ctx, r.Source.ID, old.Key, 0)
	if !found {
		return err
	}
	if v.blocks != nil {
		r.writeText(v)
	}
	before := r.template.Text(r.extract(v.url, version.ContentType, version.Body).Blocks)
	if delta := change.CompareText(before, v.text); !delta.Empty() {
		v.change = new(event.Change(delta.Summary()))
	}
	return nil
}

// formerKeeper returns the page under whose address a content was last known, or "".
func (d *duplicates) formerKeeper(v *visit) string {
	content := v.fetched.Fingerprint
	key := d.departed[content]
	if v.copy.Withheld == source.Duplicate && v.copy.Fingerprint == content {
		key = cmp.Or(key, d.diverged[content], v.page.Target)
	}
	if key == v.key {
		return ""
	}
	return key
}

// bytesChange describes a change in content that has no text to compare.
func bytesChange(before, after *source.Copy) *event.Change {
	return &event.Change{Diff: fmt.Sprintf("@@ -1 +1 @@\n-%d bytes, SHA-256 %x\n+%d bytes, SHA-256 %x\n",
		before.Size, before.BodyHash, after.Size, after.BodyHash)}
}
