package filetype

import (
	"archive/zip"
	"bytes"
	"net/http"
	"strings"
	"testing"
)

func TestByExtension(t *testing.T) {
	for path, want := range map[string]string{
		"/a/Report.PDF": "pdf", "/a.jpeg": "jpg", "/a.tar.gz": "gz", "/a.pdf.p7m": "p7m", "/a.pdf;jsessionid=1.node2": "pdf",
		"": "", "/pdf": "", "/a.pdf/": "", "/a.html": "", "/a.php": "", "/a.aspx": "", "/site/example.com": "", "/v1.2": "",
	} {
		if got := ByExtension(path); got != want {
			t.Errorf("%q: %q, want %q", path, got, want)
		}
	}
}

func TestByHeader(t *testing.T) {
	for _, c := range []struct{ contentType, disposition, path, want string }{
		{"Text/HTML; charset=", "", "/login-first.pdf", HTML},
		{"application/xhtml+xml", "", "/", HTML},
		{"text/html", "attachment; filename=a.pdf", "/get.php", ""},
		{"application/pdf", "", "/download", "pdf"},
		{"application/pdf", "", "/a.doc", "pdf"},
		{"application/octet-stream", "attachment; filename=annual report.xlsx; size=4", "/download", "xlsx"},
		{"application/force-download", "attachment; filename*=UTF-8''citt%C3%A0.odt", "/download", "odt"},
		{"application/octet-stream", "", "/a.pdf", ""},
		{"", "", "/", ""},
		{"text/plain", "", "/a.txt", "txt"},
		{"text/plain", "", "/a.csv", "csv"},
		{"text/plain", "", "/a.pdf", ""},
		{"text/plain", "", "/about", ""},
		{"application/zip", "", "/a.docx", "docx"},
		{"application/vnd.ms-excel", `attachment; filename="a;b.csv"`, "/export", "csv"},
		{"application/ld+json", "", "/", "json"},
	} {
		if got := ByHeader(c.contentType, c.disposition, c.path); got != c.want {
			t.Errorf("%q: %q", c, got)
		}
	}
}

func zipOf(names ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, name := range names {
		_, _ = w.Create(name)
	}
	_ = w.Close()
	return packed.String()
}

func TestSniff(t *testing.T) {
	const binary = "\x00\x01\x02\x03\x04\x05"
	for _, c := range []struct{ head, contentType, path, want string }{
		{"\n<!DOCTYPE html><title>a</title>", "text/plain", "/a", HTML},
		{"\uFEFF<html><body>Log in", "application/octet-stream", "/a.pdf", HTML},
		{"<!-- made by hand -->\n<html>", "", "/a", HTML},
		{`<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml">`, "", "/a", HTML},
		{"Just words", "text/html", "/a", HTML},
		{"%PDF-1.7\n", "text/html", "/get.php", "pdf"},
		{"%PDF-1.7\n", "application/octet-stream", "/a.doc", "pdf"},
		{zipOf("[Content_Types].xml", "word/document.xml"), "", "/download", "docx"},
		{zipOf("a"), "", "/a.xlsx", "xlsx"},
		{zipOf("a"), "", "/download", "zip"},
		{"Just words", "text/plain", "/README", "txt"},
		{"a;b\n1;2\n", "", "/a.csv", "csv"},
		{`{"cut": ["short", "he`, "", "/a.json", "json"},
		{"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n", "text/plain", "/events", "ics"},
		{binary, "application/octet-stream", "/a.p7m", "p7m"},
		{binary, "text/plain", "/a", "bin"},
		{"", "", "/", "bin"},
	} {
		if got := Sniff([]byte(c.head), c.contentType, c.path); got != c.want {
			t.Errorf("%.40q: %q", c, got)
		}
	}
}

func TestExcelsLabelYieldsToTheBytes(t *testing.T) {
	for _, c := range []struct{ head, path, want string }{
		{"a,b\n1,2\n", "/export", "csv"},
		{"a;b\n1,5;2\n", "/export.php", "csv"},
		{"\xFF\xFEa\x00\t\x00b\x00", "/export", "csv"},
		{zipOf("[Content_Types].xml", "xl/workbook.xml"), "/export", "xlsx"},
		{"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "/export", "xls"},
		{"<table><tr><td>1", "/export", "xls"},
		{"a,b\n1,2\n", "/export.xls", "xls"},
	} {
		if got := Of(http.Header{"Content-Type": {"application/vnd.ms-excel"}}, []byte(c.head), c.path); got != c.want {
			t.Errorf("%.40q: %q", c, got)
		}
	}
}

func TestNormalize(t *testing.T) {
	for name, want := range map[string]string{".PDF": "pdf", "\tjpeg\n": "jpg", "*.docx": "docx", "tar.gz": "gz", "bin": "bin"} {
		if got, err := Normalize(name); err != nil || got != want {
			t.Errorf("%q: %q, %v", name, got, err)
		}
	}
	for name, want := range map[string]string{"pfd": `unknown file type "pfd"`, "": "unknown", "html": "always read"} {
		if _, err := Normalize(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestTableIsConsistent(t *testing.T) {
	claimed := map[string]string{}
	for _, row := range table() {
		for _, key := range strings.Fields(row.name + " " + row.extensions) {
			if other, taken := claimed[key]; taken {
				t.Errorf("%s and %s both claim .%s", other, row.name, key)
			}
			claimed[key] = row.name
		}
		for _, carrier := range strings.Fields(row.carriers) {
			if ByExtension("."+carrier) != carrier {
				t.Errorf("%s has the unknown carrier %s", row.name, carrier)
			}
		}
	}
}

func FuzzSniff(f *testing.F) {
	f.Add([]byte("%PDF-"), "text/plain", "attachment; filename=a b.csv", "/a.pdf")
	f.Fuzz(func(t *testing.T, head []byte, contentType, disposition, path string) {
		sniffed := Sniff(head, contentType, path)
		for _, got := range []string{sniffed, ByHeader(contentType, disposition, path)} {
			if name, _ := Normalize(got); sniffed == "" || got != HTML && name != got {
				t.Errorf("%q is not a type that a user can ask for", got)
			}
		}
	})
}
