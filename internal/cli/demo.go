package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/freshet/freshet/internal/api"
	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/dashboard"
	"github.com/freshet/freshet/internal/demo"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/worker"
)

// The sample sites change once a demoStep, and each is read on demoSchedule.
const demoStep, demoSchedule = 2 * time.Second, "@every 3s"

type demoCommand struct {
	Listen string `placeholder:"ADDR" help:"Where the dashboard answers. Default: 127.0.0.1:8080, or any free port."`

	userAgent string
}

func (*demoCommand) Help() string {
	return `Starts a sample town site, shop and feed on this machine, which change every few seconds. It
watches them, prints what two subscriptions match, and serves the dashboard. It needs no network,
touches none of your data, and leaves nothing behind when Ctrl-C ends it.

Examples:

	freshet demo
	freshet demo --listen 127.0.0.1:9000`
}

func (cmd *demoCommand) configure(config *app.Config, _ *console) error { //nolint:unparam // a configurer may fail
	cmd.userAgent = config.UserAgent
	return nil
}

// Run makes a Freshet of its own, so that no flag or variable can point the demo at real stores or a real bot.
func (cmd *demoCommand) Run(ctx context.Context, c *console) (err error) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP) // closing the terminal cleans up too
	defer stop()
	dir, err := os.MkdirTemp("", "freshet-demo-")
	if err != nil {
		return fmt.Errorf("%w: name a writable folder in TMPDIR", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	log := slog.New(slog.NewTextHandler(c.Err, &slog.HandlerOptions{Level: slog.LevelError}))
	a, err := app.New(app.Config{
		DataDir: dir, Version: c.env.Version, UserAgent: cmd.userAgent, Log: log,
		Resolve: []string{demo.TownHost + "=127.0.0.1", demo.ShopHost + "=127.0.0.1", demo.NewsHost + "=127.0.0.1"},
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()

	listener, err := cmd.listen(ctx)
	if err != nil {
		return err
	}
	defer listener.Close()
	siteListener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	sites := demo.New(time.Now())
	siteServer := &http.Server{Handler: sites, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = siteServer.Serve(siteListener) }() // if it fails, the runs say so
	defer siteServer.Close()

	subscriptions, err := setUpDemo(ctx, a, c, siteListener.Addr())
	if err == nil {
		err = inviteToDemo(ctx, a, c, listener.Addr())
	}
	if err != nil {
		return err
	}
	group, running := errgroup.WithContext(ctx)
	options := api.Options{Version: c.env.Version, Log: log, Dashboard: dashboard.Handler(a, dashboard.Options{Log: log})}
	group.Go(func() error { return api.Serve(running, listener, a, options) })
	group.Go(func() error { return a.Work(running, worker.Options{}) })
	group.Go(func() error { return playDemo(running, a, c, sites, subscriptions) })
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func (cmd *demoCommand) listen(ctx context.Context) (listener net.Listener, err error) {
	addresses := []string{defaultListen, "127.0.0.1:0"}
	if cmd.Listen != "" {
		addresses = []string{cmd.Listen}
	}
	for _, address := range addresses {
		if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", address); err == nil {
			return listener, nil
		}
	}
	return nil, cannotListen(err)
}

// setUpDemo adds the sources, reads them once, and subscribes. It returns the subscriptions' names.
func setUpDemo(ctx context.Context, a *app.App, c *console, sites net.Addr) (names []string, err error) {
	_, port, _ := net.SplitHostPort(sites.String())
	at := func(host, path string) string { return "http://" + net.JoinHostPort(host, port) + path }
	always := new(source.Duration(0))
	c.aside("Watching three sample sources, which change every few seconds:\n")
	for _, s := range []struct {
		name, org, address string
		revisit            *source.Duration
	}{
		{"town", "millbrook", at(demo.TownHost, "/"), nil},
		{"courier", "millbrook", at(demo.NewsHost, demo.FeedPath), always},
		{"shop", "general-store", at(demo.ShopHost, "/"), always},
	} {
		choices := source.Choices{Name: &s.name, Org: &s.org, Schedule: new(demoSchedule), RevisitMin: s.revisit, RevisitMax: s.revisit}
		if _, err := a.Sources.Add(ctx, sources.NewSource{Address: s.address, Choices: choices}); err != nil {
			return nil, err
		}
		c.aside(fmt.Sprintf("  %-12s %s\n", s.name, s.address))
	}
	// The town's other pages keep the learned window, and so show requests being saved.
	if _, err := a.Sources.AddOverride(ctx, "town", demo.NoticesPath, source.Override{Revisit: always}); err != nil {
		return nil, err
	}
	if _, err := a.Runs.Crawl(ctx, runs.CrawlRequest{}); err != nil {
		return nil, err
	}
	c.aside("with two subscriptions:\n")
	for _, s := range [][2]string{{"price-drops", "dropped(offersprice, 10%)"}, {"closures", "source = town AND closed"}} {
		settings := subscriptions.Settings{Name: &s[0], Query: &s[1], To: &[]string{"http://" + sites.String() + demo.HookPath}}
		if _, err := a.Subscriptions.Add(ctx, settings); err != nil {
			return nil, err
		}
		names = append(names, s[0])
		c.aside(fmt.Sprintf("  %-12s %s\n", s[0], s[1]))
	}
	return names, nil
}

func inviteToDemo(ctx context.Context, a *app.App, c *console, listening net.Addr) error {
	code, err := a.Accounts.FirstLink(ctx)
	if err != nil {
		return err
	}
	token, err := a.Accounts.CreateToken(ctx, "demo", service.Admin, "")
	if err == nil {
		c.aside(fmt.Sprintf("\nOpen the dashboard:  %s\nThe link works once. The token for another browser, or the API, is %s\n\n"+
			"Matches follow as they come. Ctrl-C ends the demo and deletes its data.\n\n", browsable(listening)+dashboard.LinkPath(code), token.Secret))
	}
	return err
}

// playDemo changes the sites, and prints each new match.
func playDemo(ctx context.Context, a *app.App, c *console, sites *demo.Sites, subscriptions []string) error {
	changes, looks := time.NewTicker(demoStep), time.NewTicker(250*time.Millisecond)
	defer changes.Stop()
	defer looks.Stop()
	sites.Step(time.Now())
	printed := map[string]event.Sequence{}
	for {
		select {
		case <-ctx.Done():
			return nil
		case now := <-changes.C:
			sites.Step(now)
			continue
		case <-looks.C:
		}
		for _, name := range subscriptions {
			matches, err := a.Subscriptions.Matches(ctx, name, "", 10)
			if err != nil && !problem.Is(err, problem.NotFound) { // it can be removed in the dashboard
				return err
			}
			for _, m := range slices.Backward(matches.Items) {
				if m.Event.Sequence <= printed[name] {
					continue
				}
				printed[name], m.Event.Subscription = m.Event.Sequence, name
				err := c.answer(m.Event, "%s  %-12s %s — %s", m.Time.Local().Format(time.TimeOnly), name, m.Title, strings.Join(m.Lines[:min(len(m.Lines), 1)], ""))
				if err = errors.Join(err, c.out.Flush()); err != nil {
					return err
				}
			}
		}
	}
}
