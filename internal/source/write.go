package source

import (
	"maps"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/weburl"
)

// Action is what a Write does to a page's versions.
type Action int

// The actions.
const (
	KeepContent    Action = iota
	AddVersion            // the page is new or has really changed
	ReplaceBody           // the bytes differ and the content does not
	Observe               // only what was found on comparing it is new
	ReplaceContent        // the same content reads differently
	DropContent           // the page's versions are deleted
)

// Write is the new state of one page, with the events that it causes.
type Write struct {
	Copy    Copy
	Action  Action
	Content Version
	// Links replace the stored ones if SetLinks is true.
	Links    []string
	SetLinks bool
	// Events are logged without their text, which is that of the page's version.
	Events []event.Event
}

// Event describes a page as its record has it, without its text.
func (c *Copy) Event(s *Source, kind event.Type, at time.Time) event.Event {
	e := s.Origin().New(kind, c.Key, c.Revision, at)
	e.Subject, e.PageID, e.Kind = c.Key, weburl.ID(c.Key), event.KindPage
	if c.FileType != HTMLType {
		e.Kind = event.KindFile
	}
	e.Data.Attributes = event.Attributes{}
	e.Data.Attributes.Add(event.Title, c.Title)
	e.Data.Attributes.Add(event.Language, c.Language)
	e.Data.Attributes.Add(event.ObjectURL, c.Key)
	maps.Copy(e.Data.Attributes, c.Values.Attributes())
	e.Data.Attributes.Add(event.PageType, string(c.PageType))
	return e
}

// Announce adds an event, and raises the page's revision for it.
func (w *Write) Announce(s *Source, kind event.Type, at time.Time) *event.Event {
	w.Copy.Revision++
	w.Events = append(w.Events, w.Copy.Event(s, kind, at))
	return &w.Events[len(w.Events)-1]
}

// Leave takes a stored page out of the index, and returns the event that says so. The page keeps
// its versions. A feed's document has neither history nor events, so its event is not logged.
func (w *Write) Leave(s *Source, reason Reason, at time.Time) *event.Event {
	w.Copy.LeftAt, w.Copy.Held, w.Copy.Missing = at.UTC().Truncate(time.Second), "", false
	if w.Copy.FileType == FeedType {
		w.DropVersions()
		return &event.Event{}
	}
	removed := w.Announce(s, event.PageRemoved, at)
	removed.Data.Reason = string(reason)
	return removed
}

// DropVersions deletes the history of a page that has left the index.
func (w *Write) DropVersions() {
	if c := &w.Copy; c.HasHistory() {
		w.Action = DropContent
		c.Version, c.Versions, c.LeftAt, c.ChangedAt = 0, 0, time.Time{}, time.Time{}
	}
}

// Describe replaces what the record says of the page's body, and keeps its history.
func (w *Write) Describe(fetched Copy) {
	old, c := w.Copy, &w.Copy
	*c = fetched
	c.Key, c.Address, c.Revision = old.Key, old.Address, old.Revision
	c.Version, c.Versions, c.ChangedAt, c.LeftAt = old.Version, old.Versions, old.ChangedAt, old.LeftAt
	c.FoundOn, c.StatedAt = old.FoundOn, old.StatedAt
	c.Withheld, c.Held, c.Forgotten, c.Missing = "", "", false, false
}

// Withhold is Describe for a fetched page whose content is not stored. A page with history keeps the hashes that it is
// compared by when it returns.
func (w *Write) Withhold(fetched Copy, reason Reason) {
	old, c := w.Copy, &w.Copy
	w.Describe(fetched)
	if c.Withheld = reason; !c.HasHistory() {
		return
	}
	c.BodyHash, c.Size = old.BodyHash, old.Size
	if reason != Duplicate { // a duplicate is filed under its present content
		c.FileType, c.Fingerprint, c.Rendering = old.FileType, old.Fingerprint, old.Rendering
	}
}

// Forget leaves nothing of a page but its revision, and its history if it has one.
func (w *Write) Forget() {
	w.Withhold(Copy{}, "")
	if w.Copy.Forgotten, w.Links, w.SetLinks = true, nil, true; !w.Copy.HasHistory() {
		w.Copy.Address, w.Copy.FoundOn, w.Copy.StatedAt = w.Copy.Key, "", time.Time{}
	}
}

// Erased returns the write that deletes a page with its history, and logs its removal if it is in the index.
func (c *Copy) Erased(s *Source, reason Reason, at time.Time) Write {
	w := Write{Copy: *c}
	if c.Stored() {
		w.Leave(s, reason, at)
	}
	w.DropVersions()
	w.Forget()
	return w
}
