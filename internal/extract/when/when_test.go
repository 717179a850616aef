package when_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/freshet/freshet/internal/extract/when"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

func read(s string) string {
	moment, ok := when.Parse(s)
	if !ok {
		return ""
	}
	return moment.Format(time.RFC3339Nano)
}

func TestSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2026-07-14T13:30:00Z": {
			"Tue, 14 Jul 2026 09:30:00 EDT", "Mon, 14 July 26 15:30 +0200", "mar, 14 lug 2026 15:30:00 CEST",
			"2026-07-14T13:30:00.25Z", "2026-07-14 19:00+05:30", "2026-07-14T15:30:00+02", "20260714T133000Z",
			"Tue Jul 14 2026 15:30:00 GMT+0200 (Central European Summer Time)", "July 14th, 2026 at 1:30 p.m.",
			"2026-07-14T15:30+02:00[Europe/Rome]", "14.07.2026 13:30", "7/14/2026 1:30:00 PM", "1784035800",
			"Tue, 07/14/2026 - 13:30", "\n Вт, 14 июля 2026\u00a016:30 MSK ", "2026-07-14 15:30:00 +0200 CEST",
			"14 Jul 2026 19:00 +530", "2026-07-14T13:30:00+00:00Z",
		},
		"2026-02-01T00:00:00Z": {
			"2026-02", "20260201", "1.2.2026", "1 de febrero de 2026", "2026年2月1日", "February 2026",
			"2026-01-31T24:00:00Z", "Feb 1, 2026 12:00 AM",
		},
		"": {
			"", "yesterday", "01/02/2026", "30 Feb 2026", "2026-13-01", "14 Jul 2026 09:30 IST", "14 Jul", "09:30",
			"Mon, 01 Jan 0001 00:00:00 +0000", "0001-01-01T00:00:00Z", "0000-00-00 00:00:00", "spring 2026",
			"14 jui 2026", "14 Jul 2026 25:00", "9999-12-31T23:59:59-05:00", "2026-07-14/2026-07-15",
		},
	} {
		for _, s := range spellings {
			if got := read(s); got != want {
				t.Errorf("Parse(%q) = %q, want %q", s, got, want)
			}
		}
	}
}

func TestFeedparserDates(t *testing.T) {
	type date struct{ Family, Input, UTC string }
	for _, c := range corpus.Cases[date](t, "feeds-feedparser", "dates.jsonl") {
		isStandard := c.Family == "rfc822" || c.Family == "w3dtf" || c.Family == "asctime"
		if got := read(c.Input); isStandard && got != c.UTC {
			t.Errorf("Parse(%q) = %q, want %q", c.Input, got, c.UTC)
		}
	}
}

func TestReadsWhatTimeWrites(t *testing.T) {
	layouts := []string{time.RFC1123Z, time.RFC3339, time.RubyDate, "20060102T150405-0700", "Monday, January 2, 2006 3:04:05 PM -07:00"}
	rapid.Check(t, func(t *rapid.T) {
		zone := time.FixedZone("", 900*rapid.IntRange(-48, 56).Draw(t, "quarters"))
		moment := time.Unix(rapid.Int64Range(0, 1<<32).Draw(t, "seconds"), 0).In(zone)
		s := moment.Format(rapid.SampledFrom(layouts).Draw(t, "layout"))
		if got, want := read(s), moment.UTC().Format(time.RFC3339); got != want {
			t.Fatalf("Parse(%q) = %q, want %q", s, got, want)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"Tue, 14 Jul 2026 09:30:00 EDT", "20260714T133000+02", "7/14/2026 1:30 PM", "1784035800"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if once := read(s); read(once) != once {
			t.Errorf("Parse(%q) = %q, which reads back as %q", s, once, read(once))
		}
	})
}
