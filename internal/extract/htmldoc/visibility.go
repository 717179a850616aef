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

// ClassHides reports whether a small element's list of classes has one that frameworks hide with, and none
// that undoes it on some screens, as in "hidden md:block".
func (d *Doc) ClassHides(n Node, classes []byte) bool {
	for rest := classes; len(rest) > 0; {
		var class []byte
		if class, rest, _ = bytes.Cut(rest, []byte(" ")); isHidingClass(class) {
			return d.End(n)-n <= MaxHiddenNodes && !showsOnSome().Match(classes)
		}
	}
	return false
}

func isHidingClass(class []byte) bool {
	switch string(class) {
	case "hidden", "hide", "d-none", "is-hidden", "u-hidden", "uk-hidden", "tw-hidden", "ng-hide", "display-none", "no-display", "invisible":
		return true
	}
	return bytes.HasSuffix(class, []byte("--hidden"))
}

var showsOnSome = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|\s)(d-)?(sm|md|lg|x?xl|2xl)[:-](tw-)?(block|inline|flex|grid|table|visible)`)
})
