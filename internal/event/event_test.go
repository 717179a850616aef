package event_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

func sample(kind event.Type, title string) event.Event {
	at := time.Date(2027, 1, 5, 10, 12, 44, 5e8, time.FixedZone("", 3600))
	e := event.Origin{Address: "https://shop.example/", Name: "shop"}.New(kind, "https://shop.example/p?a&b", 2, at)
	e.Sequence, e.Subject, e.Kind = 412, "https://shop.example/p?a&b", event.KindPage
	e.Data = event.Data{Text: "<b>", Attributes: event.Attributes{"title": {title, "second"}}, Change: event.Change{Added: "x"}}
	return e
}

func encode(t rapid.TB, e event.Event) (encoded []byte, fields map[string]any) {
	encoded, err := e.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(encoded, &fields)
	}
	if err != nil {
		t.Fatalf("%v: %s", err, encoded)
	}
	return encoded, fields
}

func TestEventsMeetTheCloudEventsSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(filepath.Join(corpus.Dir(t, "cloudevents"), "cloudevents.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range []event.Event{
		sample(event.PageCreated, "Kettle"), sample(event.PageChanged, ""), sample(event.PageRemoved, "\"\n\x00"),
		event.Origin{Address: "http://[::1]:8080/a%20b"}.New(event.SourceFailing, "", 1, time.Unix(1e9, 0)),
	} {
		encoded, fields := encode(t, e)
		if err := schema.Validate(fields); err != nil {
			t.Errorf("%s: %v", encoded, err)
		}
	}
}

func TestEnvelope(t *testing.T) {
	encoded, fields := encode(t, sample(event.PageChanged, " Blue\n kettle "))
	for name, want := range map[string]any{
		"specversion": "1.0", "sequence": "00000000000000000412", "time": "2027-01-05T09:12:44Z", "type": "freshet.page.changed",
		"sourcename": "shop", "revision": 2.0, "baseline": false, "title": "Blue kettle", "org": nil,
	} {
		if fields[name] != want {
			t.Errorf("%s is %v, want %v", name, fields[name], want)
		}
	}
	if bytes.Contains(encoded, []byte(`\u00`)) {
		t.Errorf("HTML is escaped in %s", encoded)
	}
}

// The schema leaves out the rules for extension attributes (CloudEvents 1.0, "Type System").
func TestAnyTitleMakesALegalAttributeAndStaysWholeInData(t *testing.T) {
	legalName := regexp.MustCompile(`^[a-z0-9]+$`)
	rapid.Check(t, func(t *rapid.T) {
		e := sample(event.PageCreated, strings.Repeat(rapid.String().Draw(t, "title"), rapid.IntRange(1, 60).Draw(t, "times")))
		encoded, fields := encode(t, e)
		for name, value := range fields {
			text, _ := value.(string)
			if !legalName.MatchString(name) || strings.ContainsFunc(text, unicode.IsControl) || len([]rune(text)) > 256 {
				t.Fatalf("%s: %q", name, text)
			}
		}
		var back event.Event
		if err := json.Unmarshal(encoded, &back); err != nil || !reflect.DeepEqual(back, e) {
			t.Fatalf("came back as %+v, %v", back, err)
		}
	})
}

// After a restore, a page goes through the same revisions again.
func TestNoTwoEventsShareAnID(t *testing.T) {
	now, origin := time.Unix(1e9, 0), event.Origin{Address: "s"}
	if first, second := origin.New(event.PageChanged, "p", 2, now), origin.New(event.PageChanged, "p", 2, now); first.ID == second.ID || len(first.ID) != 32 {
		t.Errorf("the ids are %q and %q", first.ID, second.ID)
	}
}
