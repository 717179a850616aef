package mcp

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestPartsLoseNothingAndSplitNoLetter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"a", "я", "語", " ", "\n", "\n\n"}
	for range 500 {
		var text strings.Builder
		for kinds, n := 1+random.IntN(len(pieces)), random.IntN(200); n > 0; n-- {
			text.WriteString(pieces[random.IntN(kinds)])
		}
		all := parts(text.String(), 20)
		if strings.Join(all, "") != text.String() || slices.ContainsFunc(all, func(part string) bool { return len(part) > 20 || !utf8.ValidString(part) }) {
			t.Fatalf("%q", all)
		}
	}
}

func TestAPageCannotEndItsFence(t *testing.T) {
	var first, second answer
	first.quote("Hello")
	second.quote("%s", first.String())
	text := second.String()
	lines := strings.Split(text, "\n")
	if end := lines[len(lines)-1]; !strings.HasPrefix(end, "</untrusted-web-text") || strings.Count(text, end) != 1 {
		t.Error(text)
	}
}

func TestTimes(t *testing.T) {
	now := time.Date(2027, 1, 8, 0, 0, 0, 0, time.UTC)
	for _, text := range []string{"2027-01-01", "2027-01-01T01:00:00+01:00", "2027-01-01 00:00Z", "2027-01-01T00:00:00", "7d", "168h"} {
		if got, err := timeOf(text, now); err != nil || !got.Equal(now.AddDate(0, 0, -7)) {
			t.Errorf("%s: %s, %v", text, got, err)
		}
	}
	if _, err := timeOf("last week", now); err == nil {
		t.Error("words were taken for a time")
	}
}

func TestAnEditAtTheEndOfALongParagraphIsShown(t *testing.T) {
	long := strings.Repeat("The council meets. ", 200)
	if got := changedLines("@@ -1 +1 @@\n-" + long + "Monday\n+" + long + "Friday\n"); !strings.Contains(got, "[-Monday-]") || !strings.Contains(got, "{+Friday+}") || len(got) > diffBytes {
		t.Error(got)
	}
}
