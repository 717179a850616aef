package telegram

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/extract/post"
	"github.com/freshet/freshet/internal/extract/tgpreview"
	"github.com/freshet/freshet/internal/notify/channel/telegram"
	"github.com/freshet/freshet/internal/source"
)

// Names returns what a chat may be called by the address of a source, its public name first.
func Names(chat telegram.Chat) []string {
	names := []string{privatePrefix + strings.TrimPrefix(strconv.FormatInt(chat.ID, 10), "-100")}
	if chat.Username != "" {
		names = slices.Insert(names, 0, strings.ToLower(chat.Username))
	}
	return names
}

// Item returns a post that the bot was given, for the source that calls its channel name. It is false
// for a notice, and for an album's further pictures, which are messages of their own.
func Item(m *telegram.Message, name string) (source.Item, bool) {
	d := post.New()
	text := cmp.Or(m.Text, m.Caption)
	d.Add(post.Attachments, m.Attachment())
	if text == "" && m.Rich != nil {
		text = readRich(m.Rich, d)
	}
	if m.Poll != nil {
		text = m.Poll.Question
		for _, option := range m.Poll.Options {
			text += "\n" + option.Text
		}
	}
	if text == "" && (d.Attributes[post.Attachments] == nil || m.Album != "") {
		return source.Item{}, false
	}
	d.AddAddress(event.ObjectURL, "https://t.me/"+tgpreview.ID(name, m.ID))
	d.Add(event.Author, cmp.Or(m.Signature, m.Chat.Username, m.Chat.Title))
	d.AddTime(event.Published, time.Unix(m.Date, 0))
	if m.EditDate > 0 {
		d.Add(post.Edited, "true")
	}
	// So that a post which the bot is given again does not undo its edit.
	d.AddTime(feed.Updated, time.Unix(max(m.Date, m.EditDate), 0))
	if origin := m.Origin; origin != nil {
		d.Add(post.ForwardedFrom, cmp.Or(origin.Chat.Title, origin.Name, origin.User.FirstName))
		if origin.Chat.Username != "" {
			d.AddAddress(post.ForwardedURL, "https://t.me/"+tgpreview.ID(origin.Chat.Username, origin.MessageID))
		}
	}
	units := utf16.Encode([]rune(text))
	for _, e := range slices.Concat(m.Entities, m.CaptionEntities) {
		if e.Offset < 0 || e.Length < 0 || e.Length > len(units)-e.Offset {
			continue
		}
		switch marked := string(utf16.Decode(units[e.Offset : e.Offset+e.Length])); {
		case e.Type == "hashtag":
			d.Add(event.Categories, strings.TrimPrefix(marked, "#"))
		case e.Type == "text_link":
			d.AddAddress(post.Links, e.URL)
		case e.Type == "url" && strings.Contains(marked, "://"):
			d.AddAddress(post.Links, marked)
		case e.Type == "url":
			d.AddAddress(post.Links, "http://"+marked)
		}
	}
	item := d.Item(source.TelegramPost, tgpreview.ID(name, m.ID), text)
	item.Provisional = true
	return item, true
}
