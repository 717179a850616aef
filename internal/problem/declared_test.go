package problem_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	_ "github.com/freshet/freshet/internal/cli" // imports every package that declares a problem
	"github.com/freshet/freshet/internal/problem"
)

func TestEveryProblemIsTranslated(t *testing.T) {
	code, words := regexp.MustCompile(`^[a-z][a-z0-9_]*$`), regexp.MustCompile(`\{[^}]*\}|\PL`)
	for _, d := range problem.Definitions() {
		if !code.MatchString(d.Code) || d.Message.EN == "" {
			t.Errorf("%q needs a code in snake_case, and a message", d.Code)
		}
		for _, text := range []problem.Text{d.Message, d.Remedy.Text()} {
			hasWords := words.ReplaceAllString(text.EN, "") != ""
			for _, translated := range []string{text.IT, text.RU} {
				if (translated == "") != (text.EN == "") || hasWords && translated == text.EN {
					t.Errorf("%s: %q is not translated", d.Code, text.EN)
				} else if !slices.Equal(problem.Placeholders(translated), problem.Placeholders(text.EN)) {
					t.Errorf("%s: %q has other placeholders than %q", d.Code, translated, text.EN)
				}
			}
			if strings.Contains(text.EN, "%s") || strings.Contains(text.EN, "{}") {
				t.Errorf("%s: write the arguments of %q as {1}, {2}", d.Code, text.EN)
			}
		}
	}
}
