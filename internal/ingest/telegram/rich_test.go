package telegram

import (
	"encoding/json"
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/post"
	"github.com/freshet/freshet/internal/notify/channel/telegram"
)

func TestARichMessageIsAPost(t *testing.T) {
	var m telegram.Message
	err := json.Unmarshal([]byte(`{"message_id":7,"date":1800000000,"chat":{"id":-1001,"type":"channel"},"rich_message":{"blocks":[
		{"type":"heading","size":1,"text":"Pool closed"},
		{"type":"paragraph","text":["See the ",{"type":"url","url":"https://town.example/pool","text":{"type":"bold","text":["notice"]}},
			" on 10",{"type":"superscript","text":"4"}," litres ",{"type":"hashtag","text":"#pool","hashtag":"pool"}]},
		{"type":"list","items":[{"label":"1.","blocks":[{"type":"paragraph","text":"Monday"}]},{"label":"2.","blocks":[{"type":"paragraph","text":"Friday"}]}]},
		{"type":"table","cells":[[{"text":"9"},{},{"text":"17"}]]},
		{"type":"details","summary":"Why","blocks":[{"type":"kind_to_come","text":"A leak"}]},
		{"type":"photo","photo":[{"file_id":"x"}],"caption":{"text":"The pool","credit":"Town hall"}}]}}`), &m)
	if err != nil {
		t.Fatal(err)
	}
	item, ok := Item(&m, "town")
	const want = "Pool closed\nSee the notice on 10^4 litres #pool\nMonday\nFriday\n9 17\nWhy\nA leak\nThe pool\nTown hall"
	if !ok || item.Text != want {
		t.Errorf("the text is %q", item.Text)
	}
	for name, want := range map[string]string{
		event.Title: "Pool closed", post.Links: "https://town.example/pool", event.Categories: "pool", post.Attachments: "photo",
	} {
		if got := item.Attributes.First(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}
