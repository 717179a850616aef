package cli_test

import (
	"strings"
	"testing"
)

func TestTheManPageHasCommandsFlagsAndExamples(t *testing.T) {
	page := newShell(t).ok("man")
	for _, want := range []string{".TH FRESHET 1", `.SS \&sub add`, `\-\-accept\-removals`, `\-\-only \(aq/news/*\(aq`} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
