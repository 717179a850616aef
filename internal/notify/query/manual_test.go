package query_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/query"
)

func TestExamplesOfTheManual(t *testing.T) {
	page, err := os.ReadFile("../../../docs/queries.md")
	if err != nil {
		t.Fatal(err)
	}
	_, sample, _ := strings.Cut(string(page), "```json")
	var e event.Event
	if err := json.NewDecoder(strings.NewReader(sample)).Decode(&e); err != nil {
		t.Fatal(err)
	}
	code := regexp.MustCompile("`([^`]+)`")
	var header []string
	checked := map[string]int{}
	for line := range strings.Lines(string(page)) {
		cells := strings.Split(strings.Trim(line, "| \n"), " | ")
		if !strings.HasPrefix(line, "|") {
			header = nil
			continue
		} else if header == nil {
			header = cells
			continue
		}
		typed := strings.Trim(cells[0], "`")
		for column, cell := range cells {
			for _, example := range code.FindAllStringSubmatch(cell, -1) {
				checked[header[column]]++
				checkExample(t, header[column], typed, example[1], &e)
			}
		}
	}
	for _, column := range []string{"Matches", "Does not match", "Read as", "Error"} {
		if checked[column] == 0 {
			t.Errorf("no example is under %q", column)
		}
	}
}

func checkExample(t *testing.T, column, typed, example string, e *event.Event) {
	t.Helper()
	switch column {
	case "Matches", "Does not match":
		if got := parse(t, example).Match(query.NewDocument(e)); got != (column == "Matches") {
			t.Errorf("%s: match is %v", example, got)
		}
	case "Read as":
		if got := parse(t, typed).String(); got != example {
			t.Errorf("%s is read as %s, want %s", typed, got, example)
		}
	case "Error":
		if _, err := query.Parse(typed); err == nil || err.Error() != example {
			t.Errorf("%s: got %v, want %s", typed, err, example)
		}
	}
}
