package source_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/freshet/freshet/internal/source"
)

func TestStepsAsPeopleWriteThem(t *testing.T) {
	want := source.Steps{
		{Verb: source.Goto, Target: "/login"},
		{Verb: source.Fill, Target: "#pin", Value: "0123"},
		{Verb: source.Click, Target: "button[type=submit]"},
		{Verb: source.Choose, Target: "#office", Value: "no", Optional: true},
		{Verb: source.Wait, Target: "2s"},
	}
	clean := "- goto: /login\n- fill: {select: \"#pin\", value: 0123}\n- click: button[type=submit]\n- choose: {select: '#office', value: no, optional: true}\n- wait: 2s\n"
	for _, text := range []string{
		clean, want.String(), "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "# Sign in\n---\n\n" + clean + "\n\n",
		"  - Goto: /login\n  - FILL:\n      Select: \"#pin\"\n      value: 0123 # the PIN\n\n  - click: button[type=submit]\n  - choose: {value: no, select: '#office', optional: yes}\n  - wait: 2s",
	} {
		if got, err := source.ParseSteps(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func TestWrongStepsNameTheCauseAndNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"click: a":                              "not a list",
		"- click: #accept":                      "step 1: its selector or value is missing",
		"- wait: 1s\n- press: a":                "step 2: a step is one of",
		"- fill: hunter2":                       "needs a select and a value",
		"- fill: {select: a, hunter2: x}":       "a field other than",
		"- fill: {select: a, value: *hunter2}":  "quotes",
		"- fill: {select: a, value: \"hunter2}": "line 1",
		"- wait: 5":                             "with its unit",
		"- wait: 2h":                            "up to 1m",
		"- goto: file:///hunter2":               "http or https",
		strings.Repeat("- wait: 1s\n", 51):      "limit of 50",
	} {
		if _, err := source.ParseSteps(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestAnyValueSurvivesBeingWrittenOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		steps := source.Steps{{Verb: source.Fill, Target: `a[b="c"]`, Value: rapid.String().Draw(t, "value")}}
		if got, err := source.ParseSteps(steps.String()); err != nil || !slices.Equal(got, steps) {
			t.Fatalf("%s gave %q, %v", steps, got, err)
		}
	})
}

func FuzzParseSteps(f *testing.F) {
	f.Add("- goto: /login\n- fill: {select: \"#user\", value: clerk}\n- scroll: end")
	f.Fuzz(func(t *testing.T, text string) {
		steps, err := source.ParseSteps(text)
		if again, wrong := source.ParseSteps(steps.String()); err == nil && (wrong != nil || len(again) != len(steps)) {
			t.Errorf("%q is written as %q: %v", text, steps, wrong)
		}
	})
}
