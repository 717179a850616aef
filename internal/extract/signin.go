package extract

import (
	"slices"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// maxSignInText is the most main text, in bytes, on a page whose point is its sign-in form.
const maxSignInText = 800

// asksSignIn reports whether a page is little more than a form for a password. A box for signing in
// that stands in the frame of an ordinary page is not.
func (r *reader) asksSignIn() bool {
	return slices.ContainsFunc(r.passwords, r.inContent) && r.page.MainLength() <= maxSignInText
}

func (r *reader) inContent(n htmldoc.Node) bool {
	for ; n != htmldoc.Root; n = r.doc.Parent(n) {
		switch r.doc.Tag(n) {
		case atom.Header, atom.Footer, atom.Nav, atom.Aside, atom.Dialog, atom.Template:
			return false
		}
	}
	return true
}

// MainLength returns the bytes of main text.
func (d *Document) MainLength() (n int) {
	for i := range d.Blocks {
		if d.Blocks[i].Main {
			n += len(d.Blocks[i].Text)
		}
	}
	return n
}
