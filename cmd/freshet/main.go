// Freshet keeps a copy of web sites and reports what changes in them.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/mattn/go-isatty"

	"github.com/freshet/freshet/internal/cli"
)

// version is set by a release build, with -ldflags "-X main.version=v1.2.3".
var version string

func main() {
	reserve := reserveHeadroom()
	// A closed pipe becomes an error from Write, so that the stores are still closed in order.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	streams := cli.Streams{
		In: os.Stdin, Out: os.Stdout, Err: os.Stderr,
		InIsTerminal: isTerminal(os.Stdin), OutIsTerminal: isTerminal(os.Stdout), ErrIsTerminal: isTerminal(os.Stderr),
	}
	status := cli.Main(untilInterrupted(), os.Args[1:], streams, cli.Env{Version: buildVersion(), Getenv: os.Getenv})
	runtime.KeepAlive(reserve)
	os.Exit(status)
}

// untilInterrupted returns a context that the first signal cancels. The second ends the process.
func untilInterrupted() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		<-signals
		os.Exit(cli.ExitInterrupted)
	}()
	return ctx
}

func isTerminal(f *os.File) bool { return isatty.IsTerminal(f.Fd()) }

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
