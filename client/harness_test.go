package client_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"

	"github.com/freshet/freshet/client"
	"github.com/freshet/freshet/internal/api"
	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/worker"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func all[T any](list iter.Seq2[T, error]) (items []T) {
	for item, err := range list {
		items = append(items, must(item, err))
	}
	return items
}

// installation is a Freshet at work, and a library's site of one page.
type installation struct {
	server, site *httptest.Server
	token        string
	day          atomic.Value
	stop         func()
}

func install() *installation {
	in, dir := new(installation), must(os.MkdirTemp("", "freshet-client-"))
	in.day.Store("Monday")
	in.site = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintf(w, "<!doctype html><html lang=en><title>Library</title><main><p>The reading room of the town library is open on %s.</p></main>", in.day.Load())
	}))
	a := must(app.New(app.Config{DataDir: dir, AllowPrivate: true}))
	ctx, cancel := context.WithCancel(context.Background())
	in.token = must(a.Accounts.CreateToken(ctx, "test", service.Admin, "")).Secret
	in.server = httptest.NewServer(api.Handler(ctx, a, api.Options{}))
	worked := make(chan error)
	go func() { worked <- a.Work(ctx, worker.Options{}) }()
	in.stop = func() {
		cancel()
		<-worked
		in.server.Close()
		in.site.Close()
		must(0, errors.Join(a.Close(), os.RemoveAll(dir)))
	}
	return in
}

// installWithAChange has read the site as "library", and again after its page changed. between comes before the change.
func installWithAChange(between ...func(*client.Client)) *installation {
	in, ctx := install(), context.Background()
	c := client.New(in.server.URL, in.token)
	must(c.AddSource(ctx, in.site.URL, client.Settings{Name: "library", Org: "north", Schedule: "off", Paused: new(true)}))
	must(c.WaitForRun(ctx, must(c.StartRun(ctx, "library", client.RunOptions{})).ID))
	for _, f := range between {
		f(c)
	}
	in.day.Store("Friday")
	for {
		// The first run holds its lock for a moment after it has ended.
		if run, err := c.StartRun(ctx, "library", client.RunOptions{Full: true}); err == nil {
			must(c.WaitForRun(ctx, run.ID))
			return in
		} else if refusal, ok := errors.AsType[*client.Error](err); !ok || refusal.Status != http.StatusConflict {
			panic(err)
		}
	}
}
