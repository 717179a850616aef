// Package channeltest holds what the tests of all channels share: awkward parcels, and real servers to send them to.
package channeltest

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/destination"
	"github.com/freshet/freshet/internal/problem"
)

// Link is where the events of this package lead.
const Link = "https://shop.example/p/7?a=1&b=2"

// Hostile is text that tries the markup, the mentions and the headers of every channel.
const Hostile = "<b>x</b> <!channel> <@1> @everyone *y* _z_ [go](https://evil.example) tg://x =?utf-8?q?a=0Ab?=\r\nBcc: evil@example.org"

// Clock returns a virtual clock.
func Clock() *clock.Virtual { return clock.NewVirtual(time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC)) }

// Change is a parcel about a page that gained some text.
func Change(title, added string) channel.Parcel {
	e := event.Origin{Address: "https://shop.example/", Name: "shop"}.New(event.PageChanged, title+added, 2, Clock().Now())
	e.Subject = Link
	e.Data = event.Data{Attributes: event.Attributes{event.Title: {title}}, Change: event.Change{Added: added}}
	return channel.Parcel{Subscription: "deals", Events: []event.Event{e}}
}

// Oversized returns parcels that are too large for any message, each in its own way.
func Oversized() []channel.Parcel {
	var parcels []channel.Parcel
	for _, sign := range []string{"x", "😀", "&", "*", "\"", "@"} {
		long := strings.Repeat(sign, 10_000)
		linked := Change(long, strings.Repeat(long+"\n", 30))
		linked.Events[0].Subject = Link + strings.Repeat("&", 1900)
		burst := channel.Parcel{Subscription: long, Total: 500}
		for i := range 100 {
			e := Change(fmt.Sprint(i, long), long).Events[0]
			e.Subject += strings.Repeat("&", 10*i)
			burst.Events = append(burst.Events, e)
		}
		parcels = append(parcels, Change(long, long), linked, burst)
	}
	return parcels
}

// Channels returns channels that close with the test.
func Channels(t testing.TB, config destination.Config) *destination.Channels {
	channels := destination.NewChannels(config)
	t.Cleanup(channels.Close)
	return channels
}

// Open returns a sender that closes with the test.
func Open(t testing.TB, channels *destination.Channels, to string) channel.Sender {
	t.Helper()
	d, err := destination.Parse(to)
	if err != nil {
		t.Fatal(err)
	}
	sender, err := channels.Open(d)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { sender.Close() })
	return sender
}

// Send fails the test unless each parcel is taken.
func Send(t testing.TB, sender channel.Sender, parcels ...channel.Parcel) {
	t.Helper()
	for i, p := range parcels {
		if err := sender.Send(t.Context(), p); err != nil {
			t.Fatalf("parcel %d: %v", i+1, err)
		}
	}
}

// Refused fails the test unless the parcel is refused in this way.
func Refused(t testing.TB, sender channel.Sender, p channel.Parcel, want channel.RefusalKind) channel.Refusal {
	t.Helper()
	err := sender.Send(t.Context(), p)
	if err == nil {
		t.Fatal("the parcel was taken")
	}
	refusal, ok := errors.AsType[*channel.Refusal](err)
	if !ok {
		refusal = &channel.Refusal{Reason: problem.From(err)}
	}
	if refusal.Kind != want {
		t.Fatalf("%q is a refusal of kind %d, want %d", refusal.Reason, refusal.Kind, want)
	}
	return *refusal
}

// Holds fails the test unless the text holds each part.
func Holds(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

// Lacks fails the test if the text holds any of the parts.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q holds %q", text, part)
		}
	}
}
