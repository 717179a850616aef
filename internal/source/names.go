package source

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/freshet/freshet/internal/problem"
)

const maxTags = 50

// TidyName gives one spelling to names that look the same: single spaces, and composed letters.
func TidyName(name string) string { return norm.NFC.String(strings.Join(strings.Fields(name), " ")) }

// isVisible reports whether a character can be seen, or is one of the joiners that some scripts are spelt with.
func isVisible(r rune) bool {
	return unicode.IsGraphic(r) && r != utf8.RuneError || r == '\u200c' || r == '\u200d'
}

// A name is a part of the API's paths and of an export's, and must not pass for a flag.
func fitsName(r rune) bool { return isVisible(r) && r != '/' && r != '\\' }

func fitsTag(r rune) bool { return isVisible(r) && r != ',' }

func isLabel(text string, fits func(rune) bool) bool {
	return text != "" && utf8.RuneCountInString(text) <= maxNameLength && !strings.ContainsFunc(text, func(r rune) bool { return !fits(r) })
}

func labelOf(title string, fits func(rune) bool) string {
	runes := []rune(TidyName(strings.Map(func(r rune) rune {
		if !fits(r) {
			return ' '
		}
		return r
	}, title)))
	return strings.TrimSpace(string(runes[:min(len(runes), maxNameLength)]))
}

// NameOf makes a title fit for the name of a source. It is "" if nothing is left of it.
func NameOf(title string) string { return strings.TrimLeft(labelOf(title, fitsName), "-. ") }

// TagOf makes a title fit for a tag. It is "" if nothing is left of it.
func TagOf(title string) string { return labelOf(title, fitsTag) }

// HasTag reports whether a tag is among these, in any letter case.
func HasTag(tags []string, tag string) bool {
	tag = TidyName(tag)
	return slices.ContainsFunc(tags, func(other string) bool { return strings.EqualFold(other, tag) })
}

// tidyTags keeps each tag once, in its first spelling.
func tidyTags(given []string) []string {
	tags, seen := []string{}, map[string]bool{"": true}
	for tag := range strings.SplitSeq(strings.Join(given, ","), ",") {
		if tag = TidyName(tag); !seen[strings.ToLower(tag)] {
			tags, seen[strings.ToLower(tag)] = append(tags, tag), true
		}
	}
	return tags
}

// Retagged returns tags with some added and some removed.
func Retagged(tags, add, remove []string) []string {
	remove = tidyTags(remove)
	return slices.DeleteFunc(tidyTags(slices.Concat(tags, add)), func(tag string) bool { return HasTag(remove, tag) })
}

func (s *Settings) checkNames() error {
	if !isLabel(s.Name, fitsName) || strings.ContainsAny(s.Name[:1], "-.") {
		return errSourceName.With(s.Name, maxNameLength)
	}
	if len(s.Tags) > maxTags || slices.ContainsFunc(s.Tags, func(tag string) bool { return !isLabel(tag, fitsTag) }) {
		return errTags.With(maxTags, maxNameLength)
	}
	return nil
}

var (
	errSourceName = problem.Define(problem.Invalid, "source_name",
		problem.Text{EN: "{--name} {1:q}", IT: "{--name} {1:q}", RU: "{--name} {1:q}"},
		problem.Remedy{
			EN: "use up to {2} characters in any script, with no slash, and no dot or dash at the start",
			IT: "usa fino a {2} caratteri di qualsiasi alfabeto, senza barre, e senza punto o trattino all’inizio",
			RU: "допустимо до {2} знаков любого алфавита, без косой черты и без точки или дефиса в начале",
		})
	errTags = problem.Define(problem.Invalid, "bad_tags", problem.Text{
		EN: "{--tag}: give up to {1} tags, each of up to {2} visible characters",
		IT: "{--tag}: indica fino a {1} etichette, ciascuna di al massimo {2} caratteri visibili",
		RU: "{--tag}: укажите до {1} меток, в каждой до {2} видимых знаков",
	})
)
