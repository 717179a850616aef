package demo

import (
	"fmt"
	"html"
	"io"
	"strconv"
	"time"
)

const (
	feedLength = 40
	// backIssues entries are there from the start, so that the feed has a rhythm to learn.
	backIssues = 30
)

// story returns the title and the text of the paper's nth story.
func story(n int) (title, text string) {
	what := nth(n, "Spring fair", "Repair café", "Choir concert", "River clean-up", "Book sale", "Chess evening", "Night market")
	where := nth(n, "at the old mill", "in Market Square", "at the library", "by the weir", "in the school hall", "at the boathouse")
	return what + " " + where, fmt.Sprintf("It takes place on %s, and entry is free. This is notice %d of the Deliverer.",
		nth(n, "Saturday", "Sunday", "Wednesday", "Friday", "Thursday"), n+1)
}

func storyPath(n int) string { return "/stories/" + strconv.Itoa(n+1) }

// news is the paper's site after n new stories.
func news(n int) site {
	s := site{Name: "Millbrook Deliverer", Footer: "This is a sample paper.", Menu: []link{{FeedPath, "Feed"}}, pages: map[string]document{}}
	for i := max(backIssues+n-feedLength, 0); i < backIssues+n; i++ {
		title, text := story(i)
		s.pages[storyPath(i)] = document{Title: title, Paragraphs: []string{text}}
	}
	return s
}

// writeFeed writes the feed after n new stories, the last of which were posted at the times given.
func writeFeed(w io.Writer, origin string, started time.Time, n int, posted []time.Time) {
	fmt.Fprintf(w, `<?xml version="1.0" encoding="utf-8"?><rss version="2.0"><channel><title>Millbrook Deliverer</title><link>%s/</link>`+
		`<description>What is on in Millbrook</description><language>en</language>`, html.EscapeString(origin))
	for age := range min(backIssues+n, feedLength) {
		i := backIssues + n - 1 - age
		var date time.Time
		if i >= backIssues {
			date = posted[len(posted)-1-age]
		} else {
			// Two a day, in the morning and towards evening.
			const day = 24 * time.Hour
			date = started.Truncate(day).Add(time.Duration(i/2-backIssues/2)*day + nth(i, 8*time.Hour, 17*time.Hour) + time.Duration(i*17%50)*time.Minute)
		}
		title, text := story(i)
		fmt.Fprintf(w, "\n<item><title>%s</title><link>%s</link><description>%s</description><pubDate>%s</pubDate></item>",
			title, html.EscapeString(origin+storyPath(i)), text, date.UTC().Format(time.RFC1123Z))
	}
	fmt.Fprint(w, "\n</channel></rss>\n")
}
