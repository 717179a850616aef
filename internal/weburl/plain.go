package weburl

import (
	"strconv"
	"strings"
)

// joinPlain resolves a link, given without its fragment, that the standard would only join to
// the base and not rewrite. Nearly all links are such. It declines whenever in doubt.
func (u URL) joinPlain(scheme, link string) (href string, ok bool) {
	switch {
	case scheme != "":
		rest, ok := strings.CutPrefix(link[len(scheme):], "://")
		if !ok {
			return "", false
		}
		return joinPlainAbsolute(scheme, rest)
	case u.IsZero():
		return "", false
	case link == "":
		return u.href, true
	case strings.HasPrefix(link, "//"):
		return joinPlainAbsolute(u.Scheme(), link[len("//"):])
	}

	keep := int(u.path)
	switch link[0] {
	case '/':
	case '?':
		keep = int(u.query)
	default:
		var folder string
		folder, link = climb(u.Folder(), link)
		keep += len(folder)
	}
	if !isPlainRequestURI(link) {
		return "", false
	}
	return u.href[:keep] + link, true
}

// joinPlainAbsolute is joinPlain for what follows "scheme://". The result is a copy, so that a
// queued address does not keep the page it was found on in memory.
func joinPlainAbsolute(scheme, rest string) (href string, ok bool) {
	host, path, _ := strings.Cut(rest, "/")
	if scheme != "https" && scheme != "http" || !isPlainHost(host) || !isPlainRequestURI(path) {
		return "", false
	}
	return scheme + "://" + host + "/" + path, true
}

// climb applies the "./" and "../" at the start of link to folder.
func climb(folder, link string) (newFolder, rest string) {
	for {
		switch {
		case strings.HasPrefix(link, "./"):
			link = link[len("./"):]
		case strings.HasPrefix(link, "../"):
			link = link[len("../"):]
			if folder != "/" {
				folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1]
			}
		default:
			return folder, link
		}
	}
}

func isPlainHost(host string) bool {
	name, port, hasPort := strings.Cut(host, ":")
	if hasPort {
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || port[0] == '0' || n == 80 || n == 443 {
			return false
		}
	}
	if isASCIIName(name) {
		return true
	}
	return isIP(name) // which netip reads only in its usual spelling
}

// isASCIIName reports whether name is a host name in lower case. One whose last label starts
// with a digit does not count: the standard may read it as IPv4, in one of many spellings.
func isASCIIName(name string) bool {
	for i := range len(name) {
		if c := name[i]; !isUnreserved(c) || 'A' <= c && c <= 'Z' {
			return false
		}
	}
	name = strings.TrimSuffix(name, ".")
	lastLabel := name[strings.LastIndexByte(name, '.')+1:]
	return lastLabel != "" && !isDigit(lastLabel[0])
}

// isPlainRequestURI reports whether s has nothing to escape and no segment that may be "." or "..".
func isPlainRequestURI(s string) bool {
	inPath := true
	for i := range len(s) {
		c := s[i]
		if inPath && (c == '.' || c == '%') && (i == 0 || s[i-1] == '/') {
			if c == '.' || strings.HasPrefix(s[i:], "%2e") || strings.HasPrefix(s[i:], "%2E") {
				return false
			}
		}
		switch {
		case isUnreserved(c), c == '%':
		case c == '?':
			inPath = false
		case c == '\'', !isReserved(c):
			return false
		}
	}
	return true
}

func isPlainFragment(s string) bool {
	for i := range len(s) {
		if c := s[i]; c <= ' ' || c > '~' || c == '"' || c == '<' || c == '>' || c == '`' {
			return false
		}
	}
	return true
}
