package activity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/extract/post"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// SkipError is the reason why a document, though in order, gives no item.
type SkipError string

func (s SkipError) Error() string { return string(s) }

// IsPost reports whether the object is of a type that becomes an item.
func (o *Object) IsPost() bool {
	return slices.Contains([]string{"Note", "Article", "Page", "Question", "Event", "Video", "Audio", "Image"}, o.Type)
}

// IsPublic reports whether the object is addressed to everyone. One that is only copied to everyone
// is unlisted: its author keeps it out of timelines and searches.
func (o *Object) IsPublic() bool {
	return o.To.Has("https://www.w3.org/ns/activitystreams#Public") || o.To.Has("as:Public") || o.To.Has("Public")
}

// Objection returns how an account, an activity or a post asks to be left alone, or "".
func (o *Object) Objection() string {
	words := strings.FieldsFunc(post.Text(markup(o.Summary+" "+o.Content)), func(r rune) bool {
		return r != '#' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	for i := range o.Tag {
		if tag := &o.Tag[i]; tag.Type != "Mention" {
			words = append(words, "#"+strings.TrimPrefix(tag.Name, "#"))
		}
	}
	switch {
	case slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, "#nobot") }):
		return "#nobot"
	case o.Unindexable:
		return "indexable=false"
	}
	return ""
}

// Handle returns an actor's @user@host, or its address if it has no name.
func (o *Object) Handle() string {
	if address, err := weburl.Parse(o.ID); err == nil && o.PreferredUsername != "" {
		return "@" + o.PreferredUsername + "@" + address.Host()
	}
	return o.ID
}

// Item returns a public post by author. The error is a SkipError.
func (o *Object) Item(author *Object) (source.Item, error) {
	switch {
	case !o.IsPost():
		return source.Item{}, SkipError(fmt.Sprintf("%.40q is no type of post", o.Type))
	case o.ID == "":
		return source.Item{}, SkipError("the post has no id")
	case !o.IsPublic():
		return source.Item{}, SkipError("the post is not public")
	}
	if objection := cmp.Or(o.Objection(), author.Objection()); objection != "" {
		return source.Item{}, SkipError("the post or its author says " + objection)
	}
	d, content := post.New(), markup(o.Content)
	d.Add(event.Title, o.Name)
	if o.Type == "Note" || o.Type == "Question" {
		d.Add(post.ContentWarning, post.Text(markup(o.Summary)))
	} else {
		d.Add(event.Summary, post.Text(markup(o.Summary)))
	}
	d.AddAddress(event.ObjectURL, o.page())
	d.Add(event.Author, author.Handle())
	d.Add(event.Language, o.Language)
	d.AddTime(event.Published, o.Published)
	d.AddTime(feed.Updated, cmp.Or(o.Updated, o.Published)) // so that a late Create does not undo an edit
	if o.Updated.After(o.Published) {
		d.Add(post.Edited, "true")
	}
	d.AddAddress(post.ReplyTo, o.InReplyTo.One().ID)
	for i := range o.Tag {
		if o.Tag[i].Type == "Hashtag" {
			d.Add(event.Categories, strings.TrimPrefix(o.Tag[i].Name, "#"))
		}
	}
	for n := range content.Descendants() {
		if n.DataAtom == atom.A && !post.HasClass(n, "mention") && !post.HasClass(n, "hashtag") && post.Attr(n, "rel") != "tag" {
			d.AddAddress(post.Links, post.Attr(n, "href"))
		}
	}
	o.addAttachments(d)
	text := post.Text(content)
	if o.MediaType == "text/markdown" || o.MediaType == "text/plain" {
		text = o.Content
	}
	for i := range o.Options {
		text += "\n" + o.Options[i].Name
	}
	return d.Item(source.ActivityPub, o.ID, cmp.Or(text, d.Attributes.First(event.Summary))), nil
}

// page returns the address at which people read a post.
func (o *Object) page() string {
	for i := range o.URL {
		if link := &o.URL[i]; (link.MediaType == "" || link.MediaType == "text/html") && strings.HasPrefix(link.Address(), "http") {
			return link.Address()
		}
	}
	return o.ID
}

func (o *Object) addAttachments(d post.Draft) {
	for i := range o.Attachment {
		a := &o.Attachment[i]
		switch kind, _, _ := strings.Cut(cmp.Or(a.MediaType, a.URL.One().MediaType, strings.ToLower(a.Type)), "/"); {
		case a.Address() == "":
		case kind == "image":
			d.Add(post.Attachments, "photo")
			d.AddAddress(event.ImageURL, a.Address())
		case kind == "video", kind == "audio":
			d.Add(post.Attachments, kind)
			d.AddAddress(feed.EnclosureURL, a.Address())
		case a.Type == "Link":
			d.AddAddress(post.Links, a.Address())
		default:
			d.Add(post.Attachments, "file")
			d.AddAddress(feed.EnclosureURL, a.Address())
		}
	}
	d.AddAddress(event.ImageURL, o.Image.One().Address())
	if len(o.Options) > 0 {
		d.Add(post.Attachments, "poll")
	}
}

func markup(text string) *html.Node {
	root, err := html.Parse(strings.NewReader(text))
	if err != nil { // nested past the parser's limit
		return &html.Node{Type: html.TextNode, Data: text}
	}
	return root
}
