package fediverse

import (
	"fmt"
	"slices"
	"strings"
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
		return fmt.Sprintf(`{"type": "Announce", "id": "https://town.example/made-up", "object": {"type": "Create", "object": %s}}`,
			strings.Replace(note(day), "Create", "Page", 1))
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
		"one reaches a group late":   {[]string{wrapped(10), wrapped(9), wrapped(8)}, []bool{false, true, false}, 10},
		"a deletion shows an older":  {[]string{wrapped(10), wrapped(9)}, []bool{false, false}, 10},
		"an ancient one is pinned":   {[]string{wrapped(1), wrapped(10)}, []bool{false, false}, 10},
		"none has a date":            {[]string{undated(12), undated(10), undated(8)}, []bool{true, false, false}, 10},
	} {
		_, since := poll(t, nil, may(11), note(10), note(8))
		fresh, bookmark := poll(t, &since, may(15), c.entries...)
		if !slices.Equal(fresh, c.fresh) || !bookmark.Time.Equal(may(c.day)) {
			t.Errorf("%s: fresh are %v, up to %v", name, fresh, bookmark.Time)
		}
	}
}

// poll reads one page, and returns which of its entries are fresh.
func poll(t *testing.T, since *source.Bookmark, now time.Time, entries ...string) (fresh []bool, next source.Bookmark) {
	t.Helper()
	page, err := activity.Parse([]byte(`{"type": "OrderedCollection", "orderedItems": [` + strings.Join(entries, ",") + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	o := outbox{since: since, now: now}
	if since != nil {
		o.Bookmark = *since
	}
	o.findLate(page.Items)
	for i := range page.Items {
		fresh = append(fresh, !o.advanceBookmark(&page.Items[i]))
	}
	return fresh, o.Bookmark
}
