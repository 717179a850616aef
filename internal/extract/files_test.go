package extract

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
)

func readAs(t *testing.T, fileType, body string, settings source.Settings) *Document {
	t.Helper()
	rules, err := RulesOf(&settings)
	if err != nil {
		t.Fatal(err)
	}
	d, err := Read(t.Context(), Input{Body: []byte(body), FileType: fileType, Rules: rules})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestSelectorsWorkOnXML(t *testing.T) {
	const body = `<b:Rates xmlns:b="urn:b" made="9:00"><b:Rate of="a:USD" is="1.1"/><b:Rate of="GBP" is="0.8"/><Note>Daily</Note></b:Rates>`
	for _, c := range []struct{ selects, ignores, want string }{
		{"xpath://b:Rate[@of='a:USD']", "", `Rate is="1.1" of="a:USD"`},
		{"xpath:/Rates/child::b:Rate[2]/@is", "", `Rate is="0.8"`},
		{"xpath://Note/text()", "", "Note: Daily"},
		{"xpath:count(//Rate)", "", "2"},
		{"Rate[of=GBP]", "", `Rate is="0.8" of="GBP"`},
		{"", "xpath://@made | //Rate", "Note: Daily"},
		{"Absent", "Rate", "Rates made=\"9:00\"\nNote: Daily"},
	} {
		list := func(selector string) []string {
			return slices.DeleteFunc([]string{selector}, func(s string) bool { return s == "" })
		}
		d := readAs(t, "xml", body, source.Settings{Select: list(c.selects), Ignore: list(c.ignores)})
		if got := maintext.Render(d.Blocks); got != c.want || (len(d.Warnings) > 0) != (c.selects == "Absent") {
			t.Errorf("%+v gives %q, with the warnings %q", c, got, d.Warnings)
		}
	}
}

func TestAFileThatCannotBeReadSaysWhy(t *testing.T) {
	for _, fileType := range []string{"pdf", "docx", "xlsx", "odt", "json", "xml", "ics", "txt", "csv", "zip"} {
		if d := readAs(t, fileType, "\x00\x01\x00\x00\x02\x00\x03", source.Settings{}); !d.IsFile || d.Unread == nil || len(d.Blocks) > 0 {
			t.Errorf("as %s it gives %+v", fileType, d)
		}
	}
}

func TestAReaderThatPanicsCostsOnlyItsFile(t *testing.T) {
	d := readFile(t.Context(), Input{}, func(context.Context, Input, *file.Writer) error { panic("out of range") })
	if !strings.Contains(d.Unread.Error(), "out of range") {
		t.Errorf("got %+v", d)
	}
}

func TestTheTextOfAFileStaysTextInMarkdown(t *testing.T) {
	got, err := FileText(t.Context(), Input{Body: []byte("# 2*3 <b> [a](b)\nnext"), FileType: "txt"}, false, true)
	if want := "\\# 2\\*3 \\<b> \\[a](b)\n\nnext"; err != nil || got != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
