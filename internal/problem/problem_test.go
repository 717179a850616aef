package problem_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/problem"
)

var (
	errLarge = problem.Define(problem.Invalid, "test_large",
		problem.Text{EN: "the page {1:q} is over {--max-size}", IT: "la pagina {1:q} supera {--max-size}", RU: "страница {1:q} больше {--max-size}"},
		problem.Remedy{EN: "give {--kind page}", IT: "indica {--kind page}", RU: "укажите {--kind page}", CLI: "run `freshet why {1}`"})
	errIn   = problem.Define(problem.Unreachable, "test_in", problem.Text{EN: "{1}: {2}", IT: "{1}: {2}", RU: "{1}: {2}"})
	errDown = problem.Define(problem.Unavailable, "test_down", problem.Text{EN: "it is down", IT: "è fermo", RU: "не работает"})

	italian = problem.Wording{Language: "it", Capital: true, Field: func(f problem.Field, value string) string {
		return "<" + strings.TrimSpace(string(f)+" "+value) + ">"
	}}
)

func TestEachFrontEndHasItsOwnWordsAlsoAfterStoring(t *testing.T) {
	large := errLarge.With("/a")
	for _, c := range []struct {
		err          error
		cli, italian string
	}{
		{large, "the page \"/a\" is over --max-size: run `freshet why /a`", `La pagina "/a" supera <max-size>: indica <kind page>`},
		{errLarge.With("{--x}"), "the page \"{--x}\" is over --max-size: run `freshet why {--x}`", `La pagina "{--x}" supera <max-size>: indica <kind page>`},
		{fmt.Errorf("3: %w (sic)", errDown), "3: it is down (sic)", "3: è fermo (sic)"},
		{errIn.With(problem.Field("url"), errDown), "--url: it is down", "<url>: è fermo"},
		{problem.Errorf(problem.Invalid, "%w", errDown), "it is down", "È fermo"},
		{io.EOF, "EOF", "EOF"},
	} {
		data, err := json.Marshal(problem.From(c.err))
		back := new(problem.Problem)
		if err := errors.Join(err, json.Unmarshal(data, back)); err != nil {
			t.Fatal(err)
		}
		for _, err := range []error{c.err, back} {
			if err.Error() != c.cli || italian.Text(err) != c.italian || problem.ClassOf(err) != problem.ClassOf(c.err) {
				t.Errorf("%s: got %q and %q, want %q and %q", data, err, italian.Text(err), c.cli, c.italian)
			}
		}
	}
}

func TestAWrappedProblemKeepsItsParts(t *testing.T) {
	p := problem.From(fmt.Errorf("news: %w", errLarge.With("/a")))
	got := fmt.Sprintf("%s|%s|%s|%s", p.Code(), p.Field(), italian.Message(p), italian.Remedy(p))
	if want := `test_large|max-size|news: la pagina "/a" supera <max-size>|Indica <kind page>`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !errors.Is(p, errLarge) || errors.Is(p, errDown) || !errors.Is(errIn.With("a", io.EOF), io.EOF) {
		t.Error("errors.Is does not follow codes and arguments")
	}
	if !problem.Is(errIn.With("a", p), problem.Unreachable) || problem.Is(nil, problem.Internal) {
		t.Error("the class is not that of the outermost problem")
	}
}

func TestOnlyTheOperatorSeesACause(t *testing.T) {
	err := errDown.Because(errors.New("/srv/catalog.db"))
	data, _ := json.Marshal(problem.From(fmt.Errorf("news: %w", err)))
	if err.Error() != "it is down: /srv/catalog.db" || italian.Text(err) != "È fermo" || strings.Contains(string(data), "srv") {
		t.Errorf("got %q, %q and %s", err, italian.Text(err), data)
	}
}

func TestWhatAnotherReleaseStoredStillReads(t *testing.T) {
	for data, want := range map[string]string{
		`"timed out"`: "timed out",
		`{"class":"invalid","code":"gone","args":[{"text":"x"}],"message":"x {2}","remedy":"mend it"}`: "x {2}: mend it",
		`{"class":"invalid","code":"test_large","message":"too large"}`:                                "too large",
	} {
		p := new(problem.Problem)
		if err := json.Unmarshal([]byte(data), p); err != nil || italian.Text(p) != want {
			t.Errorf("%s reads as %q, %v", data, p, err)
		}
	}
}
