package weburl

import "strings"

const upperHex = "0123456789ABCDEF"

// isUnreserved reports whether c means the same escaped or not (RFC 3986 §2.3).
func isUnreserved(c byte) bool {
	return isLetter(c) || isDigit(c) || c == '-' || c == '.' || c == '_' || c == '~'
}

// isReserved reports whether c may stand in a path or query and mean something else than its
// escape does (RFC 3986 §3.3, §3.4).
func isReserved(c byte) bool {
	switch c {
	case '/', '?', ':', '@', '!', '$', '&', '\'', '(', ')', '*', '+', ',', ';', '=':
		return true
	}
	return false
}

// respell gives each byte of a path and query its one spelling (RFC 3986 §6.2.2): unreserved
// bytes bare, reserved ones as they were unless listed in alsoEscape, all others escaped in
// upper case. It allocates only if something changes.
func respell(s, alsoEscape string) string {
	var out []byte
	copied := 0 // s[:copied] is in out
	for i := 0; i < len(s); {
		c, width := s[i], 1
		if isUnreserved(c) || isReserved(c) && strings.IndexByte(alsoEscape, c) < 0 {
			i++
			continue
		}
		if c == '%' && i+2 < len(s) {
			if high, low := hexValue(s[i+1]), hexValue(s[i+2]); high|low < 16 {
				c, width = high<<4|low, 3
			}
		}
		spelling := []byte{'%', upperHex[c>>4], upperHex[c&15]}
		if isUnreserved(c) {
			spelling = append(spelling[:0], c)
		}
		if string(spelling) != s[i:i+width] {
			out = append(append(out, s[copied:i]...), spelling...)
			copied = i + width
		}
		i += width
	}
	if copied == 0 {
		return s
	}
	return string(out) + s[copied:]
}

// hexValue returns the value of a hexadecimal digit, or 16.
func hexValue(c byte) byte {
	switch lower := c | 0x20; {
	case isDigit(c):
		return c - '0'
	case 'a' <= lower && lower <= 'f':
		return lower - 'a' + 10
	}
	return 16
}
