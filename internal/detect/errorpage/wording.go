package errorpage

import (
	_ "embed"
	"regexp"
	"sync"

	"github.com/freshet/freshet/internal/detect/wordlist"
)

//go:embed wording.txt
var wordingText string

var (
	words         = wordlist.New(wordingText)
	nameSeparator = regexp.MustCompile(` [|·•"-] | :: `)
)

// wording is how one kind of error page speaks; wording.txt explains its parts.
type wording struct {
	kind                    Kind
	sentence, name, support *regexp.Regexp
}

var wordings = sync.OnceValue(func() (all []wording) {
	for kind, prefix := range []string{Challenge: "challenge", Maintenance: "maintenance", NotFound: "missing"} {
		if prefix != "" {
			all = append(all, wording{
				kind:     Kind(kind),
				sentence: regexp.MustCompile(words.Expand(`^{apology}{` + prefix + `Sentence}`)),
				name:     regexp.MustCompile(words.Expand(`^(?:(?:oops|sorry)[,!.]* )?{` + prefix + `Name}[ .!?]*$`)),
				support:  words.Pattern(prefix + "Support"),
			})
		}
	}
	return all
})
