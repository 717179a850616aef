package main

import (
	"hash/fnv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// The corpus ends on 2026-08-22; the replay covers the four years before.
const (
	replayEnd   = 1787443200
	replayDays  = 4*365 + 1
	replayStart = replayEnd - replayDays*24*60*60
)

// history is one line of the corpus. Its times are Unix seconds.
type history struct {
	// Page is "service/document".
	Page      string  `json:"page"`
	FirstSeen int64   `json:"first_seen"`
	Changes   []int64 `json:"changes"`
}

// site is the pages of one service.
type site struct {
	pages []history
	// hour is the time of day of its runs. It differs between sites, because the archive's own
	// checks fall at fixed hours, and a run just after them would flatter every rule.
	hour time.Duration
}

func sitesOf(histories []history) []site {
	var sites []site
	index := map[string]int{}
	for _, h := range histories {
		service, _, _ := strings.Cut(h.Page, "/")
		if _, known := index[service]; !known {
			hash := fnv.New32a()
			hash.Write([]byte(service))
			index[service] = len(sites)
			sites = append(sites, site{hour: time.Duration(hash.Sum32()%24) * time.Hour})
		}
		s := &sites[index[service]]
		s.pages = append(s.pages, h)
	}
	return sites
}

// scheduler decides the visits to the pages of one site. It learns only whether a page differs
// from its last visit, not when or how often it changed.
type scheduler interface {
	beginRun()
	due(page int, now time.Time) bool
	visited(page int, changed bool, now time.Time)
	// dueAfterAll is asked of the pages that were not due, once the others have been visited.
	dueAfterAll(now time.Time) []int
}

// rule makes a scheduler for a site of so many pages.
type rule func(pages int) scheduler

// score is what a rule cost, and how late it was.
type score struct {
	fetches, changes int
	// delay is the sum, over all changes, of the days until the next visit.
	delay float64
}

func (s *score) meanDelay() float64 { return s.delay / float64(s.changes) }

func replay(sites []site, r rule) score {
	var total score
	for _, s := range sites {
		total.replaySite(s, r(len(s.pages)))
	}
	return total
}

// replaySite starts with no knowledge, and makes one run a day. Runs go on past the end until every
// change is found, so that no rule gains by leaving one unseen.
func (s *score) replaySite(site site, schedule scheduler) {
	known := make([]bool, len(site.pages))
	unseen := make([][]int64, len(site.pages))
	now := time.Unix(replayStart, 0).UTC().Add(site.hour)
	run, pending := 0, 0
	visit := func(i int) {
		var found []int64
		found, unseen[i] = splitAt(unseen[i], now)
		for _, at := range found {
			s.delay += now.Sub(time.Unix(at, 0)).Hours() / 24
		}
		s.changes, pending = s.changes+len(found), pending-len(found)
		if run < replayDays {
			s.fetches++
		}
		schedule.visited(i, len(found) > 0, now)
	}
	for ; run < replayDays || pending > 0; run, now = run+1, now.Add(day) {
		schedule.beginRun()
		for i, page := range site.pages {
			switch {
			case !known[i] && page.FirstSeen <= now.Unix() && run < replayDays:
				_, unseen[i] = splitAt(page.Changes, now)
				known[i], pending = true, pending+len(unseen[i])
				visit(i)
			case known[i] && schedule.due(i, now):
				visit(i)
			}
		}
		for _, i := range schedule.dueAfterAll(now) {
			visit(i)
		}
	}
}

func splitAt(changes []int64, now time.Time) (past, future []int64) {
	n := 0
	for n < len(changes) && changes[n] <= now.Unix() {
		n++
	}
	return changes[:n], changes[n:]
}
