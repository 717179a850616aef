package weburl

import (
	"net/netip"
	"strings"
	"unicode"
)

// ParseTyped reads an address as a person types it. Without a scheme it means https, but http
// for localhost, an IP address, or a port other than 443. What a browser would quietly repair
// into another address, such as "http//example.org", is an error that says what to type.
func ParseTyped(text string) (URL, error) {
	text = Unquoted(text)
	if err := findTypo(text); err != nil {
		return URL{}, err
	}
	u, err := parseWithAnyScheme(text)
	if err != nil {
		return URL{}, err
	}
	if name := u.Hostname(); !isHostname(name) {
		return URL{}, errHostName.With(name)
	}
	return u, nil
}

func findTypo(text string) error {
	if text == "" {
		return errEmpty
	}
	if strings.ContainsFunc(text, unicode.IsSpace) {
		return errSpace.With(text)
	}
	if strings.ContainsAny(text[:1], `/\.~`) && !strings.HasPrefix(text, "//") {
		return errPath.With(text)
	}
	if at := strings.IndexAny(text, "@:/?#"); at >= 0 && text[at] == '@' {
		return errMailbox.With(text)
	}
	return findSchemeTypo(text)
}

func findSchemeTypo(text string) error {
	end := strings.IndexAny(text, `:;/\`)
	if end <= 0 {
		return nil
	}
	word, rest := text[:end], strings.TrimLeft(text[end:], `:;/\`)
	separator := text[end : len(text)-len(rest)]
	switch {
	case isWebScheme(word) && rest == "":
		return errNoHost.With(text)
	case isWebScheme(word) && separator != "://":
		return errMistyped.With(text, word+"://"+rest)
	case isWebScheme(word) && isWebScheme(schemeOf(rest)):
		return errTwoSchemes.With(text, rest)
	case separator == "//" && !strings.Contains(word, "."):
		return errMistyped.With(text, "https://"+rest)
	case isWebScheme(word), separator[0] != ':', schemeOf(text) == "":
		return nil
	case separator == ":" && (strings.Contains(word, ".") || rest != "" && isDigit(rest[0])):
		return nil // a host and its port
	}
	return errOtherScheme.With(text, word+separator, ErrScheme)
}

func parseWithAnyScheme(text string) (URL, error) {
	if isWebScheme(schemeOf(text)) {
		return Parse(text)
	}
	text = strings.TrimPrefix(text, "//")
	secure, err := Parse("https://" + text)
	if err != nil {
		return URL{}, err
	}
	plain, err := Parse("http://" + text)
	name := secure.Hostname()
	switch {
	case strings.HasSuffix(plain.Host(), ":443"):
		return secure, nil
	case hasPort(secure), isIP(name), name == "localhost", strings.HasSuffix(name, ".localhost"):
		return plain, err
	}
	return secure, nil
}

func hasPort(u URL) bool {
	return strings.LastIndexByte(u.Host(), ':') > strings.LastIndexByte(u.Host(), ']')
}

func isIP(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil
}

// isHostname is stricter than the URL Standard, which lets "example,org" and "example..org" pass.
func isHostname(name string) bool {
	for label := range strings.SplitSeq(strings.TrimSuffix(name, "."), ".") {
		if label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return isIP(name)
		}
	}
	return true
}

// Unquoted returns an address without the quotation marks or angle brackets that it was pasted in.
func Unquoted(text string) string {
	isMark := func(r rune) bool { return unicode.Is(unicode.Quotation_Mark, r) || r == '<' || r == '>' }
	text = strings.TrimSpace(text)
	if rest := strings.TrimLeftFunc(text, isMark); rest != text {
		return strings.TrimSpace(strings.TrimRightFunc(rest, isMark))
	}
	return text
}
