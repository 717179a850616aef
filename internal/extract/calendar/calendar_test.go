package calendar

import (
	"reflect"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/file/filetest"
	"github.com/freshet/freshet/internal/source"
)

func calendarOf(lines ...string) string {
	return "BEGIN:VCALENDAR\r\nX-WR-CALNAME:Council\r\n" + strings.Join(lines, "\r\n") + "\r\nEND:VCALENDAR\r\n"
}

func eventOf(lines ...string) string {
	return "BEGIN:VEVENT\r\n" + strings.Join(lines, "\r\n") + "\r\nEND:VEVENT"
}

const outlookZone = `BEGIN:VTIMEZONE
TZID:(UTC+01:00) Amsterdam\, Berlin
BEGIN:STANDARD
DTSTART:16010101T030000
TZOFFSETTO:+0100
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=10
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETTO:+0200
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE`

func TestAnEventIsAnItem(t *testing.T) {
	var w file.Writer
	err := Read(calendarOf(
		eventOf("UID:b", "SUMMARY:Fair", "DTSTART;VALUE=DATE:20260601", "DTEND;VALUE=DATE:20260603", "RRULE:INTERVAL=1;FREQ=YEARLY", "EXDATE;VALUE=DATE:20270601"),
		eventOf("uid:a", "DTSTAMP:20260101T000000Z", "SUMMARY:Plan", " ning", `LOCATION:Hall\, room 2`, "STATUS:CANCELLED", "not a property",
			"DTSTART:20260310T170000Z", "DURATION:PT1H30M", `DESCRIPTION:Roads\nand parks`, "BEGIN:VALARM", "DESCRIPTION:Reminder", "END:VALARM"),
	), &w)
	filetest.Want(t, &w, err,
		"Planning | Status: Cancelled | Starts: 2026-03-10T17:00:00Z | Ends: 2026-03-10T18:30:00Z | Place: Hall, room 2 | Roads and parks",
		"Fair | Starts: 2026-06-01 | Ends: 2026-06-02 | Repeats: FREQ=YEARLY;INTERVAL=1 | Except: 2027-06-01")
	want := source.Item{Kind: "Event", Format: source.ICalendar, ID: "a", Text: "Roads and parks", Attributes: event.Attributes{
		"title": {"Planning"}, "locationname": {"Hall, room 2"}, "eventstatus": {"EventCancelled"},
		"startdate": {"2026-03-10T17:00:00Z"}, "enddate": {"2026-03-10T18:30:00Z"},
	}}
	if w.Title != "Council" || len(w.Items) != 2 || !reflect.DeepEqual(w.Items[0], want) {
		t.Errorf("%q has %+v", w.Title, w.Items)
	}
}

func TestAttachmentsAreListedByTheirAddresses(t *testing.T) {
	var w file.Writer
	err := Read(calendarOf(eventOf("SUMMARY:Council", "ATTACH:https://example.org/agenda.pdf", "ATTACH;ENCODING=BASE64;VALUE=BINARY:YWJj")), &w)
	filetest.Want(t, &w, err, "Council | Files: https://example.org/agenda.pdf")
}

func TestZones(t *testing.T) {
	for _, zone := range []string{"Europe/Berlin", "W. Europe Standard Time", `"(UTC+01:00) Amsterdam, Berlin"`} {
		for local, want := range map[string]string{
			"20260328T180000": "2026-03-28T17:00:00Z", "20260329T180000": "2026-03-29T16:00:00Z",
			"20261024T180000": "2026-10-24T16:00:00Z", "20261025T180000": "2026-10-25T17:00:00Z", "20270105T180000": "2027-01-05T17:00:00Z",
		} {
			var w file.Writer
			filetest.Want(t, &w, Read(calendarOf(outlookZone, eventOf("DTSTART;TZID="+zone+":"+local)), &w), "Starts: "+want)
		}
	}
	var w file.Writer
	filetest.Want(t, &w, Read(calendarOf(eventOf("DTSTART;TZID=Local:20260328T180000")), &w), "Starts: 2026-03-28T18:00:00Z")
	if len(w.Warnings) != 1 {
		t.Errorf("an unknown zone gives the warnings %q", w.Warnings)
	}
}

func TestWhatCannotBeRead(t *testing.T) {
	for text, words := range map[string]string{
		"BEGIN:VCALENDAR\n" + eventOf("UID:a"): "breaks off", "Not found": "no BEGIN:VCALENDAR", strings.Repeat("BEGIN:A\n", 1000): "256 levels",
	} {
		filetest.WantError(t, Read(text, new(file.Writer)), words)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(calendarOf(outlookZone, eventOf(`DTSTART;TZID="(UTC+01:00) Amsterdam, Berlin":20260101T100000`, "DURATION:P1D", "RDATE:20260102/P1D")))
	f.Fuzz(func(t *testing.T, text string) {
		var w file.Writer
		_ = Read(text, &w)
		filetest.WellFormed(t, &w)
	})
}

func TestCommentsAndTheMeetingsAddressAreText(t *testing.T) {
	var w file.Writer
	err := Read("BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Council\nCONFERENCE;VALUE=URI:https://meet.example/a\nCOMMENT:Bring a pen.\nEND:VEVENT\nEND:VCALENDAR", &w)
	filetest.Want(t, &w, err, "Council | Bring a pen. https://meet.example/a")
}
