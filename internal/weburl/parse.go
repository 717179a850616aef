package weburl

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/freshet/freshet/internal/problem"
)

// MaxLength is the most bytes in an address, not counting its fragment. An address is a key in the
// stores, and an entry of an index in PostgreSQL holds 2,704 bytes.
const MaxLength = 2600

var (
	// ErrScheme is the error for an address such as "mailto:…", which names no web page.
	ErrScheme = problem.Phrase("address_scheme", problem.Text{
		EN: "the address must start with http:// or https://",
		IT: "l’indirizzo deve iniziare con http:// o https://",
		RU: "адрес должен начинаться с http:// или https://",
	})
	// ErrTooLong is the error for an address of more than MaxLength bytes.
	ErrTooLong = problem.Phrase("address_too_long", problem.Text{
		EN: "the address is longer than the limit of {1} bytes",
		IT: "l’indirizzo supera il limite di {1} byte",
		RU: "адрес длиннее предела в {1} байт",
	}).With(MaxLength)
)

// Parse reads an absolute http or https address as a browser does.
func Parse(raw string) (URL, error) { return URL{}.Resolve(raw) }

// Resolve returns the address that a link to ref leads to from the page at u.
func (u URL) Resolve(ref string) (URL, error) {
	ref = strings.TrimFunc(ref, func(r rune) bool { return r <= ' ' })
	scheme := schemeOf(ref)
	if scheme != "" && !isWebScheme(scheme) {
		return URL{}, ErrScheme
	}
	// The bound on the whole keeps the slow parser's work small; split enforces the exact one.
	if len(ref) > 4*MaxLength {
		return URL{}, ErrTooLong
	}
	link, fragment, _ := strings.Cut(ref, "#")
	if isPlainFragment(fragment) {
		if href, ok := u.joinPlain(scheme, link); ok {
			return split(href, fragment)
		}
	}
	return u.resolveByStandard(ref)
}

var pathEscapes = sync.OnceValue(func() *whatwg.PercentEncodeSet { return whatwg.PathPercentEncodeSet.Set('^') })

// newStandardParser brings the library up to the current standard, which escapes "^" in a path
// and takes an ASCII host name as it is. The library would refuse one with doubtful Punycode and
// read "-1" as an IP address, so it is shown a stand-in. The parser is for one goroutine.
func newStandardParser() whatwg.Parser {
	var asciiName string
	return whatwg.NewParser(
		whatwg.WithPathPercentEncodeSet(pathEscapes()),
		whatwg.WithPreParseHostFunc(func(_ *whatwg.Url, host string) string {
			if asciiName = strings.ToLower(host); isASCIIName(asciiName) && len(asciiName) == len(host) {
				return "invalid"
			}
			asciiName = ""
			return host
		}),
		whatwg.WithPostParseHostFunc(func(_ *whatwg.Url, host string) string { return cmp.Or(asciiName, host) }),
	)
}

// resolveByStandard runs the whole state machine of the WHATWG URL Standard.
func (u URL) resolveByStandard(ref string) (URL, error) {
	var parsed *whatwg.Url
	var err error
	if u.IsZero() {
		parsed, err = newStandardParser().Parse(ref)
	} else {
		parsed, err = newStandardParser().ParseRef(u.href, ref)
	}
	switch {
	case err != nil && u.IsZero() && schemeOf(ref) == "":
		return URL{}, ErrScheme
	case err != nil:
		return URL{}, errMalformed.With(fmt.Sprintf("%.200q", ref))
	case !isWebScheme(parsed.Scheme()):
		return URL{}, ErrScheme
	}
	return split(parsed.Href(true), parsed.Fragment())
}

// schemeOf returns the scheme that ref starts with, or "".
func schemeOf(ref string) string {
	for i := range len(ref) {
		switch c := ref[i]; {
		case isLetter(c):
		case i > 0 && (isDigit(c) || c == '+' || c == '-' || c == '.'):
		case c == ':':
			return ref[:i]
		default:
			return ""
		}
	}
	return ""
}

func isWebScheme(scheme string) bool {
	return strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http")
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
