package fetch

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/weburl"
)

// publicAddr is only ever classified, never dialled.
const publicAddr = "93.184.216.34"

// fakeDNS answers every query for an IPv4 address in memory with answer(), where "" means no such host.
func fakeDNS(answer func() string) *net.Resolver {
	serve := func(conn net.Conn) {
		defer conn.Close()
		var size uint16
		_ = binary.Read(conn, binary.BigEndian, &size)
		query := make([]byte, size)
		_, _ = io.ReadFull(conn, query)
		var m dnsmessage.Message
		if m.Unpack(query) != nil {
			return
		}
		m.Response, m.Authoritative = true, true
		if q := m.Questions[0]; q.Type == dnsmessage.TypeA {
			if addr, err := netip.ParseAddr(answer()); err == nil {
				m.Answers = []dnsmessage.Resource{{
					Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class},
					Body:   &dnsmessage.AResource{A: addr.As4()},
				}}
			}
		}
		reply, _ := m.Pack()
		_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
	}
	return &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go serve(server)
		return client, nil
	}}
}

// named returns the address of the site's home page under a host name.
func (r *rig) named(host string) string { return strings.Replace(r.URL("/"), "127.0.0.1", host, 1) }

func TestIsPublic(t *testing.T) {
	for want, addrs := range map[bool]string{
		true: publicAddr + " ::ffff:" + publicAddr + " 64:ff9b::" + publicAddr + " 2606:2800:220:1::1",
		false: "127.0.0.1 127.9.9.9 0.0.0.0 10.0.0.1 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255 " +
			":: ::1 ::ffff:127.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1:: fc00::1 fe80::1%eth0",
	} {
		for addr := range strings.FieldsSeq(addrs) {
			equal(t, addr, isPublic(netip.MustParseAddr(addr)), want)
		}
	}
}

func TestPublicSourceReachesNoPrivateAddress(t *testing.T) {
	r := newRig(t, testsite.Pages{"/": "private"})
	resolve, err := ParseResolve([]string{"public.test=" + publicAddr, "mixed.test=127.0.0.1," + publicAddr, "Staging.test=127.0.0.1"})
	if err != nil {
		t.Fatal(err)
	}
	r.fetcher = newFetcher(Config{Resolve: resolve}, fakeDNS(func() string { return "127.0.0.1" }), nil)
	targets := []string{r.URL("/"), r.named("staging.test"), r.named("dns.test"), r.named("[::ffff:127.0.0.1]"), r.named("2130706433")}

	// This leaves open connections behind, which the other sessions must not get.
	r.open(Profile{Home: parse(t, r.named("staging.test"))})
	for _, target := range targets {
		equal(t, target, string(r.get(target, Request{}).Body), "private")
	}
	r.Forget()
	for _, p := range []Profile{
		{Home: parse(t, "http://public.test"), AllowPrivate: true},
		{Home: parse(t, "http://mixed.test"), AllowPrivate: true},
		{Home: parse(t, r.URL("/"))},
	} {
		r.session = r.fetcher.Session(p)
		for _, target := range targets {
			r.fails(target, Request{}, Guarded)
		}
	}
	equal(t, "requests", len(r.Requests()), 0)
}

func TestRebinding(t *testing.T) {
	// thenChanges opens a session on a name that resolves to first, and from then on to later.
	thenChanges := func(first, later string) *rig {
		r := newRig(t, nil)
		var asked atomic.Bool
		r.fetcher = newFetcher(Config{}, fakeDNS(func() string {
			if asked.Swap(true) {
				return later
			}
			return first
		}), nil)
		r.open(Profile{Home: parse(t, r.named("home.test"))})
		return r
	}
	r := thenChanges(publicAddr, "127.0.0.1")
	r.fails(r.URL("/"), Request{}, Guarded)
	r.fails(r.named("home.test"), Request{}, Guarded)

	r = thenChanges("127.0.0.1", "")
	r.get(r.named("home.test"), Request{}) // A private home stays where it was found.
	r.fails(r.named("other.test"), Request{}, DNS)
}

func TestUnknownHome(t *testing.T) {
	r := newRig(t, nil)
	r.fetcher = newFetcher(Config{}, fakeDNS(func() string { return "" }), nil)
	r.open(Profile{Home: parse(t, "http://typo.test")})
	r.fails("http://typo.test", Request{}, DNS)
	r.fails("/", Request{}, Guarded)
}

func TestParseResolve(t *testing.T) {
	got, err := ParseResolve([]string{"Bücher.test=127.0.0.1, [::1]", "bücher.test=127.0.0.2"})
	if err != nil || len(got["xn--bcher-kva.test"]) != 3 {
		t.Errorf("got %v, %v", got, err)
	}
	for _, entry := range []string{"", "a.test", "=127.0.0.1", "a.test=", "a.test=b.test", "a.test:80=127.0.0.1", "a.test:80:127.0.0.1"} {
		if _, err := ParseResolve([]string{entry}); err == nil || !strings.Contains(err.Error(), "HOST=IP") {
			t.Errorf("%q: got %v", entry, err)
		}
	}
}

func TestASourceThatWasPublicCannotTurnPrivate(t *testing.T) {
	site := testsite.New(t, testsite.Pages{"/": "inside"})
	home, err := weburl.Parse(site.URL("/"))
	if err != nil {
		t.Fatal(err)
	}
	fetcher := New(Config{})
	defer fetcher.Close()
	session := fetcher.Session(Profile{Home: home, AllowPrivate: true, WasPublic: true})
	defer session.Close()
	_, err = session.Get(t.Context(), Request{URL: home})
	if failure, ok := errors.AsType[*Error](err); !ok || failure.Kind != Guarded || len(site.Requests()) > 0 {
		t.Errorf("got %v after %d requests, want a refusal before any", err, len(site.Requests()))
	}
}
