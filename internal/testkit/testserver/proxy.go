package testserver

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The proxies ask for this user and password.
const proxyUser, proxyPassword = "clerk", "s3cret-pass_word"

// Proxy is a running proxy, whose URL holds its password.
type Proxy struct{ *Server }

// Log returns what the proxy has logged, which names the host of each connection that it made.
func (p Proxy) Log() string {
	log, _ := os.ReadFile(filepath.Join(p.dir, "log")) // there is none before the first line
	return string(log)
}

// Tinyproxy starts an HTTP proxy that is the test's alone.
func Tinyproxy(t testing.TB) Proxy {
	t.Helper()
	return startProxy(t, "http", "tinyproxy", func(dir, port string) []string {
		config := filepath.Join(dir, "config")
		check(t, os.WriteFile(config, fmt.Appendf(nil, "Port %s\nListen 127.0.0.1\nLogLevel Connect\nBasicAuth %s %s\n", port, proxyUser, proxyPassword), 0o600))
		return []string{"-d", "-c", config}
	})
}

// SOCKS starts a SOCKS5 proxy that is the test's alone.
func SOCKS(t testing.TB) Proxy {
	t.Helper()
	return startProxy(t, "socks5", "microsocks", func(_, port string) []string {
		return []string{"-i", "127.0.0.1", "-p", port, "-u", proxyUser, "-P", proxyPassword}
	})
}

func startProxy(t testing.TB, scheme, name string, arguments func(dir, port string) []string) Proxy {
	t.Helper()
	program, err := exec.LookPath(name)
	if err != nil {
		check(t, fmt.Errorf("%s is %w", name, ErrNotInstalled))
	}
	port, err := freePort()
	check(t, err)
	dir, address := t.TempDir(), "127.0.0.1:"+port
	s := &Server{
		URL: scheme + "://" + proxyUser + ":" + proxyPassword + "@" + address, dir: dir, signal: "KILL",
		command: append([]string{program}, arguments(dir, port)...),
		ready: func() error {
			conn, err := net.Dial("tcp", address)
			if err != nil {
				return err
			}
			return conn.Close()
		},
	}
	check(t, s.Start())
	t.Cleanup(func() { check(t, s.Stop()) })
	return Proxy{s}
}
