package event_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/event"
)

func deliver(t *testing.T, e event.Event) (got event.Event) {
	t.Helper()
	encoded, err := e.Delivered("deals")
	if err == nil {
		err = json.Unmarshal(encoded, &got)
	}
	if err != nil || len(encoded) > event.MaxDeliveredBytes {
		t.Fatalf("%d bytes: %v", len(encoded), err)
	}
	return got
}

func TestADeliveredEventIsWholeUpToTheLimit(t *testing.T) {
	e := sample(event.PageChanged, "Kettle")
	encoded, _ := e.Delivered("deals")
	e.Data.Text += strings.Repeat("x", event.MaxDeliveredBytes-len(encoded))
	got := deliver(t, e)
	if e.Subscription = "deals"; !reflect.DeepEqual(got, e) {
		t.Error("an event at the limit was changed")
	}
	if e.Data.Text += "x"; !deliver(t, e).Truncated {
		t.Error("an event over the limit is not truncated")
	}
}

func TestShorteningKeepsWhatMattersAndLeavesTheOriginal(t *testing.T) {
	long := strings.Repeat("é\x01\"", 50_000)
	for name, grow := range map[string]func(*event.Data){
		"text":   func(d *event.Data) { d.Text = long },
		"change": func(d *event.Data) { d.Change = event.Change{Added: long, Removed: long, Diff: long} },
		"value":  func(d *event.Data) { d.Attributes["a"], d.Previous["a"] = []string{long}, []string{long} },
		"values": func(d *event.Data) { d.Attributes["a"] = slices.Repeat([]string{"value"}, 20_000) },
		"name":   func(d *event.Data) { d.Attributes[strings.Repeat("a", 70_000)] = []string{"value"} },
		"names": func(d *event.Data) {
			for i := range 3000 {
				d.Attributes[fmt.Sprint("a", i)] = []string{"value"}
			}
		},
	} {
		e := sample(event.ItemChanged, "Kettle")
		e.Data.Attributes["offersprice"], e.Data.Previous = []string{"9"}, event.Attributes{"offersprice": {}}
		grow(&e.Data)
		before := fmt.Sprint(e)
		got := deliver(t, e)
		if !got.Truncated || got.ID != e.ID || got.Data.Attributes.First("title") != "Kettle" || got.Data.Attributes.First("offersprice") != "9" ||
			got.Data.Previous["offersprice"] == nil || !strings.HasPrefix(e.Data.Text, strings.TrimSuffix(got.Data.Text, "…")) || fmt.Sprint(e) != before {
			t.Errorf("%s: came as %.300s", name, fmt.Sprint(got))
		}
	}
}

func TestAnEnvelopeOverTheLimitIsRefused(t *testing.T) {
	e := sample(event.PageCreated, "Kettle")
	e.Subject = strings.Repeat("x", event.MaxDeliveredBytes)
	if _, err := e.Delivered("deals"); err == nil || !strings.Contains(err.Error(), "64000") {
		t.Error(err)
	}
}
