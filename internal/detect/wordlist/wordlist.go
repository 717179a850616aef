// Package wordlist reads the lists of words that Freshet keeps as data.
//
// A list has named regular expressions. One is written "name: pattern", or as "name:" with an
// alternative on each indented line below it. "{name}" in a pattern stands for another of them.
package wordlist

import (
	"regexp"
	"strings"
	"sync"
)

// List is a list of named patterns. Each is compiled when it is first used. It is safe for concurrent use.
type List struct {
	sources  func() map[string]string
	patterns sync.Map
}

// New returns the list in a text.
func New(text string) *List {
	return &List{sources: sync.OnceValue(func() map[string]string { return parse(text) })}
}

func parse(text string) map[string]string {
	sources, name := map[string]string{}, ""
	for line := range strings.SplitSeq(text, "\n") {
		switch {
		case line == "" || line[0] == '#':
		case line[0] != '\t':
			var pattern string
			name, pattern, _ = strings.Cut(line, ":")
			sources[name] = strings.TrimPrefix(pattern, " ")
		case sources[name] == "":
			sources[name] = line[1:]
		default:
			sources[name] += "|" + line[1:]
		}
	}
	return sources
}

var reference = regexp.MustCompile(`\{[a-z][a-zA-Z]*\}`)

// Words returns the alternatives of an entry that is a plain list.
func (l *List) Words(name string) []string { return strings.Split(l.sources()[name], "|") }

// Expand replaces the references in a pattern.
func (l *List) Expand(pattern string) string {
	return reference.ReplaceAllStringFunc(pattern, func(braced string) string {
		if source, found := l.sources()[braced[1:len(braced)-1]]; found {
			return "(?:" + l.Expand(source) + ")"
		}
		return braced // such as the digits in \x{fffc}
	})
}

// Pattern returns the entry with a name. It panics if there is none, as the lists are part of the program.
func (l *List) Pattern(name string) *regexp.Regexp {
	if pattern, found := l.patterns.Load(name); found {
		return pattern.(*regexp.Regexp)
	}
	source, found := l.sources()[name]
	if !found {
		panic("no word list has the name " + name)
	}
	pattern := regexp.MustCompile(l.Expand(source))
	l.patterns.Store(name, pattern)
	return pattern
}
