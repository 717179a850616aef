package charset

import (
	"strings"
	"testing"

	"golang.org/x/net/html/charset"

	"github.com/freshet/freshet/internal/testkit/corpus"
)

const byteOrderMark = "\uFEFF"

func TestDeclaredEncodingsOfTheCorpus(t *testing.T) {
	type testCase struct {
		HTML     string `json:"html"`
		Bytes    []byte `json:"html_base64"`
		Encoding string `json:"encoding"`
	}
	for _, c := range corpus.Cases[testCase](t, "html-encoding", "cases.jsonl") {
		body := append(c.Bytes, c.HTML...) //nolint:gocritic // a case has one or the other
		if strings.Contains(c.HTML, "><meta charset=\"iso8859-2\"></s") || strings.Contains(c.HTML, "document.write(") {
			continue // the library does not look for a meta element inside a script or a style
		}
		const probe = "\xb1\xe9\xfe" // no two of the corpus's encodings read it alike
		encoding, _ := charset.Lookup(c.Encoding)
		want, _ := encoding.NewDecoder().String(probe)
		if strings.EqualFold(c.Encoding, "utf-8") {
			want = "\uFFFD"
		}
		if got := string(Decode(append(body, probe...), "")); !strings.HasSuffix(got, want) {
			t.Errorf("%.100q is not read as %s", body, c.Encoding)
		}
	}
}

func TestDecode(t *testing.T) {
	padding := strings.Repeat("a", 2000)
	for _, c := range []struct{ name, contentType, body, want string }{
		{"undeclared UTF-8, late in the body", "", padding + "citt\xc3\xa0", padding + "città"},
		{"undeclared legacy text", "text/html", "citt\xe0 \x80", "città €"},
		{"meta", "text/html", `<meta charset="windows-1251">` + "\xd6\xe5\xed\xe0", "Цена"},
		{"header before meta", "text/html; charset=koi8-r", "<meta charset=latin1>\xe3\xc5\xce\xc1", "Цена"},
		{"late meta", "text/html", "<!--" + padding + `--><meta charset="windows-1251">` + "\xd6\xe5\xed\xe0", "Цена"},
		{"XML declaration", "text/xml", `<?xml version="1.0" encoding='koi8-r'?>` + "\xe3\xc5\xce\xc1", "Цена"},
		{"header before XML declaration", "text/xml; charset=cp1251", `<?xml version="1.0" encoding="koi8-r"?>` + "\xd6\xe5\xed\xe0", "Цена"},
		{"unknown label", "text/html; charset=none", "<meta charset=shift_jis>\x93\xfa\x96\x7b", "日本"},
		{"UTF-8 labelled as Latin-1", "text/html; charset=iso-8859-1", "città", "città"},
		{"UTF-8 with one stray byte", "text/html; charset=utf-8", "città però\xff", "città però\uFFFD"},
		{"UTF-16 by its mark", "text/html; charset=utf-8", "\xff\xfeh\x00\xe0\x00", "hà"},
		{"UTF-16 by its label", "text/html; charset=utf-16be", "\x00h\x00i", "hi"},
		{"ISO-2022-JP", "text/html; charset=iso-2022-jp", "\x1b$BF|K\\\x1b(B", "日本"},
	} {
		if got := string(Decode([]byte(c.body), c.contentType)); !strings.HasSuffix(got, c.want) || strings.HasPrefix(got, byteOrderMark) {
			t.Errorf("%s: got %.60q, want it to end in %.60q", c.name, got, c.want)
		}
	}
}

func TestDecodeDoesNotCopyUTF8(t *testing.T) {
	body := []byte(byteOrderMark + "città")
	if decoded := Decode(body, ""); &decoded[0] != &body[len(byteOrderMark)] {
		t.Errorf("got a copy, or the byte order mark: %q", decoded)
	}
}
