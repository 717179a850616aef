package htmldoc

import (
	"cmp"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/corpus"
)

func TestDeclaredEncodingsOfTheCorpus(t *testing.T) {
	type sniffCase struct {
		HTML     string `json:"html"`
		Bytes    []byte `json:"html_base64"`
		Encoding string `json:"encoding"`
	}
	for _, c := range corpus.Cases[sniffCase](t, "html-encoding", "cases.jsonl") {
		body := append(c.Bytes, c.HTML...) //nolint:gocritic // a case has one or the other
		if got := cmp.Or(byteOrderMark(body), metaCharset(body), defaultName); got != canonicalName(c.Encoding) {
			t.Errorf("%.100q is read as %s, want %s", body, got, c.Encoding)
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
		{"sloppy label", `text/html;Charset = "CP-1251"`, "\xd6\xe5\xed\xe0", "Цена"},
		{"unknown label", "text/html; charset=none", "<meta charset=shift_jis>\x93\xfa\x96\x7b", "日本"},
		{"UTF-8 labelled as Latin-1", "text/html; charset=iso-8859-1", "città", "città"},
		{"Latin-1 labelled as UTF-8", "text/html; charset=utf-8", "citt\xe0", "città"},
		{"wrong header, right meta", "text/html; charset=utf-8", "<meta charset=cp1251>\xd6\xe5\xed\xe0", "Цена"},
		{"UTF-8 with one stray byte", "", "città però\xff", "città però\uFFFD"},
		{"UTF-16 by its mark", "text/html; charset=utf-8", "\xff\xfeh\x00\xe0\x00", "hà"},
		{"UTF-16 by its label", "text/html; charset=utf-16be", "\x00h\x00i", "hi"},
		{"eight bits labelled as UTF-16", "text/html; charset=utf-16", "citt\xe0", "città"},
		{"ISO-2022-JP", "text/html; charset=iso-2022-jp", "\x1b$BF|K\\\x1b(B", "日本"},
	} {
		if got := string(Decode([]byte(c.body), c.contentType)); !strings.HasSuffix(got, c.want) || strings.HasPrefix(got, utf8BOM) {
			t.Errorf("%s: got %.60q, want it to end in %.60q", c.name, got, c.want)
		}
	}
}

func TestDecodeDoesNotCopyUTF8(t *testing.T) {
	body := []byte(utf8BOM + "città")
	if decoded := Decode(body, ""); &decoded[0] != &body[len(utf8BOM)] {
		t.Errorf("got a copy, or the byte order mark: %q", decoded)
	}
}
