package app

import (
	"cmp"
	"context"
	"net/netip"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/problem"
)

const (
	// SignInPause is the time in which a client may fail to sign in maxFailedSignIns times.
	SignInPause      = time.Minute
	maxFailedSignIns = 10
	maxSignInClients = 10_000
)

var (
	// ErrUnknownToken is the answer to a token that was never made, or has been revoked.
	ErrUnknownToken = problem.Define(problem.Unauthenticated, "unknown_token",
		problem.Text{EN: "the token is not known", IT: "il token è sconosciuto", RU: "токен неизвестен"},
		problem.Remedy{
			EN: "make one with `freshet token create NAME`",
			IT: "creane uno con `freshet token create NAME`",
			RU: "создайте его командой `freshet token create NAME`",
		})
	// ErrTooManySignIns is the answer to a client that keeps sending such tokens.
	ErrTooManySignIns = problem.Define(problem.RateLimited, "too_many_sign_ins",
		problem.Text{
			EN: "too many failed sign-ins from this address",
			IT: "troppi accessi falliti da questo indirizzo",
			RU: "слишком много неудачных попыток входа с этого адреса",
		},
		problem.Remedy{EN: "try again in a minute", IT: "riprova tra un minuto", RU: "попробуйте через минуту"})
)

// doorkeeper counts failed sign-ins. A token that has been accepted before stays welcome, since
// behind a proxy all clients have one address, and one of them must not lock the others out.
type doorkeeper struct {
	mu       sync.Mutex
	since    time.Time
	failures map[netip.Prefix]int
	accepted map[string]bool
}

// network treats an IPv6 client's /64 as one address.
func network(remoteAddr string) netip.Prefix {
	client, _ := netip.ParseAddrPort(remoteAddr)
	addr := client.Addr().Unmap()
	prefix, _ := addr.Prefix(min(addr.BitLen(), 64))
	return prefix
}

func (d *doorkeeper) admits(client netip.Prefix, hash string, now time.Time) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.failures == nil || now.Sub(d.since) >= SignInPause {
		d.since, d.failures = now, map[netip.Prefix]int{}
	}
	return d.accepted[hash] || d.failures[client] < maxFailedSignIns
}

func (d *doorkeeper) note(client netip.Prefix, hash string, accepted bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.accepted == nil {
		d.accepted = map[string]bool{}
	}
	if accepted {
		d.accepted[hash] = true
		return
	}
	delete(d.accepted, hash)
	if d.failures[client] > 0 || len(d.failures) < maxSignInClients {
		d.failures[client]++
	}
}

// SignIn returns Freshet as the bearer of a token may use it. remoteAddr is the client's IP:PORT.
func (a *App) SignIn(ctx context.Context, secret, remoteAddr string) (*App, error) {
	client, hash := network(remoteAddr), hashOf(secret)
	if !a.doorkeeper.admits(client, hash, a.clock.Now()) {
		return nil, ErrTooManySignIns
	}
	arc, err := a.archive(ctx)
	if err != nil {
		return nil, err
	}
	token, found, err := arc.Token(ctx, hash)
	if err == nil {
		a.doorkeeper.note(client, hash, found)
	}
	if !found {
		return nil, cmp.Or[error](err, ErrUnknownToken)
	}
	return a.As(Caller{Name: token.Name, Role: Role(token.Role), Org: token.Org, Remote: true}), nil
}
