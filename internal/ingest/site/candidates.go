package site

import (
	"math"
	"slices"

	"github.com/freshet/freshet/internal/ingest/visit"
)

const (
	// A batch is committed when it holds this many pages or bytes, if no tick comes first.
	batchPages = 256
	batchBytes = 8 << 20
	// Suspected error pages are judged when the run is idle, or when they reach these limits.
	maxSuspects     = 200
	maxSuspectBytes = 32 << 20
)

// candidate is the result of a visit that has not been committed yet.
type candidate struct {
	visit.Result
	// sequence numbers the visits in the order in which they started.
	sequence int
	// reserved is true if the visit holds a place under --max-pages.
	reserved bool
	// massFailure is true for a failure that so many pages share that it is the source's.
	massFailure bool
	// covered is true if the site's hints make up for looking at the page often.
	covered bool
	// text is set once Document is not. Until the site's template is learned, it has to wait.
	text string
	// links replace the stored ones if hasLinks is true.
	links    []string
	hasLinks bool
	// contentLinks are those of its record.
	contentLinks []string
	// err ends the run.
	err error
}

// ended returns the candidate with another ending.
func (v candidate) ended(ending visit.Ending) *candidate {
	v.Result, v.links, v.hasLinks = v.Ended(ending), nil, false
	return &v
}

// candidates are the visits that have come back and are not yet committed.
type candidates struct {
	pending []*candidate
	bytes   int
	// inFlight holds the tickets of the visits that have not come back.
	inFlight map[int]struct{}
	// Candidates no longer wait for visits numbered up to overdue. latest is the last number given out.
	overdue, latest int
	// suspects are pages whose whole text was replaced. If several have the same new text, it is an error page.
	suspects     []*candidate
	suspectBytes int
	// echoes are listings whose changes may only repeat other pages' news. They, and their duplicates, are committed
	// after those pages.
	echoes    []*candidate
	echoBytes int
}

func (c *candidates) start(sequence int) {
	if c.inFlight == nil {
		c.inFlight = map[int]struct{}{}
	}
	c.inFlight[sequence] = struct{}{}
}

func (c *candidates) add(visits ...*candidate) {
	for _, v := range visits {
		c.pending, c.bytes = append(c.pending, v), c.bytes+len(v.Body)
	}
}

// take returns the candidates that are ready. Unless all is set, a candidate waits briefly for visits that started
// before it, because the earlier page wins if the two are duplicates.
func (c *candidates) take(all bool) []*candidate {
	first := math.MaxInt
	for sequence := range c.inFlight {
		if !all && sequence > c.overdue {
			first = min(first, sequence)
		}
	}
	pending := c.pending
	c.pending, c.bytes = nil, 0
	return slices.DeleteFunc(pending, func(v *candidate) bool {
		if v.sequence > first {
			c.add(v)
		}
		return v.sequence > first
	})
}

func (c *candidates) full() bool { return len(c.pending) >= batchPages || c.bytes >= batchBytes }

// suspect adds a suspect, and reports whether it is time to judge them.
func (c *candidates) suspect(v *candidate) bool {
	c.suspects, c.suspectBytes = append(c.suspects, v), c.suspectBytes+len(v.Body)
	return len(c.suspects) >= maxSuspects || c.suspectBytes >= maxSuspectBytes
}

func (c *candidates) takeSuspects() (suspects []*candidate) {
	suspects, c.suspects, c.suspectBytes = c.suspects, nil, 0
	return suspects
}

// holdEcho reports whether a candidate has to wait for the run's other pages, and keeps it if so.
func (c *candidates) holdEcho(v *candidate) bool {
	twin := slices.ContainsFunc(c.echoes, func(held *candidate) bool { return held.Fetched.Fingerprint == v.Fetched.Fingerprint })
	if v.Ending.Outcome != visit.Read || v.Entries == nil && !twin || len(c.echoes) >= maxSuspects || c.echoBytes >= maxSuspectBytes {
		return false
	}
	c.echoes, c.echoBytes = append(c.echoes, v), c.echoBytes+len(v.Body)
	return true
}

func (c *candidates) takeEchoes() (echoes []*candidate) {
	echoes, c.echoes, c.echoBytes = c.echoes, nil, 0
	return echoes
}
