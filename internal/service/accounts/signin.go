package accounts

import (
	"cmp"
	"context"
	"net/netip"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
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

// Limiter counts failed sign-ins. A token that has been accepted before stays welcome, since
// behind a proxy all clients have one address, and one of them must not lock the others out.
type Limiter struct {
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

func (l *Limiter) admits(client netip.Prefix, hash string, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failures == nil || now.Sub(l.since) >= SignInPause {
		l.since, l.failures = now, map[netip.Prefix]int{}
	}
	return l.accepted[hash] || l.failures[client] < maxFailedSignIns
}

func (l *Limiter) note(client netip.Prefix, hash string, accepted bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.accepted == nil {
		l.accepted = map[string]bool{}
	}
	if accepted {
		l.accepted[hash] = true
		return
	}
	delete(l.accepted, hash)
	if l.failures[client] > 0 || len(l.failures) < maxSignInClients {
		l.failures[client]++
	}
}

// SignIn returns the bearer of a token. remoteAddr is the client's IP:PORT.
func (svc Service) SignIn(ctx context.Context, secret, remoteAddr string) (service.Caller, error) {
	client, hash := network(remoteAddr), hashOf(secret)
	if !svc.Limiter.admits(client, hash, svc.Clock.Now()) {
		return service.Caller{}, ErrTooManySignIns
	}
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return service.Caller{}, err
	}
	token, found, err := arc.Accounts.Token(ctx, hash)
	if err == nil {
		svc.Limiter.note(client, hash, found)
	}
	if !found {
		return service.Caller{}, cmp.Or[error](err, ErrUnknownToken)
	}
	return callerOf(token), nil
}
