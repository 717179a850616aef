// Package service has what the services below it share. A service offers each operation once, to every
// front end. It reaches the stores only through an Access, which takes the right that the operation needs.
package service

import (
	"context"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/weburl"
	"github.com/freshet/freshet/internal/worker"
)

// Access gives a service the stores and the process, after checking its caller's rights.
type Access struct {
	*worker.Process
	Caller Caller
	stores *store.Stores
}

// NewAccess returns the operator's Access.
func NewAccess(process *worker.Process, stores *store.Stores) Access {
	return Access{Process: process, stores: stores}
}

// As returns the Access of another caller.
func (a Access) As(caller Caller) Access {
	a.Caller = caller
	return a
}

// Stores returns all the stores, if the caller has the right.
func (a Access) Stores(need Right) (*store.Stores, error) {
	if err := a.Caller.May(need); err != nil {
		return nil, err
	}
	return a.stores, nil
}

// Archive returns the archive, if the caller has the right.
func (a Access) Archive(ctx context.Context, need Right) (*archive.Archive, error) {
	stores, err := a.Stores(need)
	if err != nil {
		return nil, err
	}
	return stores.Archive(ctx)
}

// PublicArchive is the archive for what other servers ask, which exists only under a public address.
func (a Access) PublicArchive(ctx context.Context) (*archive.Archive, error) {
	if a.PublicURL == "" {
		return nil, problem.Errorf(problem.NotFound, "this server has no public address: start it with --public-url")
	}
	return a.Archive(ctx, View)
}

// Guarded reports whether the addresses that the caller gives must be public ones.
func (a Access) Guarded() bool { return a.Caller.Remote && !a.AllowPrivate }

// RefusePrivate rejects a private address early, for a clear error. The dialer checks every connection again.
func (a Access) RefusePrivate(ctx context.Context, address weburl.URL) error {
	if a.Guarded() && a.Fetcher.IsPrivate(ctx, address) {
		return errPrivate.With(address.Host())
	}
	return nil
}

var errPrivate = problem.Define(problem.Forbidden, "private_address",
	problem.Text{EN: "{1} is a private address", IT: "{1} è un indirizzo privato", RU: "{1} — частный адрес"}, NeedsAllowPrivate)

// NeedsAllowPrivate is the remedy for an address that a remote caller may not give.
var NeedsAllowPrivate = problem.Remedy{
	EN: "add it on the command line, or start the server with --allow-private",
	IT: "aggiungilo dalla riga di comando, o avvia il server con --allow-private",
	RU: "добавьте его в командной строке или запустите сервер с --allow-private",
}

// ErrProxyRight refuses a proxy, which sees what is fetched and may reach what the address guard would not.
var ErrProxyRight = problem.Define(problem.Forbidden, "proxy_right", problem.Text{
	EN: "only an admin of the whole installation may set {--proxy}",
	IT: "solo un amministratore dell’intera installazione può impostare {--proxy}",
	RU: "задавать {--proxy} может только администратор всей установки",
})

// MayChoose returns why the caller may not give a new source these settings, or nil.
func (c Caller) MayChoose(choices *source.Choices) error {
	if choices.Proxy != nil && *choices.Proxy != "" && c.May(Administer) != nil {
		return ErrProxyRight
	}
	return nil
}
