package source

import (
	"time"

	"github.com/freshet/freshet/internal/weburl"
)

// HintKind says how a hint is read.
type HintKind string

// The kinds of hint.
const (
	FeedHint      HintKind = "feed"
	WordPressHint HintKind = "wordpress"
	MediaWikiHint HintKind = "mediawiki"
)

// Hint is a list that a site keeps of its latest changes, and what has come of reading it.
type Hint struct {
	Kind    HintKind   `json:"kind"`
	Address weburl.URL `json:"address"`
	// Read is when it was last read, and Seen holds a digest of each entry that it had then.
	Read time.Time `json:"read,omitzero"`
	Seen []uint32  `json:"seen,omitempty"`

	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"last_modified,omitempty"`
	// Misses counts the recent runs in which it failed or misled. Too many drop it until a later time.
	Misses       int       `json:"misses,omitempty"`
	DroppedUntil time.Time `json:"dropped_until,omitzero"`
}

// Allowance counts the spare checks of one day.
type Allowance struct {
	Day  string `json:"day"`
	Used int    `json:"used"`
}

// On returns the count for the day that a time falls in.
func (a Allowance) On(now time.Time) Allowance {
	if day := now.Format(time.DateOnly); day != a.Day {
		return Allowance{Day: day}
	}
	return a
}
