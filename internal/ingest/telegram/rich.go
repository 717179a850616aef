package telegram

import (
	"encoding/json"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/post"
)

// richReader flattens a message that is laid out in blocks (Bot API 10.1). Any part of one may be a
// string, a list or an object, and new kinds of object keep coming, so it goes by the names of fields.
type richReader struct {
	post post.Draft
	text strings.Builder
}

// readRich returns a rich message's text, and adds its links, hashtags and attachments to the post.
func readRich(message json.RawMessage, d post.Draft) string {
	var root any
	if json.Unmarshal(message, &root) != nil {
		return ""
	}
	r := richReader{post: d}
	r.read(root, "")
	return post.Tidy(r.text.String())
}

// read writes a part. The members of a list are each followed by the separator.
func (r *richReader) read(part any, separator string) {
	switch part := part.(type) {
	case string:
		r.text.WriteString(part)
	case []any:
		for _, member := range part {
			r.read(member, "")
			r.text.WriteString(separator)
		}
	case map[string]any:
		r.readObject(part)
	}
}

func (r *richReader) readObject(fields map[string]any) {
	switch kind, _ := fields["type"].(string); kind {
	case "superscript":
		r.text.WriteString("^")
	case "subscript":
		r.text.WriteString("_")
	case "photo", "video":
		r.post.Add(post.Attachments, kind)
	case "animation":
		r.post.Add(post.Attachments, "video")
	case "voice_note":
		r.post.Add(post.Attachments, "audio")
	case "audio", "document":
		r.post.Add(post.Attachments, "file")
	case "map":
		r.post.Add(post.Attachments, "location")
	}
	address, _ := fields["url"].(string)
	hashtag, _ := fields["hashtag"].(string)
	r.post.AddAddress(post.Links, address)
	r.post.Add(event.Categories, strings.TrimPrefix(hashtag, "#"))

	for _, name := range [...]string{"text", "alternative_text", "expression"} {
		r.read(fields[name], "")
	}
	r.readLine(fields["summary"])
	r.read(fields["blocks"], "\n")
	r.read(fields["items"], "\n")
	rows, _ := fields["cells"].([]any)
	for _, row := range rows {
		r.read(row, " ")
		r.text.WriteString("\n")
	}
	r.readLine(fields["caption"])
	r.readLine(fields["credit"])
}

func (r *richReader) readLine(part any) {
	if part != nil {
		r.text.WriteString("\n")
		r.read(part, "")
		r.text.WriteString("\n")
	}
}
