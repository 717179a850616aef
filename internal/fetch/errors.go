package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/freshet/freshet/internal/fetch/pace"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// ErrorKind sorts the ways in which a fetch fails.
type ErrorKind int

// The kinds of Error.
const (
	DNS       ErrorKind = iota + 1 // the host name did not resolve
	Connect                        // no connection could be made
	TLS                            // a bad certificate or a failed handshake
	Timeout                        // the request took longer than Profile.Timeout
	Broken                         // a cut or undecodable body, or bad HTTP
	TooLarge                       // the body is over Request.MaxBytes
	Redirects                      // a loop, too many hops or a bad Location
	Guarded                        // a private address that this source may not reach
	Postponed                      // the host asked for a long pause
	Proxy                          // the proxy is out of reach, or has refused
)

// maxCauseLength bounds the part of a message that can quote a server.
const maxCauseLength = 200

// Error is a fetch that gave no usable answer.
type Error struct {
	Kind ErrorKind
	// URL is the hop that failed.
	URL weburl.URL
	// Size is, for TooLarge, the size that the server declared, or 0.
	Size int64
	// RetryAt is, for Postponed, when the host takes requests again.
	RetryAt time.Time
	// Proxy is the host of the proxy that was asked, if the failure came from one.
	Proxy string
	Err   error
}

// Error names the address, without its credentials, then the cause and what to do.
func (e *Error) Error() string { return e.Worded().Error() }

// Worded returns the error as front ends translate it.
func (e *Error) Worded() *problem.Problem {
	cause := describe(e.Err)
	if cause != "" {
		cause = " (" + e.URL.Credentials().Redact(cause) + ")"
	}
	if e.Proxy != "" && (e.Kind == Proxy || e.Kind == Connect) {
		return e.explain().With(e.URL.Redacted(), cause, e.Proxy)
	}
	return e.explain().With(e.URL.Redacted(), cause)
}

func (e *Error) Unwrap() error { return e.Err }

func (e *Error) explain() *problem.Problem {
	switch e.Kind {
	case Proxy:
		return errAtProxy
	case DNS:
		return errNoHost
	case Connect:
		if e.Proxy != "" {
			return errNoConnectionByProxy
		}
		return errNoConnection
	case TLS:
		if _, ok := errors.AsType[*tls.CertificateVerificationError](e.Err); ok {
			return errBadCertificate
		}
		return errNoTLS
	case Timeout:
		return errTimedOut
	case TooLarge:
		return errOverSize
	case Redirects:
		return errBadRedirect
	case Guarded:
		return errByGuard
	case Postponed:
		return errPutOff
	default:
		return errBrokenAnswer
	}
}

func postponedError(u weburl.URL, until time.Time) *Error {
	return &Error{Kind: Postponed, URL: u, RetryAt: until, Err: &pace.PostponedError{Until: until}}
}

// describe puts a cause on one short line, without the socket addresses that surround it.
func describe(err error) string {
	if err == nil {
		return ""
	}
	text := err.Error()
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		text = dns.Err
	} else if errno, ok := errors.AsType[syscall.Errno](err); ok {
		text = errno.Error()
	} else if cert, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		text = strings.TrimPrefix(cert.Err.Error(), "x509: ")
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		text = "it ended too early"
	}
	if len(text) > maxCauseLength {
		text = strings.ToValidUTF8(text[:maxCauseLength], "") + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// classify turns what went wrong in a request to u into an *Error. ctx carries the request's timeout.
func classify(ctx context.Context, u weburl.URL, timeout time.Duration, err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if guard, ok := errors.AsType[*guardError](err); ok {
		return &Error{Kind: Guarded, URL: u, Err: guard}
	}
	kind := kindOf(err)
	if kind != DNS && ctx.Err() != nil {
		kind, err = Timeout, fmt.Errorf("no whole answer in %s", timeout)
	} else if errors.Is(err, context.DeadlineExceeded) {
		// The chain is cut so that callers do not take this for the end of their own context.
		err = errors.New(describe(err))
	}
	return &Error{Kind: kind, URL: u, Err: err}
}

func kindOf(err error) ErrorKind {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return DNS
	}
	// A reset is the same fault whether it arrives just before the dial returns or just after.
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" && !errors.Is(err, syscall.ECONNRESET) {
		return Connect
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		return Timeout
	}
	// Most errors of crypto/tls have no type of their own.
	if text := err.Error(); strings.HasPrefix(text, "tls: ") || strings.HasPrefix(text, "remote error: tls: ") {
		return TLS
	}
	return Broken
}
