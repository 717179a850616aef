package feed

import (
	"cmp"
	"encoding/json"
	"errors"
	"iter"
	"strings"

	"github.com/freshet/freshet/internal/event"
)

// scalar is a string, or a number where a string belongs, as ids often are.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	var text string
	switch c := data[0]; {
	case c == '"':
		if err := json.Unmarshal(data, &text); err != nil {
			return err
		}
	case c == '-', '0' <= c && c <= '9':
		text = string(data)
	}
	*s = scalar(strings.TrimSpace(withoutControls(text)))
	return nil
}

// list is an array, or the one value that stands in its place. It stops one past MaxValues, which
// is enough to tell that the limit was passed.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(data []byte) error {
	text := string(data)
	if text[0] != '[' {
		text = "[" + text + "]"
	}
	for part := range members(text) {
		var value T
		if len(*l) > MaxValues {
			break
		} else if json.Unmarshal([]byte(part), &value) == nil {
			*l = append(*l, value)
		}
	}
	return nil
}

// jsonAuthor is an object with a name, or the name alone.
type jsonAuthor struct{ Name scalar }

func (a *jsonAuthor) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return a.Name.UnmarshalJSON(data)
	}
	return json.Unmarshal(data, (*struct{ Name scalar })(a))
}

type jsonItem struct {
	ID, URL, Title, Summary, Image, Language scalar

	ExternalURL     scalar `json:"external_url"`
	HTML            scalar `json:"content_html"`
	Text            scalar `json:"content_text"`
	Banner          scalar `json:"banner_image"`
	Published       scalar `json:"date_published"`
	Modified        scalar `json:"date_modified"`
	Author, Authors list[jsonAuthor]
	Tags            list[scalar]
	Attachments     list[struct {
		URL      scalar
		Type     scalar `json:"mime_type"`
		Size     scalar `json:"size_in_bytes"`
		Duration scalar `json:"duration_in_seconds"`
	}]
}

type jsonHeader struct {
	Title, Language scalar
	Self            scalar `json:"feed_url"`
	Author, Authors list[jsonAuthor]
	Hubs            list[struct{ Type, URL scalar }]
}

func (r *reading) readJSON(text string) {
	var header jsonHeader
	for member, whole := range members(strings.TrimSpace(text)) {
		key, value, _ := strings.Cut(member, ":")
		if value = strings.TrimSpace(value); strings.TrimSpace(key) == `"items"` && strings.HasPrefix(value, "[") {
			r.readJSONItems(value)
		} else if whole && unmarshal("{"+member+"}", &header) != nil {
			r.warn(errBadField.With(excerpt(key)))
		}
		if !whole {
			r.brokeOff()
		}
	}
	r.Title, r.Language = r.plainLine(string(header.Title)), languageTag(string(header.Language))
	r.Self = resolve(r.address, string(header.Self))
	for _, hub := range header.Hubs {
		if !strings.EqualFold(string(hub.Type), "rssCloud") {
			r.addHub(resolve(r.address, string(hub.URL)))
		}
	}
	d := r.newDraft()
	d.addJSONAuthors(header.Authors, header.Author)
	r.inherit(event.Author, d.attributes[event.Author]...)
	r.inherit(event.Language, r.Language)
}

func (r *reading) readJSONItems(array string) {
	for text, whole := range members(array) {
		if !whole {
			r.brokeOff()
		}
		if !r.admit() {
			return
		}
		var item jsonItem
		if err := unmarshal(text, &item); err != nil {
			r.warn(errBadEntry.With(r.entryName()))
		} else {
			r.readJSONItem(&item)
		}
	}
}

func (r *reading) readJSONItem(item *jsonItem) {
	link := func(ref scalar) string { return resolve(r.address, string(ref)) }
	d := r.newDraft()
	body := r.fromHTML(string(item.HTML))
	d.set(event.Title, r.plainLine(string(item.Title)))
	d.set(event.Summary, tidy(replaceReferences(string(item.Summary), standardReference)))
	d.set(event.ObjectURL, link(item.URL))
	d.set(ExternalURL, link(item.ExternalURL))
	d.set(event.ImageURL, link(cmp.Or(item.Image, item.Banner, scalar(body.image))))
	d.set(event.Language, languageTag(string(item.Language)))
	d.setDate(event.Published, string(item.Published))
	d.setDate(Updated, string(item.Modified))
	d.addJSONAuthors(item.Authors, item.Author)
	for _, tag := range item.Tags {
		d.add(event.Categories, r.plainLine(string(tag)))
	}
	for _, file := range item.Attachments {
		d.addEnclosure(link(file.URL), string(file.Type), string(file.Size))
		d.setDuration(string(file.Duration))
	}
	d.keep(string(item.ID), cmp.Or(body.text, tidy(string(item.Text))))
}

// addJSONAuthors takes the authors of version 1.1, or else the author of version 1.
func (d draft) addJSONAuthors(authors, author list[jsonAuthor]) {
	if len(authors) == 0 {
		authors = author
	}
	for _, a := range authors {
		d.add(event.Author, d.plainLine(string(a.Name)))
	}
}

// unmarshal decodes JSON, repairing what hand-written templates get wrong if it must.
func unmarshal(text string, into any) error {
	err := json.Unmarshal([]byte(text), into)
	if _, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		return json.Unmarshal(repairJSON(text), into)
	}
	return err
}

// repairJSON escapes the line breaks, tabs and quotes in strings, and drops a comma before a
// closing bracket.
func repairJSON(text string) []byte {
	out := make([]byte, 0, len(text))
	inString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\' && i+1 < len(text):
			out = append(out, c, text[i+1])
			i++
		case inString && c == '"' && !endsString(text[i+1:]):
			out = append(out, `\"`...)
		case inString && c == '\n':
			out = append(out, `\n`...)
		case inString && c < ' ':
			out = append(out, ' ')
		case !inString && c == ',' && startsWithCloser(text[i+1:]):
		default:
			inString = inString != (c == '"')
			out = append(out, c)
		}
	}
	return out
}

// endsString judges a quote by what follows it, since templates leave those in a title unescaped.
func endsString(after string) bool {
	after = strings.TrimLeft(after, " \t")
	return after == "" || strings.ContainsAny(after[:1], ",:}]\r\n")
}

func startsWithCloser(text string) bool {
	text = strings.TrimLeft(text, spaces)
	return strings.HasPrefix(text, "}") || strings.HasPrefix(text, "]")
}

// members yields the parts of the array or object that text starts with, going by brackets and
// quotes alone, so that a fault in one part does not hide the next. A part is not whole if the text
// ends in it.
func members(text string) iter.Seq2[string, bool] {
	return func(yield func(part string, whole bool) bool) {
		start, depth, inString := min(1, len(text)), 0, false
		emit := func(end, next int) bool {
			part := strings.TrimSpace(text[start:end])
			start = next
			return part == "" || yield(part, true)
		}
		for i := start; i < len(text); i++ {
			switch c := text[i]; {
			case c == '"':
				inString = !inString || !endsString(text[i+1:])
			case inString:
				if c == '\\' {
					i++
				}
			case c == '{', c == '[':
				depth++
			case c == '}', c == ']':
				if depth--; depth < 0 {
					emit(i, i)
					return
				} else if depth == 0 && !emit(i+1, i+1) {
					return
				}
			case c == ',' && depth == 0 && !emit(i, i+1):
				return
			}
		}
		yield(text[start:], false)
	}
}
