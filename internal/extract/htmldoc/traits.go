package htmldoc

import "golang.org/x/net/html/atom"

// traits are what the HTML standard says about a kind of node, for parsing and for display.
type traits uint16

const (
	text       traits = 1 << iota
	block             // starts a new line
	unseen            // its content is not shown as text
	void              // has no content and no end tag
	rawText           // its content is text up to its end tag
	literal           // raw text without character references
	closesP           // its start tag ends an open paragraph
	special           // the end tag of an inline element does not reach past it
	scope             // no end tag but a table's reaches past it
	metadata          // belongs in the head
	formatting        // stays closed even when its end tag is misplaced
	heading
	tablePart
	foreign // starts SVG or MathML
)

func traitsOf(tag atom.Atom) traits {
	const container = block | closesP | special
	switch tag {
	case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small,
		atom.Strike, atom.Strong, atom.Tt, atom.U:
		return formatting
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Center, atom.Dd, atom.Details, atom.Dialog,
		atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form,
		atom.Header, atom.Hgroup, atom.Li, atom.Listing, atom.Main, atom.Menu, atom.Nav, atom.Ol, atom.P, atom.Pre,
		atom.Search, atom.Section, atom.Summary, atom.Ul:
		return container
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return container | heading
	case atom.Hr:
		return container | void
	case atom.Xmp, atom.Plaintext:
		return container | rawText | literal
	case atom.Table:
		return container | scope
	case atom.Td, atom.Th, atom.Caption:
		return block | special | scope | tablePart
	case atom.Tr, atom.Tbody, atom.Thead, atom.Tfoot, atom.Colgroup:
		return block | special | tablePart
	case atom.Html, atom.Body:
		return block | special | scope
	case atom.Legend, atom.Option, atom.Optgroup, atom.Frameset:
		return block
	case atom.Select, atom.Noframes:
		return block | special
	case atom.Button:
		return special
	case atom.Object, atom.Applet, atom.Marquee:
		return special | scope
	case atom.Area, atom.Br, atom.Col, atom.Embed, atom.Frame, atom.Img, atom.Input, atom.Keygen, atom.Param,
		atom.Source, atom.Track, atom.Wbr:
		return void
	case atom.Base, atom.Basefont, atom.Bgsound, atom.Link, atom.Meta:
		return void | metadata
	case atom.Script, atom.Style:
		return unseen | rawText | literal | metadata
	case atom.Title:
		return unseen | rawText | metadata
	case atom.Iframe:
		return unseen | rawText | literal
	case atom.Textarea:
		return rawText
	case atom.Template:
		return unseen | special | scope | metadata
	case atom.Noscript:
		return metadata
	case atom.Head, atom.Audio, atom.Video, atom.Datalist, atom.Noembed, atom.Rp, atom.Annotation:
		return unseen
	case atom.Svg:
		return unseen | foreign
	case atom.Math:
		return foreign
	}
	return 0
}
