package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/weburl"
)

// BenchmarkPage measures one page, from its bytes to its links and main text, over Debian's documentation packages.
func BenchmarkPage(b *testing.B) {
	var pages []extract.Input
	size := 0
	for _, site := range []string{"postgresql-doc-15", "python3.11/html", "apache2-doc", "debian-handbook"} {
		err := filepath.WalkDir("/usr/share/doc/"+site+"/", func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".html" {
				return err
			}
			page := extract.Input{ContentType: "text/html"}
			if page.Body, err = os.ReadFile(path); err == nil {
				page.URL, err = weburl.Parse("http://localhost" + path)
			}
			pages, size = append(pages, page), size+len(page.Body)
			return err
		})
		if err != nil {
			b.Skipf("install postgresql-doc-15, python3.11-doc, apache2-doc and debian-handbook: %v", err)
		}
	}
	b.SetBytes(int64(size / len(pages)))
	b.ReportAllocs()
	// A prime stride samples all the sites evenly, however short the run.
	for i := 0; b.Loop(); i = (i + 104729) % len(pages) {
		maintext.Render(maintext.MainOnly(extract.HTML(pages[i]).Blocks))
	}
}
