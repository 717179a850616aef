package weburl

import (
	"fmt"
	"strings"
)

// Pattern selects addresses by path and query, as a rule of robots.txt does (RFC 9309 §2.2.3):
// it matches from the start, "*" stands for any text, and a final "$" for the end. The zero value
// matches nothing.
type Pattern struct {
	text     string // as written
	glob     string // respelled as a Target is, but for its wildcards; without the final "$"
	anchored bool
}

// ParsePattern reads a pattern such as "/private/" or "*.pdf$".
func ParsePattern(text string) (Pattern, error) {
	if !strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "*") {
		return Pattern{}, fmt.Errorf("the pattern %q must start with / or *: it is matched against the path, as in /news/ or *.pdf$", text)
	}
	glob, anchored := strings.CutSuffix(text, "$")
	return Pattern{text: text, glob: respell(glob, "$'"), anchored: anchored}, nil
}

// Target is a path and query made ready for matching against many patterns.
type Target struct{ respelled string }

// NewTarget prepares a path and query, such as "/news?p=4".
func NewTarget(requestURI string) Target {
	// A pattern can name a literal "*" or "$" only by its escape; browsers escape "'" in a query.
	return Target{respell(requestURI, "*$'")}
}

// Match reports whether p selects the given path and query.
func (p Pattern) Match(requestURI string) bool { return p.MatchTarget(NewTarget(requestURI)) }

// MatchTarget is Match for a prepared target. It never backtracks: the leftmost place for each
// piece leaves the most room for the next.
func (p Pattern) MatchTarget(target Target) bool {
	piece, glob, more := strings.Cut(p.glob, "*")
	rest, ok := strings.CutPrefix(target.respelled, piece)
	if !ok || p.glob == "" {
		return false
	}
	for more {
		piece, glob, more = strings.Cut(glob, "*")
		if !more && p.anchored {
			return strings.HasSuffix(rest, piece)
		}
		if _, rest, ok = strings.Cut(rest, piece); !ok {
			return false
		}
	}
	return !p.anchored || rest == ""
}

// Len returns how specific p is: its length in bytes, whichever way its escapes were spelled.
func (p Pattern) Len() int {
	if p.anchored {
		return len(p.glob) + len("$")
	}
	return len(p.glob)
}

// String returns the pattern as it was written.
func (p Pattern) String() string { return p.text }

// MarshalText writes the pattern as it was written.
func (p Pattern) MarshalText() ([]byte, error) { return []byte(p.text), nil }

// UnmarshalText reads a pattern as ParsePattern does.
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePattern(string(text))
	return err
}

// PatternTexts returns each pattern as it is written.
func PatternTexts(patterns []Pattern) []string {
	texts := make([]string, len(patterns))
	for i, pattern := range patterns {
		texts[i] = pattern.String()
	}
	return texts
}
