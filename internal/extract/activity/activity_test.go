package activity_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/activity"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

// outcome says what a document is taken for, or why it is skipped.
func outcome(t *testing.T, body []byte) string {
	o, err := activity.Parse(body)
	switch {
	case err != nil && activity.Account(body) != "":
		return "a WebFinger answer"
	case err != nil:
		return "skipped: " + err.Error()
	case o.IsActor():
		return "an account"
	case strings.Contains(o.Type, "Collection"):
		return "a collection"
	}
	for len(o.Object) > 0 && (o.Type == "Create" || o.Type == "Update" || o.Type == "Announce") {
		o = o.Object.One()
	}
	if len(o.Object) > 0 || o.IsReference() {
		return "an activity for the inbox"
	}
	item, err := o.Item(o.AttributedTo.One())
	if skip, ok := errors.AsType[activity.SkipError](err); ok && skip != "" {
		return "skipped: " + string(skip)
	}
	if err != nil || item.ID == "" || strings.ContainsRune(item.Text, 0) {
		t.Errorf("%+v, %v", item, err)
	}
	if item.Attributes.First(event.Title) == "" {
		return "an empty post"
	}
	return "a post"
}

func TestEveryRealDocumentIsReadOrSkippedWithAReason(t *testing.T) {
	type line struct{ Document json.RawMessage }
	counts := map[string]int{}
	for _, name := range []string{"activitypub", "activitypub-agpl"} {
		for _, c := range corpus.Cases[line](t, name, "documents.jsonl") {
			counts[outcome(t, c.Document)]++
		}
	}
	if diff := cmp.Diff(map[string]int{
		"a post": 69, "an account": 43, "a WebFinger answer": 6, "a collection": 11, "an activity for the inbox": 60,
		"skipped: the post is not public": 19, `skipped: "ChatMessage" is no type of post`: 2, `skipped: "Tombstone" is no type of post`: 2,
		`skipped: "Group" is no type of post`: 1, `skipped: "Person" is no type of post`: 1,
	}, counts); diff != "" {
		t.Error(diff)
	}
}

const note = `{"id":"https://social.example/n/1","type":"Note","to":["https://www.w3.org/ns/activitystreams#Public"],
	"url":[{"type":"Link","mediaType":"video/mp4","href":"https://social.example/v.mp4"},"https://social.example/@ada/1"],
	"summary":"Weather","published":"2027-01-04T10:00:00.5+01:00","updated":"2027-01-04T09:30:00Z","inReplyTo":null,
	"contentMap":{"it":"<p>Il traghetto <a class='mention hashtag' href='https://social.example/tags/mare'>#<span>mare</span></a></p><p><a href='https://example.org/orari'><span>https://</span>example.org/orari</a><script>x</script></p>"},
	"tag":{"type":"Hashtag","name":"#mare"},"attachment":[{"type":"Document","mediaType":"image/png","url":"https://social.example/a.png"}]}`

func TestAPost(t *testing.T) {
	o, err := activity.Parse([]byte(note))
	if err != nil {
		t.Fatal(err)
	}
	item, err := o.Item(&activity.Object{ID: "https://social.example/users/ada", PreferredUsername: "ada"})
	if err != nil || item.Text != "Il traghetto #mare\nhttps://example.org/orari" {
		t.Errorf("%q, %v", item.Text, err)
	}
	if diff := cmp.Diff(event.Attributes{
		"title": {"Il traghetto #mare"}, "objecturl": {"https://social.example/@ada/1"}, "author": {"@ada@social.example"}, "language": {"it"},
		"published": {"2027-01-04T09:00:00Z"}, "updated": {"2027-01-04T09:30:00Z"}, "edited": {"true"}, "contentwarning": {"Weather"},
		"links": {"https://example.org/orari"}, "categories": {"mare"}, "attachments": {"photo"}, "imageurl": {"https://social.example/a.png"},
	}, item.Attributes); diff != "" {
		t.Error(diff)
	}
}

func TestObjections(t *testing.T) {
	for fields, want := range map[string]string{
		`"summary":"<p>Hello. #NoBot, please</p>"`:   "#nobot",
		`"tag":[{"type":"Hashtag","name":"nobot"}]`:  "#nobot",
		`"indexable":false`:                          "indexable=false",
		`"summary":"#nobotany and nobot"`:            "",
		`"tag":[{"type":"Mention","name":"nobot"}]`:  "",
		`"indexable":null,"discoverable":false`:      "",
		`"indexable":{"odd":[1]},"summary":{"a":[]}`: "",
	} {
		if o, err := activity.Parse([]byte(`{"type":"Person",` + fields + `}`)); err != nil || o.Objection() != want {
			t.Errorf("%s: want %q, %v", fields, want, err)
		}
	}
}

func TestADocumentOfTooManyValuesIsRefused(t *testing.T) {
	inner := `{"to":[` + strings.Repeat(`"",`, 199) + `""]},`
	if _, err := activity.Parse([]byte(`{"type":"Create","object":[` + strings.Repeat(inner, 150) + `""]}`)); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(note))
	f.Add([]byte(`{"type":"Announce","object":{"type":"Create","object":` + note + `}}`))
	f.Fuzz(func(t *testing.T, body []byte) { outcome(t, body) })
}
