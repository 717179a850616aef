package structured

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// display is what a page shows a buyer, whatever its markup says.
type display struct {
	*reader
	styles *styles // read on first use
}

// isHidden reports whether an element is hidden in itself. Themes hold labels, buttons and prices ready in this way.
func (d *display) isHidden(n htmldoc.Node) bool {
	style, _ := d.Doc.RawAttr(n, "style")
	inline := readSight(style)
	if d.hasAttr(n, "hidden") && !inline[0].IsSet || inline[0].Hides {
		return true
	} else if d.Doc.End(n)-n > htmldoc.MaxHiddenNodes {
		return false
	}
	classes, _ := d.Doc.RawAttr(n, "class")
	if d.styles == nil {
		d.styles = readStyles(d.Doc, d.marks.styles)
	}
	styled := d.styles.of(n, strings.Fields(htmldoc.AttrValue(classes)))
	for i, property := range inline {
		if property.IsSet && !styled[i].Important {
			styled[i] = property
		}
	}
	return styled[0].Hides || styled[1].Hides || d.Doc.ClassHides(n, classes)
}

// isOutOfSight reports whether an element is in a small part of the page that is hidden.
func (d *display) isOutOfSight(n htmldoc.Node) bool {
	for ; n > htmldoc.Root && d.Doc.End(n)-n <= htmldoc.MaxHiddenNodes && d.Doc.Tag(n) != atom.Body; n = d.Doc.Parent(n) {
		if d.isHidden(n) {
			return true
		}
	}
	return false
}

// visibleText is shownText without the parts that are hidden, where markup may well keep its values.
func (d *display) visibleText(n htmldoc.Node) string {
	return d.textWithout(n, func(part htmldoc.Node) bool { return d.Doc.IsUnseen(part) || d.isHidden(part) })
}

// label returns the text of a small element in the given form, or "".
func (d *display) label(n htmldoc.Node, form func(string) string) string {
	if d.Doc.End(n)-n > maxLabelNodes {
		return ""
	}
	if text := d.visibleText(n); len(text) <= 2*maxLabelBytes {
		return form(text)
	}
	return ""
}
