package htmldoc

import (
	"bytes"
	"regexp"
	"sync"
)

// MaxHiddenNodes bounds what a class or a style sheet is believed to hide. A larger part waits for a script to show it.
const MaxHiddenNodes = 150

// Declared is what a list of CSS declarations says of a property that can hide an element.
type Declared struct{ IsSet, Hides, Important bool }

// Display reads that property from a list of declarations.
func Display(declarations []byte) Declared { return declared(declarations, "display", "none") }

// Visibility reads that property from a list of declarations.
func Visibility(declarations []byte) Declared { return declared(declarations, "visibility", "hidden") }

func declared(declarations []byte, property, hiding string) (d Declared) {
	for declaration := range bytes.SplitSeq(declarations, []byte(";")) {
		if name, value, _ := bytes.Cut(declaration, []byte(":")); bytes.EqualFold(bytes.TrimSpace(name), []byte(property)) {
			value, _, important := bytes.Cut(value, []byte("!"))
			d = Declared{IsSet: true, Hides: bytes.EqualFold(bytes.TrimSpace(value), []byte(hiding)), Important: important}
		}
	}
	return d
}

// ClassHides reports whether a small element's list of classes has one that frameworks hide with, and nothing undoes
// that: no other screen or state, as in "hidden md:block", and no click on "Read more" or on a question.
func (d *Doc) ClassHides(n Node, classes []byte) bool {
	for rest := classes; len(rest) > 0; {
		var class []byte
		if class, rest, _ = bytes.Cut(rest, []byte(" ")); isHidingClass(class) {
			return d.End(n)-n <= MaxHiddenNodes && !showsAtTimes().Match(classes) && !d.followsItsControl(n)
		}
	}
	return false
}

func isHidingClass(class []byte) bool {
	switch string(class) {
	case "hidden", "hide", "d-none", "is-hidden", "u-hidden", "uk-hidden", "tw-hidden", "ng-hide", "display-none", "no-display", "invisible":
		return true
	}
	// Some hide only a part of the element.
	name, isModified := bytes.CutSuffix(class, []byte("--hidden"))
	return isModified && !bytes.Contains(name, []byte("overflow")) && !bytes.HasSuffix(name, []byte("--label"))
}

var showsAtTimes = sync.OnceValue(func() *regexp.Regexp {
	const display = `(block|inline|flex|grid|table|visible|contents|list-item|flow-root|line-clamp)`
	return regexp.MustCompile(`(:!?(tw-)?|(^|\s)(d-)?(sm|md|lg|x?xl|2xl|print)-)` + display + `|(^|\s)(visible-|animate)|(^|[\s_-]|read)more($|[\s_-])`)
})

// followsItsControl reports whether the button that opens an element stands just before it.
func (d *Doc) followsItsControl(n Node) bool {
	const reach = 16
	id, _ := d.RawAttr(n, "id")
	for before := max(n-reach, Root); before < n && len(id) > 0; before++ {
		if controlled, _ := d.RawAttr(before, "aria-controls"); bytes.Equal(controlled, id) {
			return true
		}
	}
	return false
}
