package frontier_test

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/frontier"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

func connect(t *testing.T, address string, lease time.Duration) *frontier.Redis {
	t.Helper()
	r, err := frontier.NewRedis(address, lease)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func opening(t *testing.T, server *testserver.Server, lease time.Duration) opener {
	return func() frontier.Frontier { return connect(t, server.URL, lease) }
}

func TestRedis(t *testing.T) {
	runSuite(t, func(t *testing.T) opener { return opening(t, testserver.Redis(t), frontier.DefaultLease) })
}

func wantLost(t *testing.T, queue frontier.Queue, reason string) {
	t.Helper()
	guarded, cancel := queue.Guard(t.Context())
	defer cancel()
	<-guarded.Done()
	for _, err := range []error{queue.Lost(), queue.Push(t.Context(), source.Lead{Address: "/late"})} {
		if !errors.As(err, new(*frontier.Error)) || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want a lock that is lost as %s", err, reason)
		}
	}
}

// Leases run on the server's clock, so this takes a term of real time.
func TestLeaseOfASilentProcessRunsOutWhileAnotherIsRenewed(t *testing.T) {
	t.Parallel()
	const term = 2 * time.Second
	server := testserver.Redis(t)
	open, silent := opening(t, server, term), connect(t, server.URL, term)
	renewed, abandoned := acquire(t, open, 1), acquire(t, func() frontier.Frontier { return silent }, 2)
	if err := errors.Join(renewed.Push(t.Context(), source.Lead{Address: "/"}), abandoned.Push(t.Context(), source.Lead{Address: "/old"})); err != nil {
		t.Fatal(err)
	}
	silent.Close()
	wantLost(t, abandoned, "could not be renewed")
	for watcher, running := open(), true; running; {
		var err error
		if running, err = watcher.Running(t.Context(), 2); err != nil {
			t.Fatal(err)
		}
	}
	acquire(t, open, 2)
	if leads, err := renewed.Pop(t.Context(), 1); err != nil || len(leads) != 1 {
		t.Errorf("the lease that was renewed gave %v, %v", leads, err)
	}
}

func TestRestartEndsARunWhichThenCannotHarmTheNext(t *testing.T) {
	t.Parallel()
	server := testserver.Redis(t)
	open := opening(t, server, frontier.DefaultLease)
	old := acquire(t, open, 1)
	if err := errors.Join(server.Stop(), server.Start()); err != nil {
		t.Fatal(err)
	}
	next := acquire(t, open, 1)
	wantLost(t, old, "restarted")
	if err := errors.Join(old.Release(), next.Push(t.Context(), source.Lead{Address: "/longer/than/late"})); err != nil {
		t.Fatal(err)
	}
	if leads, err := next.Pop(t.Context(), 9); err != nil || !slices.Equal(leads, []source.Lead{{Address: "/longer/than/late"}}) {
		t.Errorf("the next run has %v, %v", leads, err)
	}
}

func TestProblemsAreNamedWithoutThePassword(t *testing.T) {
	server := testserver.Redis(t, "--requirepass", "right")
	with := func(password string) error {
		_, err := connect(t, strings.Replace(server.URL, "//", "//:"+password+"@", 1), time.Second).Running(t.Context(), 1)
		return err
	}
	if err := with("right"); err != nil {
		t.Fatal(err)
	}
	refused := with("sesame")
	_, absent := connect(t, strings.Replace(server.URL, "//", "//:right@", 1)+"/99", time.Second).Running(t.Context(), 1)
	if err := server.Stop(); err != nil {
		t.Fatal(err)
	}
	_, malformed := frontier.NewRedis("redis://:sesame%@host", time.Second)
	for want, err := range map[string]error{
		"check the user and password": refused, "lower database number": absent, "check that it is running": with("sesame"), "percent-encode": malformed,
	} {
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPeersHearOfEachOther(t *testing.T) {
	server := testserver.Redis(t)
	one, two, three := connect(t, server.URL, time.Second), connect(t, server.URL, time.Second), connect(t, server.URL, time.Second)
	tell := func(r *frontier.Redis, host string, hold int64, addrs ...byte) frontier.HostStatus {
		t.Helper()
		news := frontier.HostStatus{Host: host, HoldMS: hold}
		for _, n := range addrs {
			news.Addrs = append(news.Addrs, netip.AddrFrom4([4]byte{192, 0, 2, n}))
		}
		heard, err := r.Exchange(t.Context(), [][]frontier.HostStatus{{news}})
		if err != nil || len(heard) != 1 {
			t.Fatal(heard, err)
		}
		return heard[0]
	}
	if got := tell(one, "a", 60_000, 1); got.Sharers != 1 || got.Readers != 1 || got.HoldMS != 0 {
		t.Errorf("the first process heard %+v", got)
	}
	if got := tell(two, "b", 0, 1); got.Sharers != 2 || got.Readers != 1 || got.HoldMS != 0 {
		t.Errorf("a process on another host at that address heard %+v", got)
	}
	if got := tell(three, "far", 0, 9); got.Sharers != 1 {
		t.Errorf("a process elsewhere heard %+v", got)
	}
	if got := tell(three, "a", 5, 2); got.Sharers != 3 || got.Readers != 2 || got.HoldMS < 30_000 || len(got.Addrs) != 2 {
		t.Errorf("a process that found the first host at another address heard %+v", got)
	}
}
