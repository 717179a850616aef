package cli

import (
	"net/url"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/source"
)

// The flags of these groups have variables.
const globalGroup, serverGroup = "global", "server"

type globals struct {
	Data       string           `placeholder:"DIR" help:"The folder that holds everything. Default: your data folder, ~/.local/share/freshet on Linux."`
	Catalog    string           `placeholder:"URL" help:"Keep sources and runs in PostgreSQL: postgres://USER:PASSWORD@HOST/DATABASE."`
	Archive    string           `placeholder:"URL" help:"Keep pages and events in PostgreSQL. It may be the catalog's database."`
	Frontier   string           `placeholder:"URL" help:"Keep locks, queues and the live pace in Redis or Valkey: redis://HOST:6379."`
	JSON       bool             `help:"Print JSON Lines."`
	UserAgent  string           `placeholder:"TEXT" help:"The User-Agent to send. Default: Freshet and its version."`
	Resolve    []string         `placeholder:"HOST=IP[,IP]" sep:"none" help:"Use these addresses for a host, in place of DNS. Can be repeated."`
	Proxy      []string         `placeholder:"URL|off" sep:"none" help:"An http, https or socks5 proxy. Default: HTTP_PROXY, HTTPS_PROXY and NO_PROXY. Among a source's settings, it is saved for that source alone."`
	Browser    string           `placeholder:"PATH|URL" help:"Chromium, the DevTools address of one that is running, or off. Default: found on PATH."`
	KeepEvents *source.Duration `placeholder:"D" help:"How long events stay in the log. Default: 90d, or a longer time that was last given."`

	NoBrowserSandbox bool `help:"Start Chromium without its sandbox, in a container that forbids it."`
}

// fromVariables supplies each global flag that was not given from its FRESHET_ variable.
func fromVariables(env Env) kong.ResolverFunc {
	return func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		if flag.Group == nil || flag.Group.Key != globalGroup && flag.Group.Key != serverGroup {
			return nil, nil
		}
		text := env.Getenv("FRESHET_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_")))
		switch {
		case text == "":
			return nil, nil
		case flag.IsSlice():
			var values []any // the only kind of list that kong takes
			for field := range strings.FieldsSeq(text) {
				values = append(values, field)
			}
			return values, nil
		}
		return text, nil
	}
}

func (g *globals) config(env Env) (app.Config, error) {
	config := app.Config{DataDir: g.Data, Version: env.Version, UserAgent: g.UserAgent, Resolve: g.Resolve, Getenv: env.Getenv}
	config.Catalog, config.Archive, config.Frontier, config.Browser = g.Catalog, g.Archive, g.Frontier, g.Browser
	config.NoBrowserSandbox = g.NoBrowserSandbox
	config.Proxy = env.Getenv("FRESHET_PROXY")
	if len(g.Proxy) > 0 {
		config.Proxy = g.Proxy[len(g.Proxy)-1]
	}
	if g.KeepEvents != nil {
		if config.KeepEvents = *g.KeepEvents; config.KeepEvents <= 0 {
			return config, source.Invalidf("--keep-events must be longer than 0, such as 90d")
		}
	}
	if config.DataDir == "" {
		config.DataDir = defaultDataDir(env)
	}
	if config.DataDir == "" {
		return config, source.Invalidf("there is no home folder to keep the data in: name a folder with --data or FRESHET_DATA")
	}
	return config, nil
}

// dataFlag is what a suggested command needs in order to find the same data.
func (g *globals) dataFlag(env Env) string {
	var flags strings.Builder
	for _, flag := range [][2]string{{"data", g.Data}, {"catalog", g.Catalog}, {"archive", g.Archive}, {"frontier", g.Frontier}} {
		name, value := flag[0], flag[1]
		if value == "" || value == env.Getenv("FRESHET_"+strings.ToUpper(name)) {
			continue
		}
		if name != "data" && (strings.Contains(value, "password=") || hasPassword(value)) {
			value = "URL"
		}
		flags.WriteString(" --" + name + " " + shellWord(value))
	}
	return flags.String()
}

func hasPassword(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return true
	}
	_, has := u.User.Password()
	return has
}

// defaultDataDir follows each system's convention. It is empty if there is no home folder.
func defaultDataDir(env Env) string {
	base, below := env.Getenv("HOME"), ".local/share"
	switch xdg := env.Getenv("XDG_DATA_HOME"); {
	case filepath.IsAbs(xdg):
		base, below = xdg, ""
	case runtime.GOOS == "darwin":
		below = "Library/Application Support"
	case runtime.GOOS == "windows":
		base, below = env.Getenv("LocalAppData"), ""
	}
	if base == "" {
		return ""
	}
	return filepath.Join(base, below, "freshet")
}

// settingsTaker is a command that saves a source's settings.
type settingsTaker interface {
	// settingFlags is nil if the command names no source to save them to.
	settingFlags() *settingFlags
}

// handOverProxy makes a source's setting of a --proxy that stands after the name of a command which
// takes settings. The two meanings share one flag, as a parser can have only one of a name.
func (g *globals) handOverProxy(command *kong.Context) {
	taker, ok := command.Selected().Target.Addr().Interface().(settingsTaker)
	if !ok || taker.settingFlags() == nil {
		return
	}
	after, named := 0, false
	for _, step := range command.Path {
		named = named || step.Command != nil
		if named && step.Flag != nil && step.Flag.Name == "proxy" && !step.Resolved {
			after++
		}
	}
	if after > 0 {
		taker.settingFlags().Given.Proxy = new(g.Proxy[len(g.Proxy)-1])
		g.Proxy = g.Proxy[:len(g.Proxy)-after]
	}
}
