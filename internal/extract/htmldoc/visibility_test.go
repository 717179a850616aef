package htmldoc

import "testing"

func TestAClassHidesUnlessSomethingUndoesIt(t *testing.T) {
	for classes, want := range map[string]bool{
		"hidden": true, "badge badge--hidden": true, "hidden flex-col md:p-2": true, "hidden sycamore": true,
		"hidden max-md:block": false, "hidden group-hover:block": false, "hidden lg:!contents": false, "d-none d-print-block": false,
		"hidden visible-md": false, "read-more hide": false, "invisible animate-in": false, "u-overflow--hidden": false, "field--label--hidden": false,
	} {
		for id, isOpened := range map[string]bool{"answer": true, "other": false} {
			doc := Parse([]byte(`<button aria-controls="answer">Why?</button><p id="`+id+`"></p>`), "text/html")
			if got := doc.ClassHides(doc.Len()-1, []byte(classes)); got != (want && !isOpened) {
				t.Errorf("%q on #%s: got %t", classes, id, got)
			}
			doc.Release()
		}
	}
}
