// Package post makes items of the posts of social sources, which have text and links but seldom a title.
package post

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// The attributes of a post, beside those of any entry.
const (
	Links          = "links"
	Attachments    = "attachments"
	Edited         = "edited"
	ReplyTo        = "replyto"
	ForwardedFrom  = "forwardedfrom"
	ForwardedURL   = "forwardedurl"
	SharedBy       = "sharedby"
	ContentWarning = "contentwarning"
)

const maxTitleRunes = 100

// Draft gathers one post.
type Draft struct{ Attributes event.Attributes }

// New starts a post.
func New() Draft { return Draft{event.Attributes{}} }

// Add appends a value, on one line, unless it is there already or the name is at its limit.
func (d Draft) Add(name, value string) {
	value = strings.ReplaceAll(Tidy(value), "\n", " ")
	if values := d.Attributes[name]; len(values) < feed.MaxValues && !slices.Contains(values, value) {
		d.Attributes.Add(name, value)
	}
}

// AddAddress appends a web address, and passes over anything else.
func (d Draft) AddAddress(name, address string) {
	if parsed, err := weburl.Parse(address); err == nil {
		text, _ := parsed.MarshalText()
		d.Add(name, string(text))
	}
}

// AddTime appends a time, unless it is zero.
func (d Draft) AddTime(name string, t time.Time) {
	if !t.IsZero() {
		d.Add(name, t.UTC().Format(time.RFC3339))
	}
}

// Item finishes the post. Unless it has a title, the first line with a word in it serves as one.
func (d Draft) Item(format source.Format, id, text string) source.Item {
	text = Tidy(text)
	if d.Attributes[event.Title] == nil {
		lines := strings.Split(text, "\n")
		worded := slices.IndexFunc(lines, func(line string) bool { return strings.ContainsFunc(line, unicode.IsLetter) })
		d.Add(event.Title, cmp.Or(shortened(lines[max(worded, 0)]), d.Attributes.First(Attachments)))
	}
	return source.Item{Kind: event.KindEntry, Format: format, ID: id, Attributes: d.Attributes, Text: text}
}

func shortened(line string) string {
	runes := []rune(line)
	if len(runes) <= maxTitleRunes {
		return line
	}
	line = string(runes[:maxTitleRunes])
	if space := strings.LastIndexByte(line, ' '); space > len(line)/2 {
		line = line[:space]
	}
	return line + "…"
}

// Tidy collapses the white space in each line, and drops empty lines and control characters.
func Tidy(text string) string {
	var lines []string
	for line := range strings.Lines(strings.ToValidUTF8(text, "")) {
		if words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n")
}

// Text returns what an element shows, with a line for each block and <br>; "" for nil.
func Text(n *html.Node) string {
	var out strings.Builder
	if n != nil {
		writeText(&out, n)
	}
	return Tidy(out.String())
}

func writeText(out *strings.Builder, n *html.Node) {
	switch n.DataAtom {
	case atom.Script, atom.Style:
		return
	case atom.Br, atom.P, atom.Div, atom.Li, atom.Tr, atom.Blockquote, atom.Pre, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		out.WriteByte('\n')
		defer out.WriteByte('\n')
	case atom.Td, atom.Th:
		out.WriteByte(' ')
	default:
	}
	if n.Type == html.TextNode {
		out.WriteString(strings.ReplaceAll(n.Data, "\n", " "))
	}
	for child := range n.ChildNodes() {
		writeText(out, child)
	}
}

// Attr returns an attribute of an element; "" for nil.
func Attr(n *html.Node, name string) string {
	if n != nil {
		for _, a := range n.Attr {
			if a.Key == name {
				return a.Val
			}
		}
	}
	return ""
}

// HasClass reports whether an element is of a class.
func HasClass(n *html.Node, class string) bool {
	return slices.Contains(strings.Fields(Attr(n, "class")), class)
}
