package tgpreview_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/tgpreview"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

func TestSavedPages(t *testing.T) {
	type expected struct {
		File      string
		Posts     []string
		Datetimes []time.Time
	}
	for _, c := range corpus.Cases[expected](t, "telegram", "expected.jsonl") {
		body, err := corpus.ReadFile(filepath.Join(corpus.Dir(t, "telegram"), c.File))
		if err != nil {
			t.Fatal(err)
		}
		page, _ := tgpreview.Parse(body)
		if len(page.Posts) != len(c.Posts) {
			t.Fatalf("%s: %d posts, want %d", c.File, len(page.Posts), len(c.Posts))
		}
		for i, p := range page.Posts {
			hasText := p.Item.Text != "" || p.Item.Attributes["attachments"] != nil
			if p.Item.ID != c.Posts[i] || p.Item.Attributes.First(event.Published) != c.Datetimes[i].UTC().Format(time.RFC3339) || !hasText {
				t.Errorf("%s: got %+v, want %s at %s", c.File, p.Item, c.Posts[i], c.Datetimes[i])
			}
		}
	}
}

// The labels break the line at every tag, so texts are compared without their white space. They
// give a poll no text, where we read its question and answers.
func TestLabelledPosts(t *testing.T) {
	type labelled struct {
		ID, HTML string
		Expected any
	}
	dense := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, c := range corpus.Cases[labelled](t, "telegram-lgpl", "cases.jsonl") {
		page, err := tgpreview.Parse([]byte(c.HTML))
		want, _ := c.Expected.(map[string]any)
		if want["id"] == nil {
			if len(page.Posts) > 0 || want == nil && err != nil {
				t.Errorf("%s: %+v, %v", c.ID, page, err)
			}
			continue
		}
		if len(page.Posts) != 1 {
			t.Fatalf("%s: %+v, %v", c.ID, page, err)
		}
		p, label := page.Posts[0], func(name string) string { text, _ := want[name].(string); return text }
		got := p.Item.Attributes
		for name, right := range map[string]bool{
			"id":      float64(p.Number) == want["id"],
			"time":    got.First(event.Published) == label("created_at"),
			"text":    dense(p.Item.Text) == dense(label("text")) || label("type") == "poll" && p.Item.Text != "",
			"service": p.Service == (label("type") == "service"),
			"edited":  (got["edited"] != nil) == (want["edited"] == true),
			"author":  got.First(event.Author) == label("author") || label("author") == "" && got.First(event.Author) == label("channel"),
			"forward": got.First("forwardedfrom") == label("forwarded_author") && got.First("forwardedurl") == label("forwarded_author_url"),
			"preview": got.First("previewtitle") == label("preview_title"),
			"media":   (got["attachments"] == nil) == slices.Contains([]string{"text", "service"}, label("type")),
		} {
			if !right {
				t.Errorf("%s: wrong %s in %+v", c.ID, name, p)
			}
		}
	}
}

const sample = `<a class="tme_messages_more" href="/s/Town?before=7"></a><div class="tgme_widget_message" data-post="Town/7">
	<a class="tgme_widget_message_reply" href="https://t.me/Town/3"><div class="tgme_widget_message_text js-message_reply_text">Quoted</div></a>
	<a class="tgme_widget_message_photo_wrap" style="width:1px;background-image:url('https://cdn.example/a.jpg')"></a>
	<div class="tgme_widget_message_text js-message_text">🌊<br>The <b>fer</b>ry sails<br><br><a href="https://example.org/?a=1&amp;amp;b=2">times</a> <a href="?q=%23ferry">#ferry</a></div>
	<span class="tgme_widget_message_views">12</span>
	<span class="tgme_widget_message_meta">edited <a class="tgme_widget_message_date"><time datetime="2027-01-04T10:00:00+01:00"></time></a></span></div>`

func TestAPost(t *testing.T) {
	page, err := tgpreview.Parse([]byte(sample))
	if err != nil || page.Before != 7 || page.Posts[0].Item.ID != "town/7" || page.Posts[0].Item.Text != "🌊\nThe ferry sails\ntimes #ferry" {
		t.Fatalf("%+v, %v", page, err)
	}
	if diff := cmp.Diff(event.Attributes{
		"title": {"The ferry sails"}, "objecturl": {"https://t.me/Town/7"}, "author": {"Town"}, "published": {"2027-01-04T09:00:00Z"},
		"links": {"https://example.org/?a=1&b=2"}, "categories": {"ferry"}, "replyto": {"https://t.me/Town/3"}, "edited": {"true"},
		"attachments": {"photo"}, "imageurl": {"https://cdn.example/a.jpg"},
	}, page.Posts[0].Item.Attributes); diff != "" {
		t.Error(diff)
	}
	if _, err := tgpreview.Parse([]byte(`<div class="tgme_page">View in Telegram</div>`)); !errors.Is(err, tgpreview.ErrNoPreview) {
		t.Errorf("a page without a preview: %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, body []byte) {
		page, _ := tgpreview.Parse(body)
		for _, p := range page.Posts {
			if p.Number <= 0 || strings.ContainsRune(p.Item.Text, 0) {
				t.Errorf("%+v", p)
			}
		}
	})
}
