package feed_test

import (
	"path/filepath"
	"testing"

	"github.com/freshet/freshet/internal/corpus"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/weburl"
)

func TestRealFeeds(t *testing.T) {
	type expected struct {
		File    string
		Entries []struct{ ID string }
	}
	for _, c := range corpus.Cases[expected](t, "feeds-real", "expected.jsonl") {
		body, _ := corpus.ReadFile(filepath.Join(corpus.Dir(t, "feeds-real"), c.File))
		got, err := feed.Parse(body, "", weburl.URL{})
		if err != nil || c.Entries != nil && len(got.Items) != len(c.Entries) {
			t.Errorf("%s: %v", c.File, err)
		} else if got.Warnings != nil {
			t.Log(c.File, got.Warnings)
		}
	}
}
