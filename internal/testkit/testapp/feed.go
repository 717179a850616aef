package testapp

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// Entry is an entry of a feed. Empty fields are left out.
type Entry struct{ GUID, Link, Title, Date, Text string }

// RSS returns a feed of the entries.
func RSS(entries ...Entry) string {
	var items strings.Builder
	for _, e := range entries {
		items.WriteString("<item>")
		for _, field := range [][2]string{{"guid", e.GUID}, {"link", e.Link}, {"title", e.Title}, {"pubDate", e.Date}, {"description", e.Text}} {
			if field[1] != "" {
				fmt.Fprintf(&items, "<%s>%s</%[1]s>", field[0], strings.ReplaceAll(field[1], "&", "&amp;"))
			}
		}
		items.WriteString("</item>")
	}
	return `<?xml version="1.0"?><rss version="2.0"><channel><title>News</title>` + items.String() + "</channel></rss>"
}

// Posts returns entries from the newest down.
func Posts(newest, oldest int) []Entry {
	var entries []Entry
	for n := newest; n >= oldest; n-- {
		entries = append(entries, Entry{GUID: fmt.Sprint("post-", n), Link: fmt.Sprint("/p/", n), Title: fmt.Sprint("Post ", n)})
	}
	return entries
}

// NewFeed watches /feed, whose first reading is over.
func NewFeed(t *testing.T, entries ...Entry) *World {
	t.Helper()
	w := New(t, nil)
	w.Publish(entries...)
	w.Start = w.Site.URL("/feed")
	w.Baseline()
	return w
}

// Publish serves the entries at /feed.
func (w *World) Publish(entries ...Entry) {
	w.Site.Serve("/feed", testsite.Reply{ContentType: "application/rss+xml", Body: RSS(entries...)})
}

// Poll serves the entries at /feed, and reads it an hour later.
func (w *World) Poll(entries ...Entry) source.Run {
	w.T.Helper()
	w.Clock.Advance(time.Hour)
	w.Publish(entries...)
	return w.Crawl()
}
