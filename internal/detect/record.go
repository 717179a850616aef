package detect

import (
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/source"
)

const (
	// MaxDifferences bounds those that are recorded of one reading, and maxRecordedBytes each side of one.
	MaxDifferences   = 40
	maxRecordedBytes = 400
	// MaxStreaks bounds the places of a page whose history is kept.
	MaxStreaks = 200
)

// streaks counts, by place, the visits in a row up to this one at which the page differed.
func streaks(c *comparison) (counts map[string]int) {
	for i := range c.findings {
		if f := &c.findings[i]; f.Slight == 0 && len(counts) < MaxStreaks {
			if counts == nil {
				counts = map[string]int{}
			}
			if counts[f.streak()] = c.Streaks[f.streak()] + 1; f.verdict != source.Restyled && c.isStamp(f) {
				counts[anyStamp] = c.Streaks[anyStamp] + 1
			}
		}
	}
	return counts
}

// record gathers the findings by place and verdict. Where there are too many, those that were told come first.
func record(c *comparison) (records []source.Difference) {
	extend := func(text *string, line string) {
		if line != "" && len(*text) < maxRecordedBytes {
			*text = change.Head(strings.TrimPrefix(*text+"\n"+line, "\n"), maxRecordedBytes)
		}
	}
	for _, told := range []bool{true, false} {
		limit := len(records) + MaxDifferences/2
		if !told {
			limit = MaxDifferences
		}
		for i := range c.findings {
			f := &c.findings[i]
			if f.told != told {
				continue
			}
			at := slices.IndexFunc(records, func(r source.Difference) bool { return r.ID == f.id && r.Verdict == f.verdict })
			if at < 0 && len(records) == limit {
				continue
			} else if at < 0 {
				at, records = len(records), append(records, source.Difference{ID: f.id, Verdict: f.verdict, Reason: f.reason.Error(), ReasonCode: f.reason.Code(), Told: told, Seen: c.Now})
			}
			removed, added := change.Contrast(f.Removed(), f.Added(), maxRecordedBytes/2)
			extend(&records[at].Removed, removed)
			extend(&records[at].Added, added)
		}
	}
	return records
}
