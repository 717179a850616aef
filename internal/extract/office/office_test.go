package office

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/file/filetest"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testdoc"
)

// relationsTo returns a part's relations, each given as its kind and its target. Their ids are r0, r1 and so on.
func relationsTo(kindsAndTargets ...string) string {
	out := "<Relationships>"
	for i := 0; i < len(kindsAndTargets); i += 2 {
		out += fmt.Sprintf(`<Relationship Id="r%d" Type="urn:x/%s" Target="%s"/>`, i/2, kindsAndTargets[i], kindsAndTargets[i+1])
	}
	return out + "</Relationships>"
}

func docx(body string) []byte {
	return testdoc.Zip(map[string]string{
		"_rels/.rels":                  relationsTo("officeDocument", "word/document.xml"),
		"docProps/core.xml":            "<cp:p><dc:title>Minutes</dc:title></cp:p>",
		"word/document.xml":            "<w:document>" + body + "</w:document>",
		"word/_rels/document.xml.rels": relationsTo("styles", "styles.xml", "footer", "/word/footer.xml"),
		"word/styles.xml":              `<w:styles><w:lang w:val="it-IT"/><w:style w:styleId="Titolo1"><w:name w:val="heading 1"/></w:style></w:styles>`,
		"word/footer.xml":              "<w:ftr><w:p><w:r><w:t>Printed today</w:t></w:r></w:p></w:ftr>",
	})
}

func xlsx(rows string) []byte {
	return testdoc.Zip(map[string]string{
		"_rels/.rels":                relationsTo("officeDocument", "xl/workbook.xml"),
		"xl/workbook.xml":            `<workbook><sheet name="Fees" r:id="r0"/><sheet name="Old" state="hidden" r:id="r0"/></workbook>`,
		"xl/_rels/workbook.xml.rels": relationsTo("worksheet", "a.xml", "sharedStrings", "s.xml", "styles", "styles.xml"),
		"xl/s.xml":                   "<sst><si><t>Service</t></si><si><r><t>Park</t></r><r><t>ing</t></r><rPh><t>x</t></rPh></si></sst>",
		"xl/styles.xml": `<s><numFmt numFmtId="164" formatCode="0.00\ &quot;€&quot;"/><cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>` +
			`<fonts><font><strike val="0"/></font><font><strike/></font></fonts>` +
			`<cellXfs><xf numFmtId="0" fontId="0"/><xf numFmtId="164"/><xf numFmtId="14"/><xf numFmtId="164" fontId="1"/></cellXfs></s>`,
		"xl/a.xml": "<worksheet>" + rows + "</worksheet>",
	})
}

func odt(body string) []byte {
	return testdoc.Zip(map[string]string{"content.xml": `<o:c><s:style s:name="T1"><s:text-properties s:text-line-through-style="solid"/></s:style>` + body + "</o:c>"})
}

const (
	wordBody = `<w:p><w:pPr><w:pStyle w:val="Titolo1"/></w:pPr><w:r><w:t>Fe</w:t></w:r><w:r><w:t>es</w:t></w:r></w:p>
<w:p><w:r><w:t>Parking:</w:t><w:tab/></w:r><w:del><w:r><w:t>30</w:t></w:r></w:del><w:r><w:rPr><w:strike/></w:rPr><w:t>35</w:t></w:r>
<w:ins><w:r><w:t> 40</w:t></w:r></w:ins><w:r><w:rPr><w:vanish/></w:rPr><w:t>draft</w:t></w:r><w:r><w:instrText>PAGE</w:instrText></w:r></w:p>
<w:tbl><w:tr><w:tc><w:p><w:r><w:t>Dogs</w:t></w:r></w:p></w:tc><w:tc><w:p/></w:tc><w:tc><w:p><w:r><w:t>12</w:t></w:r></w:p></w:tc></w:tr></w:tbl>`
	odfBody = `<t:tracked-changes><t:p>30</t:p></t:tracked-changes><t:h t:outline-level="1">Fees</t:h>
<t:p>Parking:<t:s/><t:span t:style-name="T1">35</t:span> 40<o:annotation><t:p>draft</t:p></o:annotation></t:p>
<t:table><t:table-row><t:table-cell><t:p>Dogs</t:p></t:table-cell><t:table-cell/><t:table-cell><t:p>12</t:p></t:table-cell></t:table-row></t:table>`
	sheetRows = `<row><c r="B2" t="s"><v>0</v></c><c t="inlineStr"><is><t>Fee</t></is></c><c t="str"><v>From</v></c></row>
<row r="9"><c r="B9" t="s"><v>1</v></c><c r="C9" s="1"><f>A1*2</f><v>40.5</v></c><c r="D9" s="2"><v>46112</v></c><c r="XFD9" s="1"/></row>`
)

func TestDocumentsReadAsTheyAreShown(t *testing.T) {
	want := []string{"Fees", "Parking: ~~35~~ 40", "Dogs | | 12"}
	var word, open file.Writer
	filetest.Want(t, &word, ReadDOCX(t.Context(), docx(wordBody), &word), want...)
	filetest.Want(t, &open, ReadODF(t.Context(), odt(odfBody), &open), want...)
	if word.Title != "Minutes" || word.Language != "it-IT" || word.Blocks[0].Kind != maintext.Heading || open.Blocks[0].Kind != maintext.Heading {
		t.Errorf("got %q in %q, starting with %+v and %+v", word.Title, word.Language, word.Blocks[0], open.Blocks[0])
	}
}

func TestSheetsReadAsTheyAreShown(t *testing.T) {
	want := []string{"sheet Fees: Service | Fee | From", "sheet Fees: Service: Parking | Fee: 40.50 € | From: 2026-03-31"}
	var excel, open file.Writer
	filetest.Want(t, &excel, ReadXLSX(t.Context(), xlsx(sheetRows), &excel), want...)
	row := func(cells ...string) string {
		return "<t:table-row><t:table-cell><t:p>" + strings.Join(cells, "</t:p></t:table-cell><t:table-cell><t:p>") + "</t:p></t:table-cell></t:table-row>"
	}
	filetest.Want(t, &open, ReadODF(t.Context(), odt(`<o:spreadsheet><t:table t:name="Fees">`+row("Service", "Fee", "From")+row("Parking", "40.50 €", "2026-03-31")+
		`<t:table-row t:number-rows-repeated="1048574"><t:table-cell t:number-columns-repeated="16384"/></t:table-row></t:table></o:spreadsheet>`), &open), want...)
}

func TestStruckCellsAreMarked(t *testing.T) {
	const want = "sheet Fees: ~~Parking~~ | ~~40.00 €~~ | ~~Mon~~ Tue | Mon ~~Tue~~ | 7"
	var excel, open file.Writer
	filetest.Want(t, &excel, ReadXLSX(t.Context(), xlsx(`<row><c t="s" s="3"><v>1</v></c><c s="3"><v>40</v></c>
<c t="inlineStr" s="3"><is><r><t>Mon</t></r><r><rPr/><t> Tue</t></r></is></c>
<c t="inlineStr"><is><r><t>Mon </t></r><r><rPr><strike/></rPr><t>Tue</t></r></is></c><c><v>7</v></c></row>`), &excel), want)
	filetest.Want(t, &open, ReadODF(t.Context(), odt(`<style name="T2"><text-properties text-line-through-type="single"/></style>
<spreadsheet><table name="Fees"><table-column/><table-column default-cell-style-name="T1" number-columns-repeated="2"/><table-row>
<table-cell style-name="T1"><p>Parking</p></table-cell><table-cell><p>40.00 €</p></table-cell>
<table-cell style-name="Default"><p><span style-name="T1">Mon</span> Tue</p></table-cell>
<table-cell><p>Mon <span style-name="T2">Tue</span></p></table-cell><table-cell><p>7</p></table-cell></table-row></table></spreadsheet>`), &open), want)
}

func TestSeveralSheetsStandUnderTheirNamesUnlessHidden(t *testing.T) {
	table := func(name, style string) string {
		return fmt.Sprintf(`<t:table t:name=%q t:style-name=%q><t:table-row><t:table-cell><t:p>Roads</t:p></t:table-cell></t:table-row></t:table>`, name, style)
	}
	var w file.Writer
	body := odt(`<s:style s:name="h"><s:table-properties t:display="false"/></s:style><o:spreadsheet>` + table("Open", "") + table("Sums", "h") + table("Closed", "") + "</o:spreadsheet>")
	filetest.Want(t, &w, ReadODF(t.Context(), body, &w), "sheet Open: Open", "sheet Open: Roads", "sheet Closed: Closed", "sheet Closed: Roads")
}

func TestRealFiles(t *testing.T) {
	for name, c := range map[string]struct {
		read func(context.Context, []byte, *file.Writer) error
		line string
	}{
		"test.docx":      {ReadDOCX, "13 | 14 | 49e168b7-d2ae-407f-a055-2167576f39a1 | 15 | 16 | 17"},
		"equations.docx": {ReadDOCX, "For m=1,"},
		"test.pptx":      {ReadPPTX, "slide 3: ColA | ColB | ColC | ColD | ColE | ColF"},
		"test.xlsx":      {ReadXLSX, "sheet Sheet1: Alpha: 89 | Beta: 82 | Gamma: 100 | Delta: 12"},
	} {
		body, err := os.ReadFile(filepath.Join(corpus.Dir(t, "documents"), name))
		var w file.Writer
		if err = cmp.Or(err, c.read(t.Context(), body, &w)); err != nil || !slices.Contains(filetest.Lines(&w), c.line) {
			t.Errorf("%s lacks %q (%v)", name, c.line, err)
		}
	}
}

// claiming returns an archive whose one part says that it unpacks to a size.
func claiming(t *testing.T, size uint64, content string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	part, err := archive.CreateRaw(&zip.FileHeader{Name: "content.xml", UncompressedSize64: size, CompressedSize64: uint64(len(content))})
	if err == nil {
		_, err = io.WriteString(part, content)
	}
	if err = cmp.Or(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestWhatCannotBeRead(t *testing.T) {
	whole := odt(odfBody)
	for _, c := range []struct {
		body  []byte
		words string
	}{
		{claiming(t, 4<<30, "<a/>"), "256MB unpacked"},
		{claiming(t, 4, strings.Repeat("<a/>", 10_000)), "damaged"},
		{whole[:len(whole)/2], "damaged"},
		{odt("<t:p>open"), "damaged"},
		{odt(strings.Repeat("<a>", 10_000)), "256 levels"},
		{odt(`<t:table-row t:number-rows-repeated="999999999"><t:table-cell t:number-columns-repeated="999999"><t:p>` + strings.Repeat("word ", 1000) + `</t:p></t:table-cell></t:table-row>`), "64MB of text"},
		{odt(""), "no text"},
		{testdoc.Zip(map[string]string{"META-INF/manifest.xml": "<m:encryption-data/>"}), "locked"},
		{[]byte("\xD0\xCF\x11\xE0 E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00"), "locked"},
	} {
		filetest.WantError(t, ReadODF(t.Context(), c.body, new(file.Writer)), c.words)
	}
}

func FuzzParts(f *testing.F) {
	for _, part := range []string{wordBody, odfBody, "<o:spreadsheet>" + odfBody + "</o:spreadsheet>", sheetRows} {
		f.Add(part)
	}
	f.Fuzz(func(t *testing.T, part string) {
		var w file.Writer
		_ = ReadDOCX(t.Context(), docx(part), &w)
		_ = ReadXLSX(t.Context(), xlsx(part), &w)
		_ = ReadODF(t.Context(), odt(part), &w)
		_ = ReadPPTX(t.Context(), []byte(part), &w)
		filetest.WellFormed(t, &w)
	})
}

func TestRaisedDigitsMakeNoOtherNumber(t *testing.T) {
	const raised = `<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>4</t></r><r><t>2 and 1</t></r><r><t>9</t></r>`
	const want = "10^4 2 and 19"
	var word, open, excel file.Writer
	filetest.Want(t, &word, ReadDOCX(t.Context(), docx("<p>"+raised+"</p>"), &word), want)
	filetest.Want(t, &excel, ReadXLSX(t.Context(), xlsx(`<row><c t="inlineStr"><is>`+raised+"</is></c></row>"), &excel), "sheet Fees: "+want)
	filetest.Want(t, &open, ReadODF(t.Context(), odt(`<style name="up"><text-properties text-position="super 58%"/></style>
<style name="hidden"><text-properties display="none"/></style>
<p>10<span style-name="up">4</span>2 and 1<span>9</span><span style-name="hidden">0</span></p>`), &open), want)
}
