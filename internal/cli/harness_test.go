package cli_test

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/cli"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// shell runs commands in process, on a data folder of its own.
type shell struct {
	*testing.T
	variables map[string]string
	input     string
	terminal  bool
}

type result struct {
	status   int
	out, err string
}

type record = map[string]any

func newShell(t *testing.T) *shell {
	t.Parallel()
	return &shell{T: t, variables: map[string]string{"FRESHET_DATA": t.TempDir()}}
}

func (s *shell) runTo(ctx context.Context, out io.Writer, args ...string) result {
	var errors strings.Builder
	streams := cli.Streams{
		In: strings.NewReader(s.input), Out: out, Err: &errors,
		InIsTerminal: s.terminal, OutIsTerminal: s.terminal, ErrIsTerminal: s.terminal,
	}
	status := cli.Main(ctx, args, streams, cli.Env{Version: "v1.2.3", Getenv: func(name string) string { return s.variables[name] }})
	return result{status: status, err: errors.String()}
}

func (s *shell) run(args ...string) result {
	var out strings.Builder
	r := s.runTo(s.Context(), &out, args...)
	r.out = out.String()
	return r
}

// ok returns the output of a command that must succeed, and, when piped, say nothing else.
func (s *shell) ok(args ...string) string {
	s.Helper()
	r := s.run(args...)
	if r.status != cli.ExitDone || r.err != "" && !s.terminal {
		s.Fatalf("%q: %+v", args, r)
	}
	return r.out
}

// fails checks that a command prints nothing but one line of error, which holds the words given.
func (s *shell) fails(status int, words string, args ...string) {
	s.Helper()
	r := s.run(args...)
	if r.status != status || r.out != "" || !strings.HasPrefix(r.err, "freshet: ") || strings.Count(r.err, "\n") != 1 || !strings.Contains(r.err, words) {
		s.Errorf("%q: want status %d and one line with %q, got %+v", args, status, words, r)
	}
}

func (s *shell) decode(lines string) (records []record) {
	s.Helper()
	for line := range strings.Lines(lines) {
		var r record
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			s.Fatalf("%v in %q", err, line)
		}
		records = append(records, r)
	}
	return records
}

func (s *shell) records(args ...string) []record {
	s.Helper()
	return s.decode(s.ok(append(args, "--json")...))
}

// record checks that a command prints one record, with these fields among its own.
func (s *shell) record(fields string, args ...string) {
	s.Helper()
	records := s.records(args...)
	if len(records) != 1 {
		s.Fatalf("%q printed %v", args, records)
	}
	s.has(records[0], fields)
}

// has checks fields that are written as a JSON object, in which null means left out.
func (s *shell) has(got record, fields string) {
	s.Helper()
	for name, want := range s.decode(strings.ReplaceAll(fields, "\n", ""))[0] {
		gotText, _ := json.Marshal(got[name])
		if wantText, _ := json.Marshal(want); string(gotText) != string(wantText) {
			s.Errorf("%s is %s, want %s in %v", name, gotText, wantText, got)
		}
	}
}

func (s *shell) contains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func hoursPage(day string) string {
	return testsite.Page("Hours", "<p>The reading room is open on "+day+" from nine until five, and all are welcome.</p>", "/")
}

// crawled returns a small site that has been read once as the source "town".
func (s *shell) crawled() *testsite.Site {
	s.Helper()
	site := testsite.New(s.T, testsite.Pages{
		"/robots.txt": "User-agent: *\nDisallow: /private\n",
		"/":           testsite.Page("Town & country", "<p>Welcome to the town, its offices and its library.</p>", "/hours", "/hours-copy", "/old", "/private", "/gone"),
		"/hours":      hoursPage("Monday"),
		"/hours-copy": hoursPage("Monday"),
		"/private":    testsite.Page("Private", "<p>The minutes of the closed meeting.</p>"),
	})
	site.Redirect("/old", "/hours", 301)
	s.record(`{"source":"town","status":"completed","new":2,"changed":0,"excluded":2,"failed":1,"error":null}`,
		"crawl", site.URL("/"), "--name", "town")
	return site
}
