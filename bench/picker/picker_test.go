package main

import (
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/testkit/corpus"
)

func TestSelectorsOutlastABannerAndANewBuild(t *testing.T) {
	r, err := measure(corpus.Dir(t, "text-articles"), 50, 1, edits[0])
	if err != nil || r.pages != 50 || r.found < 48 {
		t.Errorf("%d of %d were found again (%v); lost:\n%s", r.found, r.pages, err, strings.Join(r.lost, "\n"))
	}
}
