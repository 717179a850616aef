package extract

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/charset"
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// MaxLinks bounds the different addresses read from one page.
	MaxLinks = 100_000
	// maxLinkBytes bounds their total length, which a long base address would multiply.
	maxLinkBytes = 32 << 20
	// maxLinkText bounds the text kept for a link, and maxLinkNodes the nodes searched for it.
	maxLinkText  = 300
	maxLinkNodes = 64
	// maxRawLinkText leaves room for the white space that is collapsed later.
	maxRawLinkText = 4 * maxLinkText
	// maxPooledLinks keeps one huge page from slowing the clearing of the maps for good.
	maxPooledLinks = 2048
)

// Link leads to another web page or file.
type Link struct {
	URL weburl.URL
	// NoFollow is true when the page marks every link to the address rel=nofollow.
	NoFollow bool

	textFrom, textTo int32 // in Document.linkTexts
}

// LinkText returns a fresh copy of what the page calls one of its links: its text, or else its
// title or the description of its image.
func (p *Document) LinkText(l Link) string {
	return oneLine(p.linkTexts[l.textFrom:l.textTo], maxLinkText)
}

// reader is the working memory for one page.
type reader struct {
	in   Input
	doc  *htmldoc.Doc
	page *Document

	base       weburl.URL
	hasBase    bool
	queries    charset.Queries
	relations  []htmldoc.Node // the link elements
	anchors    []htmldoc.Node // the elements that lead elsewhere
	linkedData []htmldoc.Node
	passwords  []htmldoc.Node

	links       []Link
	linkBytes   int
	byReference map[string]int32 // index in links, or noLink, by href without its fragment
	byAddress   map[string]int32
	linkOf      []int32 // by node; set for anchors only
	scratch     []byte
}

const noLink = -1

var readers = sync.Pool{New: func() any {
	return &reader{byReference: map[string]int32{}, byAddress: map[string]int32{}}
}}

func newReader(doc *htmldoc.Doc, in Input) *reader {
	r := readers.Get().(*reader)
	r.in, r.doc, r.page, r.base = in, doc, &Document{}, in.URL
	r.queries = charset.Queries{Body: in.Body, ContentType: in.ContentType}
	r.linkOf = slices.Grow(r.linkOf, int(doc.Len()))[:doc.Len()]
	return r
}

func (r *reader) release() {
	if len(r.byReference) > maxPooledLinks {
		return
	}
	clear(r.byReference)
	clear(r.byAddress)
	clear(r.links)
	*r = reader{
		anchors: r.anchors[:0], relations: r.relations[:0], linkedData: r.linkedData[:0], links: r.links[:0], linkOf: r.linkOf[:0],
		byReference: r.byReference, byAddress: r.byAddress, scratch: r.scratch[:0],
	}
	readers.Put(r)
}

// readBase applies the first base element with an address, as the standard says.
func (r *reader) readBase(n htmldoc.Node) {
	if _, found := r.doc.RawAttr(n, "href"); found && !r.hasBase {
		r.hasBase = true
		if base := r.resolve(r.doc.Attr(n, "href")); !base.IsZero() {
			r.base = base
		}
	}
}

// resolve returns the web address that a reference leads to, or the zero URL.
func (r *reader) resolve(reference string) weburl.URL {
	parse := r.base.Resolve
	if r.base.IsZero() {
		parse = weburl.Parse
	}
	address, err := parse(r.queries.Escape(reference))
	if err != nil {
		return weburl.URL{}
	}
	return address
}

func (r *reader) readLinks() {
	for _, n := range r.anchors {
		r.linkOf[n] = noLink
	}
	for _, n := range r.anchors {
		if len(r.links) >= MaxLinks || r.linkBytes >= maxLinkBytes {
			r.page.Warnings = append(r.page.Warnings, errManyLinks)
			break
		}
		if r.linkOf[n] = r.readLink(n); r.linkOf[n] != noLink {
			r.describe(&r.links[r.linkOf[n]], n)
		}
	}

}

// readLink returns the index of the link that an element makes, or noLink.
func (r *reader) readLink(n htmldoc.Node) int32 {
	attribute := "href"
	switch r.doc.Tag(n) {
	case atom.Meta:
		return r.readRefresh(n)
	case atom.Frame, atom.Iframe:
		attribute = "src"
	}
	raw, found := r.doc.RawAttr(n, attribute)
	if !found || htmldoc.IsProtectedEmailLink(raw) {
		return noLink
	}
	raw = withoutPlace(raw)
	index, seen := r.byReference[string(raw)]
	if !seen {
		reference := htmldoc.AttrValue(raw)
		index = r.add(r.resolve(reference))
		if bytes.IndexByte(raw, '&') >= 0 {
			reference = string(raw)
		}
		r.byReference[reference] = index
	}
	return index
}

// withoutPlace drops a fragment that names a place in a page, and keeps one that may be a script route.
func withoutPlace(href []byte) []byte {
	before, fragment, found := bytes.Cut(href, []byte("#"))
	mayBeRoute := len(fragment) > 0 && strings.IndexByte("/!&", fragment[0]) >= 0
	if !found || mayBeRoute || bytes.HasSuffix(before, []byte("&")) || bytes.HasSuffix(before, []byte(" ")) {
		return href
	}
	return before
}

// add lists an address unless it is the page's own or listed already. Each script route is an address.
func (r *reader) add(address weburl.URL) int32 {
	key := linkKey(address)
	if address.IsZero() || key == linkKey(r.in.URL) {
		return noLink
	}
	index, seen := r.byAddress[key]
	if !seen {
		index = int32(len(r.links))
		r.byAddress[key] = index
		r.links = append(r.links, Link{URL: address, NoFollow: true})
		r.linkBytes += len(key)
		if address.IsRoute() {
			r.page.Routes++
		}
	}
	return index
}

func linkKey(address weburl.URL) string {
	if address.IsRoute() && !address.IsRoutePage() {
		return address.String() + "#" + address.Fragment()
	}
	return address.String()
}

// describe adds what one element says about its link.
func (r *reader) describe(link *Link, n htmldoc.Node) {
	if link.NoFollow {
		rel, _ := r.doc.RawAttr(n, "rel")
		link.NoFollow = hasWord(rel, "nofollow")
	}
	if link.textFrom != link.textTo {
		return
	}
	from := len(r.scratch)
	end := min(r.doc.End(n), n+maxLinkNodes)
	for i := n + 1; i < end && len(r.scratch)-from < maxRawLinkText; i++ {
		switch {
		case r.doc.IsText(i) && !r.doc.IsUnseen(r.doc.Parent(i)):
			r.scratch = r.doc.AppendText(r.scratch, i)
		case r.doc.IsBlock(i) || r.doc.Tag(i) == atom.Br:
			r.scratch = append(r.scratch, ' ')
		}
	}
	for i := n; i < end && len(bytes.TrimSpace(r.scratch[from:])) == 0; i++ {
		label := cmp.Or(r.doc.Attr(i, "alt"), r.doc.Attr(i, "title"), r.doc.Attr(i, "aria-label"))
		r.scratch = append(r.scratch[:from], label...)
	}
	r.scratch = r.scratch[:min(len(r.scratch), from+maxRawLinkText)]
	link.textFrom, link.textTo = int32(from), int32(len(r.scratch))
}

func (r *reader) readRefresh(meta htmldoc.Node) int32 {
	reference := refreshTarget(r.doc.Attr(meta, "content"))
	if reference == "" {
		return noLink
	}
	index := r.add(r.resolve(reference))
	if index != noLink && r.page.Refresh.IsZero() {
		r.page.Refresh = r.links[index].URL
	}
	return index
}

// refreshTarget follows the HTML standard's "shared declarative refresh steps": `5; url='/next'` gives "/next".
func refreshTarget(content string) string {
	content = strings.TrimSpace(content)
	rest := strings.TrimLeft(content, "0123456789.")
	if rest == content || rest == "" || !strings.ContainsAny(rest[:1], ";, \t\r\n") {
		return ""
	}
	rest = strings.TrimLeft(rest, ";, \t\r\n")
	if name, value, found := strings.Cut(rest, "="); found && strings.EqualFold(strings.TrimSpace(name), "url") {
		rest = strings.TrimSpace(value)
	}
	if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
		rest, _, _ = strings.Cut(rest[1:], rest[:1])
	}
	return rest
}

// target returns what a block records of an anchor or a form: a web, mail or telephone address other than the page's own.
func (r *reader) target(anchor htmldoc.Node) string {
	if r.doc.Tag(anchor) == atom.Form {
		return r.action(anchor)
	}
	if index := r.linkOf[anchor]; index != noLink {
		return r.links[index].URL.WithoutNonces()
	}
	if href, _ := r.doc.RawAttr(anchor, "href"); bytes.HasPrefix(href, []byte("mailto:")) || bytes.HasPrefix(href, []byte("tel:")) {
		address, _, _ := strings.Cut(htmldoc.AttrValue(href), "?")
		return address
	}
	return ""
}

// action returns where a form is sent. That is no link, as it must not be followed.
func (r *reader) action(form htmldoc.Node) string {
	if address := r.resolve(r.doc.Attr(form, "action")); !address.IsZero() && address.Key() != r.in.URL.Key() {
		return address.WithoutNonces()
	}
	return ""
}
