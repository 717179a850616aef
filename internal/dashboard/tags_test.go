package dashboard_test

import (
	"net/url"
	"testing"

	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
)

func TestSourcesAreFoundAndPausedByTag(t *testing.T) {
	w := newWorld(t)
	_, err := w.app.Sources.Add(t.Context(), sources.NewSource{
		Address: w.site.URL("/kettle"), Choices: source.Choices{Kind: new(source.SinglePage), Name: new("Чайник #2?"), Tags: []string{"Open calls"}},
	})
	w.check(err)
	admin := w.admin()
	admin.get("/sources?tag=other").lacks("Чайник")
	admin.get("/sources/" + url.PathEscape("Чайник #2?")).is(200).has("Open calls")
	admin.post("/tag/pause", "tag", "open calls", "paused", "true")
	admin.get("/sources?tag=open+calls&condition=paused").has("Чайник")
}
