package site

import (
	"context"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/detect/noise"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// moves are the redirects that a run has met.
type moves struct {
	// targets says where each page has redirected to.
	targets map[string]string
	// arrivals holds the stored pages that have moved, by their new address.
	arrivals map[string]*source.Copy
}

func newMoves() moves { return moves{map[string]string{}, map[string]*source.Copy{}} }

// closesLoop notes a redirect, and reports whether those of this run lead from it back to itself.
func (m *moves) closesLoop(from, to string) bool {
	next := to
	for range visit.MaxRedirects {
		if next == from {
			return true
		}
		next = m.targets[next]
	}
	m.targets[from] = to
	return false
}

// note reports whether a permanent redirect gives a page a new address. It does not if another has moved there.
func (m *moves) note(c *source.Copy, from, to string) bool {
	if m.arrivals[to] != nil {
		return false
	}
	if c.Stored() {
		m.arrivals[to] = new(*c)
	} else if first := m.arrivals[from]; first != nil { // a step in a chain of redirects
		m.arrivals[to] = first
	}
	return true
}

// traceMove returns the page whose place a new one takes, if there is any, and the change to tell.
// The new page is then no news to people, so an edit that came with the move must be told as a change.
func (l *ledger) traceMove(ctx context.Context, v *candidate, text string) (from string, told *event.Change, err error) {
	old := l.moves.arrivals[v.Key]
	switch {
	case v.Copy.Stored() || l.bounds.Baseline == nil:
		return "", v.Change, nil
	case old == nil:
		return l.duplicates.formerKeeper(v), v.Change, nil
	case v.Copy.HasHistory() && !l.bounds.Scope.Single():
		return old.Key, v.Change, nil
	case old.Fingerprint == v.Fetched.Fingerprint:
		return old.Key, nil, nil
	case text == "":
		return old.Key, visit.BytesChange(old, &v.Fetched), nil
	}
	// The stored text may date from an older template, so the body is read again.
	address, err := weburl.ParsePage(old.Key)
	if err != nil {
		return "", nil, err
	}
	before, err := l.visitor.Stored(ctx, address)
	if err != nil {
		return "", nil, err
	}
	if delta := noise.Without(change.CompareText(l.visitor.Text(before), text)); !delta.Empty() {
		told = new(event.Change(delta.Summary()))
	}
	return old.Key, told, nil
}
