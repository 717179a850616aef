package app_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	sdk "github.com/cloudevents/sdk-go/v2/event"
	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// checkCloudEvents holds each event, as logged and as delivered, to the schema, and passes it through the official SDK.
func checkCloudEvents(w *testapp.World, events []event.Event) {
	w.T.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(filepath.Join(corpus.Dir(w.T, "cloudevents"), "cloudevents.schema.json"))
	w.Check(err)
	for _, e := range events {
		logged, err := e.MarshalJSON()
		w.Check(err)
		delivered, err := e.Delivered("all")
		w.Check(err)
		for _, sent := range [][]byte{logged, delivered} {
			var (
				received      sdk.Event
				before, after any
			)
			w.Check(json.Unmarshal(sent, &before))
			if err := schema.Validate(before); err != nil {
				w.T.Errorf("%.200s: %v", sent, err)
			}
			w.Check(received.UnmarshalJSON(sent))
			w.Check(received.Validate())
			again, err := received.MarshalJSON()
			w.Check(err)
			w.Check(json.Unmarshal(again, &after))
			if diff := cmp.Diff(before, after); diff != "" {
				w.T.Errorf("the SDK altered %s of %s:\n%s", e.Type, e.Subject, diff)
			}
		}
	}
}

func TestEveryTypeOfEventIsACloudEvent(t *testing.T) {
	const awkward = `"id2":true,"data":"x","data_base64":"x","specversion":"9","time":"now","dataschema":"a b","größe":"1\u0000\u2028","url":"/k?a=[1]|{é}"`
	kettle := func(price string) string {
		return testapp.DetailPage("Kettle", testapp.Product("Kettle", price, awkward))
	}
	w := testapp.New(t, testapp.Town("/k", "/a", "/b?q=[é]|^"))
	w.Site.Set("/k", kettle("9.99"))
	w.Site.Set("/b?q=[%C3%A9]|^", testapp.Article("Odd address"))
	w.CrawlWith(source.Choices{Org: new("council")})
	w.Site.Set("/k", kettle("8.50"))
	w.Site.Set("/", testapp.Edited("Home", "Closed today.", "/k", "/a"))
	w.Site.Remove("/a")
	w.Full()
	w.Site.Set("/a", testapp.Article("/a"))
	w.Full()
	w.CrawlWith(source.Choices{Ignore: []string{"h1"}, Exclude: w.Patterns("/a")})
	w.Site.Intercept(func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(http.StatusInternalServerError) })
	for range 5 {
		w.Clock.Advance(testapp.Day)
		w.Try(runs.CrawlRequest{RunOptions: source.RunOptions{Full: true}})
	}
	w.Site.Intercept(nil)
	w.Clock.Advance(testapp.Day)
	w.Full()

	const feed = "/feed[1]|?tag[]=a|{b}^&off=5%"
	other := testsite.New(t, nil)
	for _, content := range []string{`<entry><id>1</id><title>A</title></entry>`, `<at:deleted-entry ref="1"/>`} {
		other.Fallback(func(out http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(out, `<feed xmlns:at="http://purl.org/atompub/tombstones/1.0">`+content+`</feed>`)
		})
		w.Run(runs.CrawlRequest{Refs: []string{other.URL(feed)}})
	}

	events, seen := w.Events(), map[event.Type]bool{}
	for _, e := range events {
		seen[e.Type] = true
	}
	for _, kind := range []event.Type{
		event.PageCreated, event.PageChanged, event.PageMissing, event.PageRestored, event.PageRemoved, event.PageReindexed,
		event.ItemCreated, event.ItemChanged, event.ItemRemoved, event.SourceFailing, event.SourceRecovered,
	} {
		if !seen[kind] {
			t.Errorf("no %s was raised", kind)
		}
	}
	checkCloudEvents(w, events)
}

func TestRealPagesAndFeedsGiveCloudEventsAndThenNone(t *testing.T) {
	w := testapp.New(t, nil)
	var request runs.CrawlRequest
	bodies := map[string]string{}
	for name, set := range map[string]struct {
		files string
		kind  source.Kind
	}{"pages-products": {"html/[0-3]*", source.SinglePage}, "pages-recipes": {"html/[a-c]*", source.SinglePage}, "feeds-real": {"*/[A-D]*", source.Feed}} {
		files, err := filepath.Glob(filepath.Join(corpus.Dir(t, name), set.files))
		if w.Check(err); len(files) == 0 {
			t.Fatalf("%s has no %s", name, set.files)
		}
		for _, file := range files {
			body, err := corpus.ReadFile(file)
			w.Check(err)
			path := "/" + filepath.Base(file) + "/"
			w.Site.Set(path, string(body))
			bodies[path], request.Refs = string(body), append(request.Refs, w.Site.URL(path))
			w.Run(runs.CrawlRequest{Refs: []string{w.Site.URL(path)}, Choices: source.Choices{Kind: &set.kind}})
		}
	}
	events := w.Events()
	if len(events) < 2*len(bodies) {
		t.Errorf("%d sources gave only %d events", len(bodies), len(events))
	}
	checkCloudEvents(w, events)

	w.Restart(func() {})
	for path, body := range bodies {
		w.Site.Set(path, body+"\n") // other bytes, so that it is read again
	}
	request.Full = true
	w.Run(request)
	w.WantEvents()
}
