// Package message decides what a person is told about events, free of any channel's markup.
package message

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
)

const (
	// MaxEntries is the most events that a summary lists; it counts the others.
	MaxEntries = 50

	maxLines      = 20
	maxTitleRunes = 200
	maxLineRunes  = 500
	maxEntryRunes = 120
	maxNameRunes  = 80
)

// Message tells of one event, or sums up several. Each text in it is plain and on one line, and
// each link is empty or an http(s) address that holds no space, quote or bracket.
type Message struct {
	Title, Link string
	// Lines say what happened in one event.
	Lines []string
	// Entries list the events of a summary.
	Entries []Entry
	// Omitted counts the lines or entries that were left out.
	Omitted              int
	Source, Subscription string
	// Worded says that Lines are the user's own wording, which needs no heading or footer. Some may be empty.
	Worded bool
}

// Entry is one event in a summary.
type Entry struct {
	Title, Link string
	// Note is the gist of what happened, if the title needs one.
	Note string
}

// For tells of one event.
func For(subscription string, e *event.Event) Message {
	m := Message{
		Title:        OneLine(title(e), maxTitleRunes),
		Link:         link(e),
		Source:       sourceName(e),
		Subscription: OneLine(subscription, maxNameRunes),
	}
	for _, text := range slices.Concat(news(e), excerpt(e)) {
		switch line := OneLine(text, maxLineRunes); {
		case line == "" || line == m.Title:
		case len(m.Lines) == maxLines:
			m.Omitted++
		default:
			m.Lines = append(m.Lines, line)
		}
	}
	return m
}

// Summary gathers a digest or a burst into one message. The total may exceed the events given.
func Summary(subscription string, events []event.Event, total int) Message {
	total = max(total, len(events))
	m := Message{Subscription: OneLine(subscription, maxNameRunes)}
	m.Title = fmt.Sprintf("%d matches for %s", total, m.Subscription)
	if total == 1 {
		m.Title = "1 match for " + m.Subscription
	}
	var sources []string
	for i := range events[:min(len(events), MaxEntries)] {
		e := &events[i]
		entry := Entry{Title: OneLine(title(e), maxEntryRunes), Link: link(e)}
		if lines := news(e); len(lines) > 0 {
			entry.Note = OneLine(lines[0], maxEntryRunes)
		}
		m.Entries = append(m.Entries, entry)
		if name := sourceName(e); !slices.Contains(sources, name) {
			sources = append(sources, name)
		}
	}
	m.Omitted = total - len(m.Entries)
	m.Source = OneLine(strings.Join(sources, ", "), maxNameRunes)
	return m
}

// Sample is a price drop for trying a destination.
func Sample(now time.Time) event.Event {
	origin := event.Origin{Address: "https://shop.example/", Name: "sample"}
	e := origin.New(event.ItemChanged, "https://shop.example/kettle", 2, now)
	e.Kind, e.Format = "Product", "jsonld"
	e.Data = event.Data{
		Text: "This sample shows that the destination works.",
		Attributes: event.Attributes{
			event.Title:           {"Sample from Freshet: a kettle"},
			event.ObjectURL:       {e.Subject},
			"offersprice":         {"19.99"},
			"offerspricecurrency": {"EUR"},
		},
		Previous: event.Attributes{"offersprice": {"29"}},
	}
	return e
}

// Fit leaves out the last lines or entries until the message fits a channel, or none is left.
func (m Message) Fit(fits func(Message) bool) Message {
	if fits(m) {
		return m
	}
	keep := func(n int) Message {
		short := m
		short.Lines = m.Lines[:min(n, len(m.Lines))]
		short.Entries = m.Entries[:n-len(short.Lines)]
		short.Omitted += len(m.Lines) + len(m.Entries) - n
		return short
	}
	tooMany := sort.Search(len(m.Lines)+len(m.Entries), func(n int) bool { return !fits(keep(n)) })
	if m.Worded && tooMany <= 1 && len(m.Lines) > 0 {
		// Without its first line such a message would say nothing, so that is cut instead.
		cut := func(runes int) Message {
			short := keep(1)
			short.Lines = []string{OneLine(m.Lines[0], runes+1)}
			return short
		}
		return cut(max(sort.Search(len(m.Lines[0]), func(runes int) bool { return !fits(cut(runes)) })-1, 0))
	}
	return keep(max(tooMany-1, 0))
}

// Style is a channel's markup.
type Style struct {
	// Text makes text show as it is.
	Text func(text string) string
	// Link writes a title that leads to an address.
	Link func(title, address string) string
}

// Plain is the style without markup: an address follows its title.
func Plain() Style {
	return Style{
		Text: func(text string) string { return text },
		Link: func(title, address string) string { return title + " " + address },
	}
}

// Linked writes a title, as a link if it has an address.
func (s Style) Linked(title, address string) string {
	if address == "" {
		return s.Text(title)
	}
	return s.Link(title, address)
}

// Body writes the lines that stand between the title and the footer.
func (m Message) Body(s Style) []string {
	var lines []string
	for _, line := range m.Lines {
		lines = append(lines, s.Text(line))
	}
	for _, entry := range m.Entries {
		line := s.Text("• ") + s.Linked(entry.Title, entry.Link)
		if entry.Note != "" {
			line += s.Text(" — " + entry.Note)
		}
		lines = append(lines, line)
	}
	if m.Omitted > 0 {
		lines = append(lines, s.Text(fmt.Sprintf("… and %d more", m.Omitted)))
	}
	return lines
}

// Heading is the title with its link, for a channel that has no field for them.
func (m Message) Heading(s Style) string {
	if m.Worded {
		return ""
	}
	return s.Linked(m.Title, m.Link)
}

// Text is the body as one text.
func (m Message) Text(s Style) string { return strings.Join(m.Body(s), "\n") }

// Footer says where the message comes from, and why.
func (m Message) Footer() string {
	if m.Worded {
		return ""
	}
	return Join(" · ", m.Source, "subscription "+m.Subscription)
}

// String is the whole message as plain text.
func (m Message) String() string {
	if m.Worded {
		return m.Text(Plain())
	}
	return Join("\n", m.Title, m.Link, m.Text(Plain()), m.Footer())
}

func title(e *event.Event) string {
	switch e.Type {
	case event.SourceFailing:
		return sourceName(e) + " is failing"
	case event.SiteChanged:
		return sourceName(e) + " has changed on all its pages"
	case event.SourceRecovered:
		return sourceName(e) + " works again"
	}
	// A post has no title, so its first line stands in.
	opening, _, _ := strings.Cut(strings.TrimSpace(e.Data.Text), "\n")
	for _, text := range []string{e.Data.Attributes.First(event.Title), e.Data.Attributes.First("name"), opening, e.Subject} {
		if OneLine(text, 1) != "" {
			return text
		}
	}
	if e.Type != "" && e.Type.Foreign() {
		return string(e.Type)
	}
	return "Untitled"
}

func link(e *event.Event) string {
	return cmp.Or(safeLink(e.Subject), safeLink(e.Data.Attributes.First(event.ObjectURL)), safeLink(e.Source))
}

func sourceName(e *event.Event) string {
	return OneLine(cmp.Or(e.SourceName, e.Source), maxNameRunes)
}
