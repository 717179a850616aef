package feed

import (
	"strings"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// MaxExpansion bounds the bytes that the entities which a feed declares may add to it.
const MaxExpansion = 1 << 20

// entities holds what a document's DTD declares.
type entities struct {
	values   map[string]string
	expanded int
}

// declare notes an internal entity. Its value is expanded at once, from earlier ones, so none can
// refer to itself. An external entity stays undeclared.
func (r *reading) declare(text string) {
	rest, isEntity := strings.CutPrefix(text, "<!ENTITY")
	quote := strings.IndexAny(rest, `"'`)
	if !isEntity || quote < 0 {
		return
	}
	words := strings.Fields(rest[:quote])
	if len(words) != 1 {
		r.warn(errExternalEntity)
		return
	}
	if r.entities.values == nil {
		r.entities.values = map[string]string{}
	}
	value, _, _ := strings.Cut(rest[quote+1:], rest[quote:quote+1])
	r.entities.values[words[0]] = r.unescape(value)
}

// unescape decodes XML's references, HTML's, which feeds use undeclared, and the document's own.
func (r *reading) unescape(s string) string {
	return replaceReferences(s, func(reference string) string {
		value, declared := r.entities.values[reference[1:len(reference)-1]]
		if !declared {
			return standardReference(reference)
		}
		if r.entities.expanded+len(value) > MaxExpansion {
			r.warn(errExpansion)
			clear(r.entities.values)
			return reference
		}
		r.entities.expanded += len(value)
		return value
	})
}

func standardReference(reference string) string {
	if reference == "&#0;" {
		return ""
	}
	return withoutControls(htmldoc.AttrValue([]byte(reference)))
}

// replaceReferences replaces each "&name;". Any other "&" is text, as in "?a=1&copy=2".
func replaceReferences(s string, replacement func(reference string) string) string {
	if !strings.Contains(s, "&") {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for {
		start := indexOrEnd(s, "&")
		out.WriteString(s[:start])
		if s = s[start:]; s == "" {
			return out.String()
		}
		end := 1
		for end < min(len(s), maxName) && (s[end] == '#' || isNameByte(s[end], false)) {
			end++
		}
		if end < len(s) && s[end] == ';' {
			end++
			out.WriteString(replacement(s[:end]))
		} else {
			out.WriteString(s[:end])
		}
		s = s[end:]
	}
}
