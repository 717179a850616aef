package message

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/freshet/freshet/internal/weburl"
)

const (
	// maxLinkBytes leaves room for a link in the smallest message that any channel has.
	maxLinkBytes = 2000
	// Joiner (U+2060) shows nothing, yet keeps a program from recognising the token that it splits.
	Joiner = "\u2060"
)

// OneLine returns at most limit characters of the text, with single spaces, and without the
// characters that control a terminal or reverse the direction of what follows.
func OneLine(text string, limit int) string {
	var line []rune
	space := false
	for _, r := range text {
		switch {
		case unicode.IsSpace(r) || unicode.IsControl(r):
			space = len(line) > 0
		case unicode.Is(unicode.Bidi_Control, r):
		case space:
			line, space = append(line, ' ', r), false
		default:
			line = append(line, r)
		}
		if len(line) > limit {
			return strings.TrimSuffix(string(line[:limit-1]), " ") + "…"
		}
	}
	return string(line)
}

// Join puts a separator between those parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Length counts UTF-16 units, which is the strictest way in which a chat service counts characters.
func Length(text string) int {
	units := 0
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// Unencoded splits what a reader of headers would decode as other text (RFC 2047), line breaks included.
func Unencoded(text string) string { return strings.ReplaceAll(text, "=?", "="+Joiner+"?") }

// safeLink returns an http(s) address with everything percent-encoded that could end a link in
// some markup, or "" for any other address. A masked credential is left out, like a password.
func safeLink(address string) string {
	if parsed, err := weburl.Parse(address); err == nil && parsed.IsMasked() {
		address = parsed.WithoutMasked().String()
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.ContainsAny(u.Host, `<>"'()`) {
		return ""
	}
	u.User = nil
	origin := (&url.URL{Scheme: u.Scheme, Host: u.Host}).String()
	link := []byte(origin)
	for _, c := range []byte(strings.TrimPrefix(u.String(), origin)) {
		if c <= ' ' || c > '~' || strings.IndexByte("\"'<>()[]|\\`", c) >= 0 {
			link = fmt.Appendf(link, "%%%02X", c)
		} else {
			link = append(link, c)
		}
	}
	if len(link) > maxLinkBytes {
		return ""
	}
	return string(link)
}
