package pages_test

import (
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
)

func TestASourcesNameInPlaceOfAnAddressIsCalledThat(t *testing.T) {
	for _, name := range []string{"town", "Town hall"} {
		t.Run(name, func(t *testing.T) {
			w := testapp.New(t, testapp.Town())
			w.Run(runs.CrawlRequest{Refs: []string{w.Start}, Choices: source.Choices{Name: &name}})
			_, err := w.App.Pages.Why(t.Context(), name)
			if err == nil || !strings.Contains(err.Error(), name+" is the name of a source") || !strings.Contains(err.Error(), w.Site.URL("/")) {
				t.Error(err)
			}
		})
	}
}
