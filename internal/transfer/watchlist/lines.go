package watchlist

import (
	"regexp"
	"slices"
	"strings"
)

var (
	bullet       = regexp.MustCompile(`^([-*•]|\d+[.)])\s+`)
	markdownLink = regexp.MustCompile(`\[[^]]*]\((\S+)\)`)
	nextAddress  = regexp.MustCompile(`(?i)[,;|](["'<]?https?://)`)
)

// readLines reads a list with an address on each line, as people keep it in their notes.
func readLines(text string) (list List) {
	for i, line := range strings.Split(text, "\n") {
		line = bullet.ReplaceAllString(strings.TrimSpace(line), "")
		words := strings.Fields(nextAddress.ReplaceAllString(markdownLink.ReplaceAllString(line, " $1 "), " $1"))
		if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' || word == "//" }); comment >= 0 {
			words = words[:comment]
		}
		if len(words) == 0 || len(list.Entries) == 0 && len(words) == 1 && isAddressHeading(words[0]) {
			continue
		}
		var addresses, rest []string
		for at, word := range words {
			word = strings.Trim(strings.TrimRight(word, ",;"), `<>"'“”‘’«»„`)
			if hasScheme(word) || at == 0 && isAddress(word) {
				addresses = append(addresses, word)
			} else {
				rest = append(rest, word)
			}
		}
		if addresses == nil {
			list.Entries = append(list.Entries, Entry{Line: i + 1, Address: line, Problem: noAddress})
		}
		for _, address := range addresses {
			e := Entry{Line: i + 1, Address: address}
			if rest != nil {
				e.notef("the rest of the line was left out: %s", strings.Join(rest, " "))
			}
			list.Entries = append(list.Entries, e)
		}
	}
	return list
}

const noAddress = "there is no web address here: write one such as https://example.org"
