package message_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/message"
)

type attributes = event.Attributes

func about(kind event.Type, data event.Data) *event.Event {
	return &event.Event{Type: kind, Source: "https://shop.example/", SourceName: "shop", Subject: "https://shop.example/p", Data: data}
}

func TestAPriceDrop(t *testing.T) {
	got := message.For("phones", about(event.ItemChanged, event.Data{
		Attributes: attributes{"name": {"iPhone"}, "offersprice": {"999.9", "1200"}, "offerspricecurrency": {"EUR"}, "offersavailability": {"InStock"}},
		Previous:   attributes{"offersprice": {"1099", "1200"}, "offersavailability": {}},
	})).String()
	const want = `iPhone
https://shop.example/p
Price: 1099 → 999.90 EUR (−9%)
Availability: none → InStock
shop · subscription phones`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestWhatHappened(t *testing.T) {
	price := func(was, is []string, currencies ...string) *event.Event {
		d := event.Data{Attributes: attributes{"offersprice": is, "offerspricecurrency": {"EUR"}}, Previous: attributes{"offersprice": was}}
		if len(currencies) > 0 {
			d.Previous["offerspricecurrency"] = currencies
		}
		return about(event.ItemChanged, d)
	}
	long := strings.Repeat("word ", 200)
	for want, e := range map[string]*event.Event{
		"Price: 10 → 9 EUR (−10%)":                  price([]string{"10"}, []string{"9"}),
		"Price: 0 → 9 EUR":                          price([]string{"0"}, []string{"9"}),
		"Price: 5, 8 → 5, 7.50 EUR":                 price([]string{"5", "8"}, []string{"5", "7.5"}),
		"Price: none → 9 EUR":                       price(nil, []string{"9"}),
		"Price: 9 EUR → none":                       price([]string{"9"}, nil),
		"Price: 20 USD → 9 EUR|Currency: USD → EUR": price([]string{"20"}, []string{"9"}, "USD"),
		"Availability: SoldOut → InStock|Price: 9": about(event.ItemChanged, event.Data{
			Attributes: attributes{"offersprice": {"9"}, "offersavailability": {"InStock"}}, Previous: attributes{"offersavailability": {"SoldOut"}},
		}),
		"Price: 9|Boils water.": about(event.ItemCreated, event.Data{Text: "Kettle\nBoils water.", Attributes: attributes{"title": {"Kettle"}, "offersprice": {"9"}}}),
		"+ new|+ newer|− old":   about(event.PageChanged, event.Data{Change: event.Change{Added: "new\nnewer", Removed: "old"}}),
		"+ …" + long[:55] + "Friday|− …" + long[:55] + "Monday": about(event.PageChanged, event.Data{Change: event.Change{Added: long + "Friday", Removed: long + "Monday"}}),
		"Removed: noindex":     about(event.PageRemoved, event.Data{Reason: "noindex"}),
		"The page is missing.": about(event.PageMissing, event.Data{Text: "its former text"}),
		"no answer":            about(event.SourceFailing, event.Data{Reason: "no answer"}),
	} {
		if got := strings.Join(message.For("s", e).Lines, "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTitles(t *testing.T) {
	for want, e := range map[string]*event.Event{
		"shop is failing":        about(event.SourceFailing, event.Data{}),
		"A post":                 about(event.ItemCreated, event.Data{Text: "\nA post\nand more"}),
		"https://shop.example/p": about(event.PageCreated, event.Data{Attributes: attributes{"title": {" \u202e\n"}}}),
		"Untitled":               {},
	} {
		if got := message.For("s", e).Title; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyWebAddressesAreLinked(t *testing.T) {
	for subject, want := range map[string]string{
		"javascript:alert(1)":              "",
		"tg://user?id=1":                   "",
		"https:///nowhere":                 "",
		"https://a.example/\nb":            "",
		"https://a.example\"><b>/":         "",
		"HTTP://me:secret@[::1]:80/é":      "http://[::1]:80/%C3%A9",
		"https://a.example/(a)?q=\"<|> #c": "https://a.example/%28a%29?q=%22%3C%7C%3E%20#c",
	} {
		if got := message.For("s", &event.Event{Subject: subject}).Link; got != want {
			t.Errorf("%q links to %q, want %q", subject, got, want)
		}
	}
}

func TestASummaryCountsWhatItLeavesOut(t *testing.T) {
	events := slices.Repeat([]event.Event{message.Sample(time.Unix(1e9, 0))}, 80)
	m := message.Summary("deals", events, 500)
	for _, limit := range []int{0, 400, 4000, 40000} {
		short := m.Fit(func(m message.Message) bool { return len(m.String()) <= limit })
		text, listed := short.String(), len(short.Entries)
		if !strings.HasPrefix(text, "500 matches for deals\n") || !strings.Contains(text, fmt.Sprintf("… and %d more", 500-listed)) ||
			strings.Count(text, "https://shop.example/kettle — Price: 29 → 19.99 EUR") != listed {
			t.Errorf("within %d bytes:\n%s", limit, text)
		}
		if listed > 0 && len(text) > limit || listed < message.MaxEntries && len(text) < limit-100 {
			t.Errorf("%d entries take %d bytes of %d", listed, len(text), limit)
		}
	}
}

func TestInertLeavesOrdinaryTextAlone(t *testing.T) {
	for text, joiners := range map[string]int{
		"me@example.org, 1/2 and / or https://a.example/b/c": 0,
		"@all (@me) 你好@you /start x:/stop ftp://a":           6,
	} {
		if got := message.Inert(text); strings.Count(got, message.Joiner) != joiners || strings.ReplaceAll(got, message.Joiner, "") != text {
			t.Errorf("%q became %+q", text, got)
		}
	}
}

func TestAnyEventMakesShortCleanLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := func() string {
			return strings.Repeat(rapid.String().Draw(t, "text")+rapid.SampledFrom([]string{"", "\n", "\xff", "\u202e"}).Draw(t, "odd"), rapid.IntRange(0, 100).Draw(t, "times"))
		}
		kind := rapid.SampledFrom([]event.Type{event.PageChanged, event.ItemChanged, event.ItemCreated, event.SourceFailing}).Draw(t, "type")
		m := message.For(text(), about(kind, event.Data{
			Text: text(), Reason: text(), Change: event.Change{Added: text(), Removed: text()},
			Attributes: attributes{"title": {text()}, "offersprice": {text()}}, Previous: attributes{"title": {text()}, "offersprice": {text()}},
		}))
		for _, line := range append(m.Lines, m.Title, m.Footer()) {
			if line == "" || len(m.Lines) > 20 || utf8.RuneCountInString(line) > 500 || !utf8.ValidString(line) ||
				strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
				t.Fatalf("%q in %+v", line, m)
			}
		}
	})
}

func TestALinkThatChangedIsToldWithBothTargets(t *testing.T) {
	got := message.For("", about(event.PageChanged, event.Data{Change: event.Change{
		Added: "Call", Removed: "Call",
		Diff: "--- before\n+++ after\n@@ -4,2 +4,2 @@\n Grants\n-Call <https://shop.example/v1.pdf>\n+Call <https://shop.example/v2.pdf>\n",
	}})).Lines
	if len(got) != 2 || !strings.Contains(got[0], "v2.pdf") || !strings.Contains(got[1], "v1.pdf") {
		t.Errorf("%q", got)
	}
}
