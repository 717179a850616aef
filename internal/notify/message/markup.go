package message

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
)

// webAddress matches an http(s) address up to the first sign that could close or open a link in some markup.
var webAddress = regexp.MustCompile(`(?i)\bhttps?://[\pL\pN][\pL\pN-]*(\.[\pL\pN-]+)*(:\d+)?([/?#][^\s\pZ<>"\[\]|\\` + "`" + `]*)?`)

// Parts yields a text piece by piece, and whether each is an http(s) address.
func Parts(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		end := 0
		for _, at := range webAddress.FindAllStringIndex(text, -1) {
			if at[0] > end && !yield(text[end:at[0]], false) || !yield(text[at[0]:at[1]], true) {
				return
			}
			end = at[1]
		}
		if end < len(text) {
			yield(text[end:], false)
		}
	}
}

// aroundAddresses changes the rest of a text. Chats make a link of an address by themselves, and
// anything that is put into one breaks it.
func aroundAddresses(text string, change func(string) string) string {
	var out strings.Builder
	for part, isAddress := range Parts(text) {
		if !isAddress {
			part = change(part)
		}
		out.WriteString(part)
	}
	return out.String()
}

// Inert splits what chat services find in plain text by themselves: an @mention, a /command, and
// an address that is not http(s).
func Inert(text string) string { return aroundAddresses(text, split) }

func split(text string) string {
	var out strings.Builder
	previous := ' '
	for i, r := range text {
		out.WriteRune(r)
		inWord := unicode.IsLetter(previous) || unicode.IsDigit(previous)
		rest := text[i:]
		switch {
		case r == '@' && (!inWord || previous > unicode.MaxASCII),
			r == '/' && !inWord && !strings.ContainsRune("/<>", previous) && len(rest) > 1 && rest[1] != ' ' && rest[1] != '/',
			strings.HasPrefix(rest, "://"):
			out.WriteString(Joiner)
		}
		previous = r
	}
	return out.String()
}

// Markdown is the style of chats that honour a backslash before a sign.
func Markdown() Style {
	// The title stays outside the link, in whose label Discord would show the backslashes.
	return Style{Text: escapeMarkdown, Link: func(title, address string) string { return escapeMarkdown(title) + " [open](" + address + ")" }}
}

func escapeMarkdown(text string) string {
	text = aroundAddresses(text, func(part string) string {
		var out strings.Builder
		for _, r := range split(part) {
			if strings.ContainsRune("\\*_~`|<>[]#", r) {
				out.WriteByte('\\')
			}
			out.WriteRune(r)
		}
		return out.String()
	})
	if strings.HasPrefix(text, "-") {
		return `\` + text
	}
	return text
}
