package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/freshet/freshet/internal/api"
	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
	"github.com/freshet/freshet/internal/worker"
)

const defaultListen = "127.0.0.1:8080"

type serveCommand struct {
	Listen       string `group:"server" placeholder:"ADDR" help:"Where to answer. Default: 127.0.0.1:8080, and for a worker nowhere."`
	PublicURL    string `group:"server" placeholder:"URL" help:"Where other servers reach this one, for pushes and in links."`
	Role         string `group:"server" enum:"all,web,worker" default:"all" help:"web answers requests, worker crawls and delivers, all does both."`
	AllowPrivate bool   `group:"server" help:"Let the API, the dashboard and the bot add private addresses."`
	Crawls       int    `group:"server" placeholder:"N" help:"Sites to crawl at once. Default: 32."`
	Polls        int    `group:"server" placeholder:"N" help:"Feeds and pages to poll at once. Default: 64."`
	LogLevel     string `group:"server" enum:"debug,info,warn,error" default:"info" help:"debug also logs requests, and polls that found nothing."`
}

func (*serveCommand) Help() string {
	return `Reads each source when it is due, delivers what matches, and answers the API. It logs to
standard error, as JSON with --json, and stops cleanly on SIGTERM or Ctrl-C.

Examples:

	freshet serve
	freshet serve --listen :8080 --public-url https://freshet.example.org`
}

func (cmd *serveCommand) configure(config *app.Config, c *console) error {
	var level slog.Level
	if err := errors.Join(level.UnmarshalText([]byte(cmd.LogLevel)), checkCount("--crawls", cmd.Crawls), checkCount("--polls", cmd.Polls)); err != nil {
		return err
	}
	if cmd.Role == "worker" && config.Archive != "" && config.Frontier == "" {
		return source.Invalidf("workers that share an --archive need a --frontier too, or each machine would lock sources only against itself: " +
			"name a Redis, or on one machine use --role all")
	}
	if cmd.PublicURL != "" {
		address, err := weburl.Parse(cmd.PublicURL)
		if err != nil || address.Query() != "" {
			return source.Invalidf("--public-url %q: give an address such as https://freshet.example.org", cmd.PublicURL)
		}
		config.PublicURL = strings.TrimSuffix(address.Origin()+address.Path(), "/")
	}
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: inUTC}
	c.log = slog.New(slog.NewTextHandler(c.Err, options))
	if c.json {
		c.log = slog.New(slog.NewJSONHandler(c.Err, options))
	}
	config.AllowPrivate, config.Log = cmd.AllowPrivate, c.log
	return nil
}

func inUTC(_ []string, attr slog.Attr) slog.Attr {
	if attr.Value.Kind() == slog.KindTime {
		attr.Value = slog.TimeValue(attr.Value.Time().UTC())
	}
	return attr
}

func (cmd *serveCommand) Run(ctx context.Context, a *app.App, c *console) error {
	if err := a.Status.Open(ctx); err != nil {
		return err
	}
	group, running := errgroup.WithContext(ctx)
	started := []any{"version", c.env.Version, "role", cmd.Role}
	if cmd.Listen == "" && cmd.Role != "worker" {
		cmd.Listen = defaultListen
	}
	if cmd.Listen != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmd.Listen)
		if err != nil {
			return cannotListen(err)
		}
		started = append(started, "url", "http://"+listener.Addr().String())
		options := api.Options{Version: c.env.Version, Log: c.log, MonitoringOnly: cmd.Role == "worker"}
		if !options.MonitoringOnly {
			if options.Dashboard, err = cmd.dashboard(ctx, a, c, listener.Addr()); err != nil {
				return errors.Join(err, listener.Close())
			}
		}
		group.Go(func() error { return api.Serve(running, listener, a, options) })
	}
	if cmd.Role != "web" {
		group.Go(func() error { return a.Work(running, worker.Options{Crawls: cmd.Crawls, Polls: cmd.Polls}) })
	}
	c.log.Info("started", started...)
	if err := group.Wait(); err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	c.log.Info("stopped")
	return nil
}

// cannotListen counts an address that is malformed as wrong usage, and one that is taken as a failure.
func cannotListen(err error) error {
	if errors.As(err, new(*net.AddrError)) {
		return source.Invalidf("%w: write --listen HOST:PORT, as in %s", err, defaultListen)
	}
	return fmt.Errorf("%w: choose another address with --listen HOST:PORT", err)
}
