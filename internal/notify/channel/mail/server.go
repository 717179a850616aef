package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"net/url"
	"strconv"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"github.com/freshet/freshet/internal/notify/channel"
)

const form = "smtp://USER:PASSWORD@HOST:587?from=ADDRESS, or smtps://… for TLS from the start"

// Server is the operator's mail server.
type Server struct {
	host, user, password string
	port                 int
	implicitTLS          bool
	startTLS             gomail.TLSPolicy
	from                 *netmail.Address
}

// ParseServer reads the value of FRESHET_SMTP.
func ParseServer(text string) (*Server, error) {
	if text == "" {
		return nil, errNoServer
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "smtp" && u.Scheme != "smtps" || len(u.Path) > 1 || u.Fragment != "" {
		return nil, errors.New("FRESHET_SMTP is not a mail server's address: write " + form + ", and percent-encode signs in the password")
	}
	s := &Server{host: u.Hostname(), user: u.User.Username(), implicitTLS: u.Scheme == "smtps", startTLS: gomail.TLSMandatory}
	s.password, _ = u.User.Password()
	port := "587"
	if s.implicitTLS {
		port = "465"
	}
	if s.port, err = strconv.Atoi(cmp.Or(u.Port(), port)); err != nil || s.port < 1 || s.port > 65535 {
		return nil, errors.New("FRESHET_SMTP has no valid port: write " + form)
	}
	// A plus belongs to the address, as in from=me+freshet@example.org.
	query, err := url.ParseQuery(strings.ReplaceAll(u.RawQuery, "+", "%2B"))
	from, startTLS := query.Get("from"), query.Get("starttls")
	query.Del("from")
	query.Del("starttls")
	if err != nil || len(query) > 0 || startTLS != "" && startTLS != "on" && startTLS != "off" {
		return nil, errors.New("FRESHET_SMTP takes only the options from=ADDRESS and starttls=on or off")
	}
	if startTLS == "off" || startTLS == "" && channel.IsLoopback(s.host) {
		s.startTLS = gomail.NoTLS
	}
	if from == "" && strings.Contains(s.user, "@") {
		from = s.user
	}
	if from == "" && channel.IsLoopback(s.host) {
		from = "freshet@localhost"
	}
	if s.from, err = netmail.ParseAddress(from); err != nil {
		return nil, errors.New("FRESHET_SMTP names no valid sender: add ?from=ADDRESS")
	}
	s.from.Name = cmp.Or(s.from.Name, "Freshet")
	return s, nil
}

func (s *Server) client(dial channel.Dial) (*gomail.Client, error) {
	options := []gomail.Option{gomail.WithPort(s.port), gomail.WithTimeout(channel.Timeout), gomail.WithTLSPolicy(s.startTLS), gomail.WithoutNoop()}
	if s.implicitTLS {
		options, dial = append(options, gomail.WithSSL()), s.overTLS(dial)
	}
	options = append(options, gomail.WithDialContextFunc(gomail.DialContextFunc(dial)))
	if s.user != "" {
		options = append(options, gomail.WithSMTPAuthCustom(&signIn{server: s}))
	}
	client, err := gomail.NewClient(s.host, options...)
	if err != nil {
		return nil, fmt.Errorf("FRESHET_SMTP: %w", err)
	}
	return client, nil
}

// overTLS does what the library leaves undone on a connection that it has not made itself.
func (s *Server) overTLS(dial channel.Dial) channel.Dial {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		secure := tls.Client(conn, &tls.Config{ServerName: s.host, MinVersion: tls.VersionTLS12})
		if err := secure.HandshakeContext(ctx); err != nil {
			_ = conn.Close()
			return nil, err
		}
		return secure, nil
	}
}
