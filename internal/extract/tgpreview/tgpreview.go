// Package tgpreview reads the web preview of a Telegram channel, as served at t.me/s/NAME.
package tgpreview

import (
	"bytes"
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/extract/post"
	"github.com/freshet/freshet/internal/source"
)

// message starts the classes of a post's parts.
const message = "tgme_widget_message"

// ErrNoPreview is the error for any other page, such as the one that only offers to open the app.
var ErrNoPreview = errors.New("the page is not the preview of a channel")

// Page is one page of a preview.
type Page struct {
	// Posts are the oldest first.
	Posts []Post
	// Before is the value of ?before= that leads to older posts; 0 if there are none.
	Before int64
}

// Post is one message of a channel.
type Post struct {
	Number int64
	// Service is true for a notice of Telegram's own, such as "Channel photo updated".
	Service bool
	Item    source.Item
}

// ID returns the id of a post's item, which is the same however the post arrives.
func ID(channel string, number int64) string {
	return strings.ToLower(channel) + "/" + strconv.FormatInt(number, 10)
}

// Parse reads a page.
func Parse(body []byte) (Page, error) {
	var page Page
	root, err := html.Parse(bytes.NewReader(body))
	if err != nil {
		return page, ErrNoPreview
	}
	isPreview := false
	walk(root, func(n *html.Node) bool {
		switch {
		case post.HasClass(n, message):
			if p, ok := readPost(n); ok {
				page.Posts = append(page.Posts, p)
			}
			return false
		case post.HasClass(n, "tme_messages_more"):
			if link, err := url.Parse(post.Attr(n, "href")); err == nil && link.Query().Has("before") {
				page.Before, _ = strconv.ParseInt(link.Query().Get("before"), 10, 64)
			}
		case post.HasClass(n, "tgme_channel_history"), post.HasClass(n, "tgme_channel_info"), post.HasClass(n, "tme_no_messages_found"):
			isPreview = true
		}
		return true
	})
	if !isPreview && len(page.Posts) == 0 {
		return page, ErrNoPreview
	}
	slices.SortStableFunc(page.Posts, func(a, b Post) int { return cmp.Compare(a.Number, b.Number) })
	return page, nil
}

// walk visits the elements below n, and those below each for which visit is true.
func walk(n *html.Node, visit func(*html.Node) bool) {
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode && visit(child) {
			walk(child, visit)
		}
	}
}

// reading is one post while its parts are met.
type reading struct {
	post.Draft
	lines []string
}

func readPost(n *html.Node) (Post, bool) {
	channel, digits, _ := strings.Cut(post.Attr(n, "data-post"), "/")
	number, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || number <= 0 {
		return Post{}, false
	}
	r := reading{Draft: post.New()}
	r.AddAddress(event.ObjectURL, "https://t.me/"+url.PathEscape(channel)+"/"+digits)
	walk(n, r.readPart)
	if r.Attributes[event.Author] == nil {
		r.Add(event.Author, channel)
	}
	item := r.Item(source.TelegramPost, ID(channel, number), strings.Join(r.lines, "\n"))
	return Post{Number: number, Service: post.HasClass(n, "service_message"), Item: item}, true
}

// readPart reports whether the element holds further parts.
func (r *reading) readPart(n *html.Node) bool {
	if n.DataAtom == atom.Time && post.HasClass(n.Parent, message+"_date") {
		published, _ := time.Parse(time.RFC3339, post.Attr(n, "datetime"))
		r.AddTime(event.Published, published)
	}
	for class := range strings.FieldsSeq(post.Attr(n, "class")) {
		switch part := strings.TrimPrefix(class, message+"_"); part {
		case "text":
			r.readText(n)
			return false
		case "reply": // it quotes another post, in the same markup
			r.AddAddress(post.ReplyTo, href(n))
			return false
		case "forwarded_from_name":
			r.Add(post.ForwardedFrom, post.Text(n))
			r.AddAddress(post.ForwardedURL, href(n))
		case "from_author":
			r.Add(event.Author, post.Text(n))
		case "meta":
			for child := range n.ChildNodes() {
				if child.Type == html.TextNode && strings.Contains(child.Data, "edited") {
					r.Add(post.Edited, "true")
				}
			}
		case "poll_question", "poll_option_text": // and not the tally
			r.lines = append(r.lines, post.Text(n))
		case "link_preview":
			r.readLinkPreview(n)
			return false
		default:
			r.readMedia(part, n)
		}
	}
	return true
}

func (r *reading) readText(n *html.Node) {
	r.lines = append(r.lines, post.Text(n))
	walk(n, func(link *html.Node) bool {
		if link.DataAtom != atom.A {
			return true
		}
		if tag, isTag := strings.CutPrefix(post.Text(link), "#"); isTag && strings.HasPrefix(href(link), "?") {
			r.Add(event.Categories, tag)
		} else {
			r.AddAddress(post.Links, href(link))
		}
		return false
	})
}

func (r *reading) readLinkPreview(preview *html.Node) {
	r.AddAddress("previewurl", href(preview))
	walk(preview, func(n *html.Node) bool {
		for _, name := range []string{"title", "description"} {
			if post.HasClass(n, "link_preview_"+name) {
				r.Add("preview"+name, post.Text(n))
			}
		}
		return true
	})
}

func (r *reading) readMedia(part string, n *html.Node) {
	switch part {
	case "photo_wrap":
		r.Add(post.Attachments, "photo")
		r.AddAddress(event.ImageURL, background(n))
	case "video_player", "roundvideo_player":
		r.Add(post.Attachments, "video")
	case "video_thumb", "roundvideo_thumb":
		r.AddAddress(event.ImageURL, background(n))
	case "video", "roundvideo", "voice":
		r.AddAddress(feed.EnclosureURL, post.Attr(n, "src"))
	case "voice_player":
		r.Add(post.Attachments, "audio")
	case "document_title":
		r.Add(post.Attachments, "file")
		r.Add("filename", post.Text(n))
	case "sticker_wrap":
		r.Add(post.Attachments, "sticker")
	case "poll":
		r.Add(post.Attachments, "poll")
	case "location_wrap":
		r.Add(post.Attachments, "location")
		if link, err := url.Parse(href(n)); err == nil {
			if latitude, longitude, found := strings.Cut(link.Query().Get("q"), ","); found {
				r.Add(event.Latitude, latitude)
				r.Add(event.Longitude, longitude)
			}
		}
	}
}

// href undoes the second escaping that Telegram gives some ampersands.
func href(n *html.Node) string { return strings.ReplaceAll(post.Attr(n, "href"), "&amp;", "&") }

func background(n *html.Node) string {
	_, rest, _ := strings.Cut(post.Attr(n, "style"), "url(")
	address, _, _ := strings.Cut(rest, ")")
	return strings.Trim(address, `'" `)
}
