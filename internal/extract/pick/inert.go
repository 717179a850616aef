package pick

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// NumberAttribute holds each element's number in the inert copy.
const NumberAttribute = "data-freshet"

var (
	// dropped are left out with all that they hold.
	dropped = []string{
		"script", "noscript", "template", "iframe", "frame", "frameset", "object", "embed", "applet", "link", "meta", "base", "title", "style",
		"svg", "math", "video", "audio", "source", "track", "canvas", "portal", "fencedframe", "noembed", "noframes", "xmp", "plaintext", "area",
	}
	void = []string{"br", "hr", "img", "input", "col", "wbr"}
	// kept are the attributes that bear on looks, and load and run nothing.
	kept = []string{
		"id", "class", "lang", "dir", "hidden", "open", "role", "alt", "type", "placeholder", "colspan", "rowspan", "width", "height",
		"align", "valign", "bgcolor", "border", "cellpadding", "cellspacing", "color", "start", "selected", "checked", "disabled", "aria-hidden",
	}
	loadsInCSS = regexp.MustCompile(`(?is)@import\s*(?:url\([^)]*\)|"[^"]*"|'[^']*')[^;]*;?|@font-face\s*\{[^}]*\}|(?:url|src)\(\s*(?:"[^"]*"|'[^']*'|[^)]*)\s*\)`)
)

// Stylesheets returns the addresses of the page's style sheets, as they are written.
func (p *Page) Stylesheets() (base string, sheets []string) {
	for _, n := range p.nodes {
		if isStylesheet(n) {
			sheets = append(sheets, attribute(n, "href"))
		} else if n.DataAtom == atom.Base && base == "" {
			base = attribute(n, "href")
		}
	}
	return base, sheets
}

func isStylesheet(n *html.Node) bool {
	return n.DataAtom == atom.Link && strings.EqualFold(attribute(n, "rel"), "stylesheet") && attribute(n, "media") != "print"
}

// Inert returns the page with nothing that runs, loads or leads anywhere. sheets has the text of its style
// sheets by address. It is to be shown under a policy that forbids all loads, as CSS has many ways to spell one.
func (p *Page) Inert(sheets map[string]string) []byte {
	var out bytes.Buffer
	out.WriteString("<!doctype html>")
	var open []*html.Node
	closeUpTo := func(parent *html.Node) {
		for ; len(open) > 0 && open[len(open)-1] != parent; open = open[:len(open)-1] {
			if name := inertName(open[len(open)-1]); !slices.Contains(void, name) {
				out.WriteString("</" + name + ">")
			}
		}
	}
	skipped := map[*html.Node]bool{}
	for number, n := range p.nodes {
		if skipped[n.Parent] {
			skipped[n] = true
			continue
		}
		switch closeUpTo(n.Parent); {
		case n.Type == html.TextNode:
			out.WriteString(html.EscapeString(n.Data))
		case slices.Contains(dropped, n.Data):
			skipped[n] = true
			if isStylesheet(n) {
				writeStyle(&out, sheets[attribute(n, "href")])
			} else if n.DataAtom == atom.Style && n.FirstChild != nil && attribute(n, "media") != "print" {
				writeStyle(&out, n.FirstChild.Data)
			}
		default:
			writeTag(&out, n, number)
			open = append(open, n)
		}
	}
	closeUpTo(nil)
	return out.Bytes()
}

func inertName(n *html.Node) string {
	if plainName.MatchString(n.Data) {
		return n.Data
	}
	return "span"
}

func writeTag(out *bytes.Buffer, n *html.Node, number int) {
	fmt.Fprintf(out, `<%s %s="%d"`, inertName(n), NumberAttribute, number)
	for _, a := range n.Attr {
		switch {
		case a.Key == "style":
			a.Val = loadsInCSS.ReplaceAllString(a.Val, "none")
		case a.Key == "href" && n.DataAtom == atom.A:
			a.Val = "#"
		case a.Key == "value" && slices.Contains([]string{"submit", "button"}, attribute(n, "type")):
		case !slices.Contains(kept, a.Key):
			continue
		}
		fmt.Fprintf(out, ` %s="%s"`, a.Key, html.EscapeString(a.Val))
	}
	if slices.Contains([]atom.Atom{atom.A, atom.Button, atom.Input, atom.Select, atom.Textarea, atom.Summary}, n.DataAtom) {
		out.WriteString(` tabindex="-1"`)
	}
	out.WriteByte('>')
}

func writeStyle(out *bytes.Buffer, css string) {
	css = loadsInCSS.ReplaceAllStringFunc(css, func(load string) string {
		if load[0] == '@' {
			return ""
		}
		return "none"
	})
	out.WriteString("<style>" + strings.ReplaceAll(css, "</", `\3c /`) + "</style>")
}
