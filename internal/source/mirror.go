package source

import (
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
)

// Mirror is an outside search index that Freshet keeps in step with its records.
type Mirror struct {
	// ID is random. It also names the mirror's lock, among those of the sources.
	ID   ID
	Name string
	// Org and Source, if set, narrow what the mirror holds. SourceURL is masked, and outlives the source.
	Org       string
	Source    ID
	SourceURL string
	// Address holds credentials.
	Address string
	// Guarded is true for a mirror that may be reached at public addresses only.
	Guarded bool
	Created time.Time
	// Stamp grows with each step of work on the mirror, and is written with the step's records.
	Stamp int64
	MirrorState
}

// Holds reports whether a source's records belong in the mirror.
func (m *Mirror) Holds(id ID, org string) bool {
	return (m.Source == 0 || m.Source == id) && (m.Org == "" || m.Org == org)
}

// MirrorState is how far a mirror has got. The zero value has it filled anew.
type MirrorState struct {
	// Index tells the index that was filled from another of the same name.
	Index string `json:"index,omitempty"`
	// Through is the last event that the index has followed.
	Through event.Sequence `json:"through"`
	// Fills is the queue of full syncs. The first is in progress.
	Fills []MirrorFill `json:"fills,omitempty"`
	// Written counts the records sent since the last whole fill began.
	Written int64 `json:"written,omitempty"`
	// Checked is when the index last answered as it should.
	Checked time.Time `json:"checked,omitzero"`

	// Failure is why the last step failed. Failures counts such steps in a row.
	Failure      *problem.Problem `json:"failure,omitempty"`
	Failures     int              `json:"failures,omitempty"`
	FailingSince time.Time        `json:"failing_since,omitzero"`
	NextAttempt  time.Time        `json:"next_attempt,omitzero"`
}

// Filling reports whether a full sync is still to be completed.
func (s *MirrorState) Filling() bool { return s.Index == "" || len(s.Fills) > 0 }

// MirrorFill is a full sync. It writes every record, and then deletes those in the index that it did not write.
type MirrorFill struct {
	// Only, unless it is 0, limits it to one source.
	Only ID `json:"only,omitempty"`
	// Since is the stamp with which it began.
	Since int64 `json:"since"`
	// After is the last record written. Its Key is "" at the start of a source.
	After Ref `json:"after"`
}
