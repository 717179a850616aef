package event_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/freshet/freshet/internal/event"
)

const foreignStart = `{"specversion":"1.0","id":"7","source":"/till","type":"com.example.sale"`

func TestDecodeMakesAttributesOfAnyData(t *testing.T) {
	const data = `{"text":"Sold","offers":[{"price":19.90},{"price":"25"}],"Source":"web","gift":true,"none":null}`
	e, err := event.Decode([]byte(foreignStart + `,"shop":"Trento","pageid":"forged","freshetkey":"forged","sequence":"9","data":` + data + `}`))
	if err != nil {
		t.Fatal(err)
	}
	want := event.Event{ID: "7", Source: "/till", Type: "com.example.sale", Data: event.Data{
		Text: "Sold", Payload: json.RawMessage(data),
		Attributes: event.Attributes{"offersprice": {"19.90", "25"}, "propsource": {"web"}, "gift": {"true"}, "shop": {"Trento"}},
	}}
	if diff := cmp.Diff(want, e); diff != "" {
		t.Error(diff)
	}
}

func TestDecodeNamesWhatIsWrong(t *testing.T) {
	for input, words := range map[string]string{
		`[]`:   "JSON object",
		`null`: "no specversion",
		`{"specversion":"1.0","source":"/","type":"t"}`:                                     "no id",
		`{"specversion":"1.0","id":7,"source":"/","type":"t"}`:                              "id must be a string",
		`{"specversion":"0.3","id":"7","source":"/","type":"t"}`:                            "only 1.0",
		foreignStart + `,"subject":"a\nb"}`:                                                 "one line",
		foreignStart + `,"time":"today"}`:                                                   "RFC 3339",
		foreignStart + `,"data":{"` + strings.Repeat("a", 201) + `":{"b":null}}}`:           "200 bytes",
		foreignStart + `,"data_base64":"AA=="}`:                                             "data_base64",
		foreignStart + `,"data":` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + `}`: "32 levels",
		foreignStart + `,"data":"` + strings.Repeat("a", event.MaxForeignBytes) + `"}`:      "limit",
	} {
		if _, err := event.Decode([]byte(input)); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%.100s: %v, want %q", input, err, words)
		}
	}
}

// With the name read again for each value, this would take hours.
func TestDecodeReadsALongNameOnce(t *testing.T) {
	const values = 200_000
	e, err := event.Decode([]byte(foreignStart + `,"data":{"` + strings.Repeat("-", 500_000) + `a":[` + strings.Repeat("1,", values-1) + `1]}}`))
	if err != nil || len(e.Data.Attributes["a"]) != values {
		t.Errorf("%d values: %v", len(e.Data.Attributes["a"]), err)
	}
}

// Whatever is accepted can be written, and reads back as the same event.
func FuzzDecode(f *testing.F) {
	f.Add(foreignStart + `,"title":"Kettle","data":{"text":"a","attributes":{"offers.price":["1"]},"previous":{"offersprice":[]}}}`)
	f.Add(foreignStart + `,"time":"2027-01-05T09:12:44+01:00","data":[1,{"a\"b":2}]}`)
	f.Fuzz(func(t *testing.T, input string) {
		e, err := event.Decode([]byte(input))
		if err != nil {
			return
		}
		written, err := json.Marshal(e)
		if err != nil {
			t.Fatal(err)
		}
		var again event.Event
		if err := json.Unmarshal(written, &again); err != nil || again.ID != e.ID || !again.Time.Equal(e.Time) || len(again.Data.Attributes) != len(e.Data.Attributes) {
			t.Fatalf("%s reads back as %+v: %v", written, again, err)
		}
	})
}
