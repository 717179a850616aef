package xmldoc

import (
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/file/filetest"
)

func read(text string) (*file.Writer, error) {
	w := new(file.Writer)
	root, err := Parse([]byte(text))
	if err != nil {
		return w, err
	}
	return w, Write(root, nil, w)
}

func TestSpellingIsNoChange(t *testing.T) {
	for _, text := range []string{
		`<fees><fee cur="EUR" code="A"><name>Tea &amp; milk</name><price>40</price><closed/></fee><rate of="USD" is="1.1"/></fees>`,
		"\n<?xml version='1.1' encoding='ISO-8859-1'?><!-- saved -->\r\n<f:fees xmlns:f='urn:f'>\n <f:fee code='A' cur='EUR'>\n  <f:name><![CDATA[Tea & milk]]></f:name>" +
			"<f:price>\n40\n</f:price><f:closed></f:closed></f:fee><f:rate is='1.1' of='USD'/></f:fees>",
	} {
		w, err := read(text)
		filetest.Want(t, w, err, `fee[Tea & milk] code="A" cur="EUR"`, "fee[Tea & milk]/name: Tea & milk", "fee[Tea & milk]/price: 40", "fee[Tea & milk]/closed", `rate is="1.1" of="USD"`)
	}
}

func TestProseStaysOnOneLine(t *testing.T) {
	w, err := read(`<act><p>See <ref to="5">section five</ref>, <b>now</b>.</p></act>`)
	filetest.Want(t, w, err, "p: See section five, now.", `p/ref to="5"`)
}

func TestEntitiesAreNeitherFetchedNorExpanded(t *testing.T) {
	w, err := read(`<!DOCTYPE a [<!ENTITY x SYSTEM "other.xml"><!ENTITY y "&x;&x;">]><a>&x; &y; &eacute;</a>`)
	filetest.Want(t, w, err, "a: &x; &y; é")
}

func TestWhatCannotBeRead(t *testing.T) {
	for text, words := range map[string]string{"<a><b>1</b>": "unexpected EOF", "Not found": "no element", strings.Repeat("<a>", 1e5): "256 levels"} {
		_, err := read(text)
		filetest.WantError(t, err, words)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`<a x="1"><b id="1"><c/></b><b id="2">t<c/></b></a>`)
	f.Fuzz(func(t *testing.T, text string) {
		w, _ := read(text)
		filetest.WellFormed(t, w)
	})
}
