package htmldoc

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// AttrValue decodes the character references in an attribute's raw value.
func AttrValue(raw []byte) string {
	if bytes.IndexByte(raw, '&') < 0 {
		return string(raw)
	}
	return string(appendUnescaped(make([]byte, 0, len(raw)), raw, true))
}

func appendUnescaped(dst, raw []byte, inAttribute bool) []byte {
	for {
		start := bytes.IndexByte(raw, '&')
		if start < 0 {
			return append(dst, raw...)
		}
		end := start + referenceLength(raw[start:])
		dst = append(dst, raw[:start]...)
		reference := raw[start:end]
		if raw = raw[end:]; inAttribute && isQueryParameter(reference, raw) {
			dst = append(dst, reference...)
		} else {
			dst = append(dst, decodeReference(reference)...)
		}
	}
}

// referenceLength measures the "&name;" or "&#number;" that raw starts with. The semicolon may be missing.
func referenceLength(raw []byte) int {
	end := 1
	if end < len(raw) && raw[end] == '#' {
		end++
	}
	for end < len(raw) && (isLetter(raw[end]) || '0' <= raw[end] && raw[end] <= '9') {
		end++
	}
	if end < len(raw) && raw[end] == ';' {
		end++
	}
	return end
}

// decodeReference answers for the commonest references without allocating.
func decodeReference(reference []byte) string {
	switch string(reference) {
	case "&amp;":
		return "&"
	case "&lt;":
		return "<"
	case "&gt;":
		return ">"
	case "&quot;", "&#34;":
		return `"`
	case "&#39;", "&#039;", "&#x27;":
		return "'"
	case "&nbsp;", "&#160;":
		return "\u00a0"
	}
	return html.UnescapeString(string(reference))
}

// isQueryParameter applies the standard's exception for attributes, which keeps "?a=1&copy=2" and
// "&region" as written: a name counts only when it matches whole, and no "=" follows it.
func isQueryParameter(reference, rest []byte) bool {
	if len(reference) > 1 && reference[1] == '#' {
		return false
	}
	if reference[len(reference)-1] == ';' {
		decoded := decodeReference(reference)
		return len(decoded) > 1 && strings.HasSuffix(decoded, ";")
	}
	return bytes.HasPrefix(rest, []byte("=")) || utf8.RuneCountInString(decodeReference(reference)) > 1
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f' }
