package cli

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/dashboard"
)

// dashboard returns the dashboard, and logs a link into it if there is no other way in.
func (cmd *serveCommand) dashboard(ctx context.Context, a *app.App, c *console, listening net.Addr) (http.Handler, error) {
	code, err := a.Accounts.FirstLink(ctx)
	if code != "" {
		c.log.Info("open this link to sign in to the dashboard; it works once, within a day",
			"link", cmp.Or(strings.TrimSuffix(cmd.PublicURL, "/"), browsable(listening))+dashboard.LinkPath(code))
	}
	return dashboard.Handler(a, dashboard.Options{PublicURL: cmd.PublicURL, Log: c.log}), err
}

// browsable returns the address at which a browser on this machine finds a listener.
func browsable(listening net.Addr) string {
	if tcp, ok := listening.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return "http://localhost:" + strconv.Itoa(tcp.Port)
	}
	return "http://" + listening.String()
}
