package nats_test

import (
	"context"
	"encoding/json"
	"net"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/channeltest"
	"github.com/freshet/freshet/internal/notify/destination"
)

func start(t *testing.T, address, store string) (stream jetstream.Stream, stop func()) {
	host, port, _ := net.SplitHostPort(address)
	stop = channeltest.Start(t, []string{address}, "nats-server", "-js", "-sd", store, "-a", host, "-p", port, "--user", "me", "--pass", "hunter2")
	conn, err := nats.Connect("nats://me:hunter2@"+address, nats.NoReconnect())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	if err == nil {
		stream, err = js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "EVENTS", Subjects: []string{"events.>"}, MaxMsgSize: 10_000})
	}
	if err != nil {
		t.Fatal(err)
	}
	return stream, stop
}

func TestAStreamStoresEachEventOnceAcrossARestart(t *testing.T) {
	address, store := channeltest.FreeAddress(t), t.TempDir()
	_, stop := start(t, address, store)
	dials := 0
	channels := channeltest.Channels(t, destination.Config{Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
		dials++
		return new(net.Dialer).DialContext(ctx, network, address)
	}})
	to := "nats://me:hunter2@" + address + "/events.shop"
	sender, other := channeltest.Open(t, channels, to), channeltest.Open(t, channels, to)
	parcels := []channel.Parcel{channeltest.Change("first", "x"), channeltest.Change("second", "x"), channeltest.Change("third", "x")}
	channeltest.Send(t, other, parcels[0])
	other.Close()
	channeltest.Send(t, sender, parcels[0], parcels[1])
	if dials != 1 {
		t.Errorf("%d connections for two senders", dials)
	}

	stop()
	channeltest.Refused(t, sender, parcels[2], channel.Wait)
	stream, _ := start(t, address, store)
	channeltest.Send(t, sender, parcels[2])

	for i, p := range parcels {
		stored, err := stream.GetMsg(t.Context(), uint64(i+1))
		if err != nil {
			t.Fatal(err)
		}
		var got event.Event
		if err := json.Unmarshal(stored.Data, &got); err != nil || got.ID != p.Events[0].ID || got.Subscription != "deals" ||
			stored.Header.Get("Nats-Msg-Id") != got.ID || stored.Header.Get("Content-Type") != "application/cloudevents+json" {
			t.Errorf("message %d is %v %s: %v", i+1, stored.Header, stored.Data, err)
		}
	}
}

func TestRecipientsThatShareAStreamEachGetTheEventOnce(t *testing.T) {
	address := channeltest.FreeAddress(t)
	stream, _ := start(t, address, t.TempDir())
	channels := channeltest.Channels(t, destination.Config{})
	recipients := []struct{ subject, subscription string }{{"events.a", "deals"}, {"events.b", "deals"}, {"events.a", "phones"}}
	p := channeltest.Change("first", "x")
	for _, r := range recipients {
		p.Subscription = r.subscription
		channeltest.Send(t, channeltest.Open(t, channels, "nats://me:hunter2@"+address+"/"+r.subject), p, p)
	}

	if info, err := stream.Info(t.Context()); err != nil || info.State.Msgs != uint64(len(recipients)) {
		t.Fatalf("the stream: %+v, %v", info, err)
	}
	for i, r := range recipients {
		stored, err := stream.GetMsg(t.Context(), uint64(i+1))
		if err != nil {
			t.Fatal(err)
		}
		var got event.Event
		if err := json.Unmarshal(stored.Data, &got); err != nil || stored.Subject != r.subject || got.Subscription != r.subscription || got.ID != p.Events[0].ID {
			t.Errorf("message %d is %s on %s: %v", i+1, stored.Data, stored.Subject, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	address := channeltest.FreeAddress(t)
	start(t, address, t.TempDir())
	channels := channeltest.Channels(t, destination.Config{})
	open := func(password, subject string) channel.Sender {
		return channeltest.Open(t, channels, "nats://me:"+password+"@"+address+"/"+subject)
	}
	p := channeltest.Change("a", "b")
	channeltest.Holds(t, channeltest.Refused(t, open("hunter2", "elsewhere"), p, channel.Wait).Reason.Error(), "stream takes the subject elsewhere")
	channeltest.Refused(t, open("hunter2", "events.a"), channeltest.Change("a", strings.Repeat("b", 20_000)), channel.Rejected)
	reason := channeltest.Refused(t, open("hunter3", "events.a"), p, channel.Wait).Reason.Error()
	channeltest.Holds(t, strings.ToLower(reason), "authorization")
	channeltest.Lacks(t, reason, "hunter")

	p.Events[0].ID = "a\r\nNats-Expected-Stream: OTHER"
	channeltest.Send(t, open("hunter2", "events.a"), p)
}
