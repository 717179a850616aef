// Package calendar reads the events of an iCalendar file (RFC 5545) as items, and as a line each.
package calendar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// maxItems bounds the events that become items. All have their lines.
const maxItems = 10_000

// component is a calendar, an event, a time zone or a part of one.
type component struct {
	kind       string
	properties map[string][]*ics.BaseProperty
	parts      []*component
}

func (c *component) first(name string) *ics.BaseProperty {
	if all := c.properties[name]; len(all) > 0 {
		return all[0]
	}
	return &ics.BaseProperty{}
}

func (c *component) text(name string) string { return strings.TrimSpace(c.first(name).Value) }

// Read writes the events and tasks in order of time, as servers list them in any order.
func Read(text string, w *file.Writer) error {
	calendars, err := parse(text)
	if err != nil {
		return err
	}
	var events []source.Item
	for _, calendar := range calendars {
		w.Title = cmp.Or(w.Title, calendar.text("NAME"), ics.FromText(calendar.text("X-WR-CALNAME")))
		zones := newZones(calendar)
		for _, part := range calendar.parts {
			if part.kind == "VEVENT" || part.kind == "VTODO" {
				events = append(events, itemOf(part, zones, w))
			}
		}
		for _, name := range zones.unknown {
			w.Warnings = append(w.Warnings, errZone.With(fmt.Sprintf("%.80s", name)))
		}
	}
	slices.SortStableFunc(events, func(a, b source.Item) int {
		by := func(name string) int { return cmp.Compare(a.Attributes.First(name), b.Attributes.First(name)) }
		return cmp.Or(by("startdate"), by(event.Title), by("locationname"), cmp.Compare(a.Text, b.Text))
	})
	for i := range events {
		w.Add(maintext.Block{Text: line(&events[i]), Kind: maintext.TableRow, Place: file.Place(events[i].Attributes.First(event.Title))})
	}
	if w.Items = events[max(0, len(events)-maxItems):]; len(events) > maxItems {
		w.Warnings = append(w.Warnings, errManyEvents)
	}
	return w.Err()
}

// parse builds the tree itself, as the library's refuses a whole calendar for one odd line, a name in
// lower case, or a second calendar after the first.
func parse(text string) ([]*component, error) {
	open := []*component{{}}
	unfolded := strings.NewReplacer("\n ", "", "\n\t", "").Replace(file.Lines(text))
	if strings.Count(unfolded, "\n") > 4*file.MaxLines {
		return nil, file.ErrLines
	}
	for line := range strings.SplitSeq(unfolded, "\n") {
		property, err := ics.ParseProperty(ics.ContentLine(strings.TrimSpace(line)))
		if err != nil || property == nil {
			continue
		}
		switch name, inner := strings.ToUpper(property.IANAToken), open[len(open)-1]; {
		case name == "BEGIN" && len(open) > file.MaxDepth:
			return nil, file.ErrDepth
		case name == "BEGIN":
			part := &component{kind: strings.ToUpper(property.Value), properties: map[string][]*ics.BaseProperty{}}
			inner.parts, open = append(inner.parts, part), append(open, part)
		case len(open) == 1:
		case name == "END":
			open = open[:len(open)-1]
		default:
			inner.properties[name] = append(inner.properties[name], property)
		}
	}
	switch calendars := open[0].parts; {
	case len(calendars) == 0 || calendars[0].kind != "VCALENDAR":
		return nil, file.Damaged("iCalendar", errNoBegin)
	case len(open) > 1: // the events that are missing would pass for cancelled
		return nil, file.Damaged("iCalendar", errNoEnd)
	default:
		return calendars, nil
	}
}

// itemOf names an event's properties as schema.org does, so that one query finds the events of pages and
// calendars. Stamps and sequence numbers are left out: they move with every export.
func itemOf(c *component, zones *zones, w *file.Writer) source.Item {
	a := event.Attributes{}
	item := source.Item{Kind: "Event", Format: source.ICalendar, ID: c.text("UID"), Attributes: a}
	texts := []string{c.text("DESCRIPTION")}
	for _, property := range slices.Concat(c.properties["COMMENT"], c.properties["CONFERENCE"]) {
		texts = append(texts, property.Value)
	}
	item.Text = w.Clean(strings.Join(texts, " "))
	if instance := zones.moments(c.first("RECURRENCE-ID")); len(instance) > 0 {
		item.ID += " " + instance[0].String()
	}
	a.Add(event.Title, w.Clean(c.text("SUMMARY")))
	a.Add("locationname", w.Clean(c.text("LOCATION")))
	a.Add("eventstatus", status(c.text("STATUS")))
	if address, err := weburl.Parse(c.text("URL")); err == nil {
		a.Add(event.ObjectURL, address.String())
	}
	start, end := span(c, zones)
	a.Add("startdate", start)
	a.Add("enddate", end)
	for _, property := range c.properties["CATEGORIES"] {
		for category := range strings.SplitSeq(property.Value, ",") {
			a.Add(event.Categories, w.Clean(category))
		}
	}
	for _, property := range c.properties["ATTACH"] {
		if address, err := weburl.Parse(property.Value); err == nil && len(property.ICalParameters["ENCODING"]) == 0 {
			a.Add("attachment", address.String())
		}
	}
	a.Add("repeats", strings.Join(slices.Sorted(strings.SplitSeq(strings.ToUpper(c.text("RRULE")), ";")), ";"))
	for name, attribute := range map[string]string{"RDATE": "extradate", "EXDATE": "exceptdate"} {
		for _, property := range c.properties[name] {
			for _, m := range zones.moments(property) {
				a.Add(attribute, m.String())
			}
		}
		slices.Sort(a[attribute])
	}
	return item
}

func status(value string) string {
	switch strings.ToUpper(value) {
	case "CANCELLED", "CANCELED":
		return "EventCancelled"
	case "TENTATIVE":
		return "EventTentative"
	case "COMPLETED":
		return "EventCompleted"
	}
	return scheduled
}

const scheduled = "EventScheduled"

// span returns when an event starts and ends. A time that cannot be read stays as it is written, so that its change is seen.
func span(c *component, zones *zones) (start, end string) {
	last := c.first("DTEND")
	if c.kind == "VTODO" {
		last = c.first("DUE")
	}
	starts, ends := zones.moments(c.first("DTSTART")), zones.moments(last)
	if start, end = c.text("DTSTART"), last.Value; len(starts) > 0 {
		start = starts[0].String()
		if length, ok := duration(c.text("DURATION")); ok && len(ends) == 0 {
			ends = []moment{{starts[0].at.Add(length), starts[0].isDay}}
		}
	}
	if len(ends) == 0 {
		return start, end
	}
	// An event of whole days is written to end on the day after its last (RFC 5545 §3.6.1).
	if ends[0].isDay && c.kind == "VEVENT" && len(starts) > 0 && ends[0].at.After(starts[0].at) {
		ends[0].at = ends[0].at.AddDate(0, 0, -1)
	}
	return start, ends[0].String()
}

// duration reads a length such as P1DT2H30M (RFC 5545 §3.3.6).
func duration(text string) (length time.Duration, ok bool) {
	const day = 24 * time.Hour
	text, ok = strings.CutPrefix(strings.TrimPrefix(strings.ToUpper(text), "+"), "P")
	units, count := map[rune]time.Duration{'W': 7 * day, 'D': day, 'H': time.Hour, 'M': time.Minute, 'S': time.Second}, 0
	for _, c := range text {
		if '0' <= c && c <= '9' {
			count = 10*count + int(c-'0')
		} else {
			length, count = length+time.Duration(count)*units[c], 0
		}
	}
	return length, ok
}

func line(item *source.Item) string {
	a := item.Attributes
	parts := []string{a.First(event.Title)}
	for _, field := range [...][2]string{
		{"Status", "eventstatus"}, {"Starts", "startdate"}, {"Ends", "enddate"}, {"Place", "locationname"},
		{"Repeats", "repeats"}, {"Also", "extradate"}, {"Except", "exceptdate"}, {"Files", "attachment"},
	} {
		if values := a[field[1]]; len(values) > 0 && values[0] != scheduled {
			parts = append(parts, field[0]+": "+strings.TrimPrefix(strings.Join(values, ", "), "Event"))
		}
	}
	return strings.Join(slices.DeleteFunc(append(parts, item.Text), func(part string) bool { return part == "" }), " | ")
}
