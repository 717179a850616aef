package fediverse

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/extract/activity"
	"github.com/freshet/freshet/internal/source"
)

func TestTheBookmarkTellsFreshEntriesFromOld(t *testing.T) {
	may := func(day int) time.Time { return time.Date(2027, 5, day, 0, 0, 0, 0, time.UTC) }
	note := func(day int) string {
		return fmt.Sprintf(`{"type": "Create", "id": "https://town.example/%d", "published": %q}`, day, may(day).Format(time.RFC3339))
	}
	wrapped := func(day int) string {
		return fmt.Sprintf(`{"type": "Announce", "id": "https://town.example/made-up", "object": %s}`, note(day))
	}
	undated := func(id int) string { return fmt.Sprintf(`{"type": "Create", "id": "https://town.example/%d"}`, id) }
	for name, c := range map[string]struct {
		entries []string
		fresh   []bool
		day     int
	}{
		"newest first":               {[]string{note(12), note(10), note(8)}, []bool{true, false, false}, 12},
		"the last one seen is gone":  {[]string{note(12), note(8)}, []bool{true, false}, 12},
		"an old one is pinned":       {[]string{note(8), note(12), note(10)}, []bool{false, true, false}, 12},
		"one is dated in the future": {[]string{note(30), note(12), note(10)}, []bool{true, true, false}, 12},
		"a group wraps them":         {[]string{wrapped(12), wrapped(8)}, []bool{true, false}, 12},
		"none has a date":            {[]string{undated(12), undated(10), undated(8)}, []bool{true, false, false}, 10},
	} {
		since := source.Bookmark{ID: "https://town.example/10", Time: may(10)}
		o := outbox{since: &since, now: may(15)}
		o.Bookmark = since
		var fresh []bool
		for _, text := range c.entries {
			entry, err := activity.Parse([]byte(text))
			if err != nil {
				t.Fatal(err)
			}
			fresh = append(fresh, !o.mark(entry))
		}
		if !slices.Equal(fresh, c.fresh) || !o.Bookmark.Time.Equal(may(c.day)) {
			t.Errorf("%s: fresh are %v, up to %v", name, fresh, o.Bookmark.Time)
		}
	}
}
