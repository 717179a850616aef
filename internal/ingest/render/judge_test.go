package render

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/render/model"
)

func TestRunHasABudgetOfQuestions(t *testing.T) {
	for _, c := range []struct {
		content          string
		asked, overruled int
	}{{`{"reason":"An advert.","real_content":false}`, maxQuestions, maxQuestions}, {"nonsense", maxModelFailures, 0}} {
		var asked atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			asked.Add(1)
			fmt.Fprintf(w, `{"choices":[{"message":{"content":%q}}]}`, c.content)
		}))
		t.Cleanup(server.Close)
		client, err := model.New(model.Config{URL: server.URL, Name: "small"})
		if err != nil {
			t.Fatal(err)
		}
		j, overruled := judge{model: client}, 0
		var w ingest.Warnings
		for range 2 * maxQuestions {
			// By word overlap, this needs a browser.
			if !j.decide(t.Context(), &Comparison{Added: "text", Words: 100, NewWords: 50}, &w).Browser {
				overruled++
			}
		}
		if int(asked.Load()) != c.asked || overruled != c.overruled || len(w.Lines()) != 1 {
			t.Errorf("%s: %d asked, %d overruled, warnings %q", c.content, asked.Load(), overruled, w.Lines())
		}
	}
}
