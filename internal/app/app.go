// Package app wires the stores, the worker and the services together for the front ends. It has no rules of its own.
package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/freshet/freshet/internal/extract/pdf"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/accounts"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/mirrors"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/pushes"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/status"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/service/transfer"
	"github.com/freshet/freshet/internal/store"
	"github.com/freshet/freshet/internal/worker"
)

// Config holds the settings that apply to all sources.
type Config = worker.Config

// App is Freshet on one set of stores, acting for one caller. It is safe for concurrent use.
type App struct {
	Caller service.Caller

	Sources       sources.Service
	Runs          runs.Service
	Pages         pages.Service
	Events        events.Service
	Subscriptions subscriptions.Service
	Accounts      accounts.Service
	Transfer      transfer.Service
	Mirrors       mirrors.Service
	Pushes        pushes.Service
	Status        status.Service

	access service.Access
}

// New returns Freshet as the operator uses it. The stores are opened by the first operation that needs them.
func New(config Config) (*App, error) {
	if folder, err := os.UserCacheDir(); err == nil {
		pdf.CacheIn(filepath.Join(folder, "freshet"))
	}
	stores, err := store.New(store.Config{DataDir: config.DataDir, Catalog: config.Catalog, Archive: config.Archive, Frontier: config.Frontier, Clock: config.Clock})
	if err != nil {
		return nil, err
	}
	process, err := worker.NewProcess(config, stores)
	if err != nil {
		return nil, errors.Join(err, stores.Close())
	}
	return wire(service.NewAccess(process, stores), new(accounts.Limiter)), nil
}

// As returns the same Freshet, acting for another caller.
func (a *App) As(caller service.Caller) *App { return wire(a.access.As(caller), a.Accounts.Limiter) }

func wire(access service.Access, signIns *accounts.Limiter) *App {
	return &App{
		Caller:        access.Caller,
		Sources:       sources.Service{Access: access},
		Runs:          runs.Service{Access: access},
		Pages:         pages.Service{Access: access},
		Events:        events.Service{Access: access},
		Subscriptions: subscriptions.Service{Access: access},
		Accounts:      accounts.Service{Access: access, Limiter: signIns},
		Transfer:      transfer.Service{Access: access},
		Mirrors:       mirrors.Service{Access: access},
		Pushes:        pushes.Service{Access: access},
		Status:        status.Service{Access: access},
		access:        access,
	}
}

// Work does a server's background work until ctx ends.
func (a *App) Work(ctx context.Context, options worker.Options) error {
	if err := a.Caller.May(service.Administer); err != nil {
		return err
	}
	w, err := a.access.Start(ctx, options)
	if err != nil {
		return err
	}
	toHubs, toReaders := a.access.NewRequests(), a.access.NewRequests()
	defer toHubs.Wait()
	defer toReaders.Wait()
	tasks := []worker.Task{
		{Name: "finishing backfills", Every: 5 * time.Second, Step: a.Subscriptions.FinishBackfills},
		{Name: "the Telegram bot", Every: time.Minute, Step: func(ctx context.Context) error { return a.Subscriptions.RunBot(ctx, a.Pushes.ReceiveChannelPost) }},
	}
	if a.access.PublicURL != "" {
		tasks = append(tasks,
			worker.Task{Name: "asking for pushes", Every: time.Second, Wake: a.access.PushesDue, Step: a.Pushes.RenewalTask(toHubs)},
			worker.Task{Name: "the hub", Every: 250 * time.Millisecond, Step: a.Subscriptions.HubTask(toReaders)})
	}
	return w.Work(ctx, tasks...)
}

// Close closes the stores and connections.
func (a *App) Close() error { return a.access.Close() }
