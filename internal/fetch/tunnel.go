package fetch

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	xproxy "golang.org/x/net/proxy"

	"github.com/freshet/freshet/internal/problem"
)

var errTunnel = problem.Phrase("proxy_tunnel",
	problem.Text{
		EN: "the proxy {1} gives no connection to {2} ({3}); to connect directly, add that host to NO_PROXY",
		IT: "il proxy {1} non apre una connessione a {2} ({3}); per collegarti direttamente, aggiungi quell’host a NO_PROXY",
		RU: "прокси {1} не соединяет с {2} ({3}); чтобы подключаться напрямую, добавьте этот хост в NO_PROXY",
	})

// tunnelFor returns the proxy for a connection that is not HTTP, or nil. The variables are meant for HTTP alone.
func (p *Proxies) tunnelFor(address string) *url.URL {
	if p.named == nil {
		return nil
	}
	return p.choose("https", address)
}

func (f *Fetcher) tunnel(ctx context.Context, proxy *url.URL, guarded bool, network, address string) (net.Conn, error) {
	hostname, _, err := net.SplitHostPort(address)
	if err == nil && guarded {
		err = f.guardName(ctx, hostname)
	}
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	open := f.connect
	if strings.HasPrefix(proxy.Scheme, "socks") {
		open = f.socks
	}
	conn, err := open(ctx, proxy, network, address)
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err // the message names both ends already
	}
	if err != nil {
		return nil, errTunnel.With(proxy.Host, address, errors.New(describe(err)))
	}
	return conn, nil
}

func (f *Fetcher) socks(ctx context.Context, proxy *url.URL, network, address string) (net.Conn, error) {
	tunnel, err := xproxy.FromURL(proxy, f.dialer())
	if err != nil {
		return nil, err
	}
	return tunnel.(xproxy.ContextDialer).DialContext(ctx, network, address)
}

// connect opens a tunnel through an HTTP proxy (RFC 9110 §9.3.6).
func (f *Fetcher) connect(ctx context.Context, proxy *url.URL, network, address string) (net.Conn, error) {
	conn, err := f.dialer().DialContext(ctx, network, net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), map[string]string{"http": "80", "https": "443"}[proxy.Scheme])))
	if err != nil {
		return nil, err
	}
	if proxy.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: proxy.Hostname(), RootCAs: f.roots, MinVersion: tls.VersionTLS12})
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if password, _ := proxy.User.Password(); proxy.User != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	// A mail server speaks first, so its greeting may come with the proxy's answer.
	t := &tunnelConn{conn, bufio.NewReader(conn)}
	if err = request.Write(conn); err == nil {
		err = readConnected(t.reader)
	}
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return t, nil
}

// readConnected reads the answer to CONNECT, and nothing after it.
func readConnected(r *bufio.Reader) error {
	var head []byte
	for len(head) < maxHeaderBytes {
		line, err := r.ReadSlice('\n')
		if err != nil {
			return err
		}
		if head = append(head, line...); len(bytes.TrimSpace(line)) == 0 {
			break
		}
	}
	answer, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(head)), nil)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return &tunnelError{answer.StatusCode}
	}
	return nil
}

type tunnelConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c *tunnelConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
