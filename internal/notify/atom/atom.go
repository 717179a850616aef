// Package atom writes a subscription's matches as an Atom feed (RFC 4287).
package atom

import (
	"cmp"
	"encoding/xml"
	"html"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/message"
)

// ContentType is that of what Write returns.
const ContentType = "application/atom+xml; charset=utf-8"

// Feed is a subscription and its latest events, the newest first.
type Feed struct {
	Name, Query string
	Created     time.Time
	// Self is the feed's own address, and Hub that of its WebSub hub, if it has one.
	Self, Hub string
	Events    []event.Event
}

type link struct {
	Rel  string `xml:"rel,attr"`
	Href string `xml:"href,attr"`
}

type content struct {
	Type string `xml:"type,attr"`
	Body string `xml:",chardata"`
}

type entry struct {
	ID      string    `xml:"id"`
	Title   string    `xml:"title"`
	Updated time.Time `xml:"updated"`
	Author  string    `xml:"author>name"`
	Links   []link    `xml:"link"`
	Content content   `xml:"content"`
}

type document struct {
	XMLName  xml.Name  `xml:"http://www.w3.org/2005/Atom feed"`
	ID       string    `xml:"id"`
	Title    string    `xml:"title"`
	Subtitle string    `xml:"subtitle"`
	Updated  time.Time `xml:"updated"`
	Author   string    `xml:"author>name"`
	Links    []link    `xml:"link"`
	Entries  []entry   `xml:"entry"`
}

// Write returns the feed's document. Text from the web stays text in it.
func Write(f Feed) ([]byte, error) {
	doc := document{ID: f.Self, Title: f.Name, Subtitle: f.Query, Updated: f.Created.UTC(), Author: "Freshet", Links: []link{{"self", f.Self}}}
	if f.Hub != "" {
		doc.Links = append(doc.Links, link{"hub", f.Hub})
	}
	for i := range f.Events {
		e := &f.Events[i]
		m := message.For(f.Name, e)
		item := entry{
			ID: "urn:freshet:" + e.DeliveryID(), Title: m.Title, Updated: e.Time.UTC(), Author: cmp.Or(e.SourceName, e.Source),
			Content: content{"html", strings.ReplaceAll(html.EscapeString(strings.Join(m.Lines, "\n")), "\n", "<br>")},
		}
		if m.Link != "" {
			item.Links = []link{{"alternate", m.Link}}
		}
		if doc.Entries = append(doc.Entries, item); item.Updated.After(doc.Updated) {
			doc.Updated = item.Updated
		}
	}
	body, err := xml.MarshalIndent(doc, "", " ")
	return append([]byte(xml.Header), body...), err
}
