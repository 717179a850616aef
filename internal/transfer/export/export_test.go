package export_test

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/freshet/freshet/internal/transfer/export"
)

func TestCSVCellsAreTextInUTF8(t *testing.T) {
	for title, want := range map[string]string{
		"=1+1": "'=1+1", " +1": "' +1", "-1": "'-1", "@A1": "'@A1", "\t=1": "'\t=1", "＝1": "'＝1",
		"1 = 1": "1 = 1", "a,\"b\"\nc": "a,\"b\"\nc", "caf\xe9": "caf\uFFFD",
	} {
		var out strings.Builder
		write, err := export.CSV(&out)
		if err == nil {
			err = write(&export.Record{Title: title})
		}
		rows, readErr := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		if err != nil || readErr != nil || len(rows) != 2 || rows[1][5] != want {
			t.Errorf("%q gives %q: %v, %v", title, rows, err, readErr)
		}
	}
}

func TestFrontMatterIsYAMLWhateverTheTitle(t *testing.T) {
	for _, title := range []string{"yes", "a: b # c", "\"quoted\" \\", "one\n---\ntwo", "Forlì 🌊\u00a0\x1b"} {
		var (
			out   strings.Builder
			front struct{ Title string }
		)
		if err := export.Markdown(&out)(&export.Record{Title: title, Text: "Text"}); err != nil {
			t.Fatal(err)
		}
		head, text, _ := strings.Cut(out.String(), "\n---\n")
		if err := yaml.Unmarshal([]byte(head), &front); err != nil || front.Title != title || strings.TrimSpace(text) != "Text" {
			t.Errorf("%q is read as %q (%v) from:\n%s", title, front.Title, err, out.String())
		}
	}
}

func TestSourcesWhoseNamesDifferInASignKeepTheirFilesApart(t *testing.T) {
	folder, err := export.OpenFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	saved := map[string]bool{}
	for _, name := range []string{"Price < 30", "Price > 30", "Price _ 30"} {
		file, err := folder.Save(&export.Record{ID: strings.Repeat("a", 32), Source: name}, "md", nil)
		if err != nil || saved[file] || strings.ContainsAny(file, "<>") {
			t.Errorf("%s is saved as %s: %v", name, file, err)
		}
		saved[file] = true
	}
}
