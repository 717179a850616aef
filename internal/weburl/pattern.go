package weburl

import (
	"regexp"
	"strings"

	"github.com/freshet/freshet/internal/problem"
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
		return Pattern{}, errPatternStart.With(text)
	}
	glob, anchored := strings.CutSuffix(text, "$")
	return Pattern{text: text, glob: respell(glob, "$'"), anchored: anchored}, nil
}

// Exactly returns the pattern that matches the path and query of one address, whatever signs they hold.
func Exactly(page URL) Pattern {
	pattern, _ := ParsePattern(strings.NewReplacer("*", "%2A", "$", "%24").Replace(page.RequestURI()) + "$") // a path starts with /
	return pattern
}

var (
	// A comma alone is common in addresses, so it counts only next to what starts or ends a pattern.
	severalPatterns   = regexp.MustCompile(`\s[/*]|[,;|](/|\*.|https?://)|[/*$][,;|](\s|$)|[*$][,;|].*/|[\n\t]`)
	regularExpression = regexp.MustCompile(`\w/\.[*+]|\\[.dw/?]|\([^)]*\|.*\)|\{[^}]*,.*\}|\[\w-\w`)
)

// CheckTyped refuses a pattern that a person cannot have meant as it would be read: several in one,
// or one in another syntax. It would match next to nothing.
func (p Pattern) CheckTyped() error {
	switch {
	case regularExpression.MatchString(p.text):
		return errPatternSyntax.With(p.text)
	case severalPatterns.MatchString(p.text):
		return errSeveralPatterns.With(p.text)
	case strings.TrimSpace(p.text) != p.text:
		return errPatternSpace.With(p.text)
	}
	return nil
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

var (
	errPatternStart = problem.Define(problem.Invalid, "pattern_start",
		problem.Text{
			EN: "the pattern {1:q} must start with / or *",
			IT: "il percorso {1:q} deve iniziare con / o *",
			RU: "шаблон {1:q} должен начинаться с / или *",
		},
		problem.Remedy{
			EN: "it is matched against the path, as in /news/ or *.pdf$",
			IT: "si scrive senza host, come /news/ o *.pdf$",
			RU: "он сравнивается с путём, как /news/ или *.pdf$",
		})
	errSeveralPatterns = problem.Define(problem.Invalid, "several_patterns",
		problem.Text{
			EN: "{1:q} looks like several patterns, but would be read as one",
			IT: "{1:q} sembra un elenco di percorsi, ma sarebbe letto come uno solo",
			RU: "{1:q} похоже на несколько шаблонов, но было бы прочитано как один",
		},
		problem.Remedy{
			EN:  "give each separately (in a form, one a line), or put * for a separator that is part of the address",
			IT:  "indicali separatamente (in un modulo, uno per riga), o metti * al posto di un separatore che fa parte dell'indirizzo",
			RU:  "укажите каждый отдельно (в форме — по одному в строке) или замените на * разделитель, который входит в адрес",
			CLI: "give each separately, repeating the flag, or put * for a separator that is part of the address",
		})
	errPatternSyntax = problem.Define(problem.Invalid, "pattern_syntax",
		problem.Text{
			EN: "the pattern {1:q} would be read literally, as only * and a final $ are special",
			IT: "il percorso {1:q} sarebbe letto alla lettera, perché solo * e un $ finale sono speciali",
			RU: "шаблон {1:q} был бы прочитан буквально: особое значение есть только у * и у $ в конце",
		},
		problem.Remedy{
			EN: "write it as /news/* or *.pdf$, and give alternatives separately",
			IT: "scrivilo come /news/* o *.pdf$, e indica le alternative separatamente",
			RU: "запишите его как /news/* или *.pdf$, а варианты укажите отдельно",
		})
	errPatternSpace = problem.Define(problem.Invalid, "pattern_space",
		problem.Text{
			EN: "the pattern {1:q} ends with a space",
			IT: "il percorso {1:q} finisce con uno spazio",
			RU: "шаблон {1:q} заканчивается пробелом",
		},
		problem.Remedy{EN: "remove it, or write it as %20", IT: "toglilo, o scrivilo come %20", RU: "уберите его или запишите как %20"})
)
