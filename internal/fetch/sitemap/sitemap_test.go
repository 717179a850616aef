package sitemap

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

func TestCorpusFiles(t *testing.T) {
	type expected struct {
		File, Kind string
		Count      int
		Entries    []struct{ Loc, LastMod string }
	}
	for _, want := range corpus.Cases[expected](t, "sitemaps", "expected.jsonl") {
		body, err := os.ReadFile(filepath.Join(corpus.Dir(t, "sitemaps"), want.File))
		if err != nil {
			t.Fatal(err)
		}
		got, err := Parse(body)
		if err != nil || len(got.Entries) != want.Count || got.Index != (want.Kind == "index") {
			t.Errorf("%s: %d entries, want %d; index %v, %v, %v", want.File, len(got.Entries), want.Count, got.Index, got.Warnings, err)
			continue
		}
		for i, entry := range want.Entries {
			if e := got.Entries[i]; e != (Entry{entry.Loc, parseDate(entry.LastMod)}) || e.LastMod.IsZero() != (entry.LastMod == "") {
				t.Errorf("%s: %v, want %v", want.File, e, entry)
			}
		}
	}
}

func TestCorpusDates(t *testing.T) {
	type dateCase struct {
		Input string
		UTC   time.Time
	}
	for _, c := range corpus.Cases[dateCase](t, "sitemaps", "dates.jsonl") {
		if got := parseDate(c.Input); !got.Equal(c.UTC) {
			t.Errorf("%q: %v, want %v", c.Input, got, c.UTC)
		}
	}
}

func TestSloppyDates(t *testing.T) {
	want := time.Date(2024, 3, 5, 15, 4, 0, 0, time.UTC)
	for _, text := range []string{"2024-03-05 15:04:00", "2024-03-05T16:04:00+0100", "Tue, 5 Mar 2024 10:04 EST", "5 Mar 2024 15:04:00"} {
		if got := parseDate(text); !got.Equal(want) || got.Location() != time.UTC {
			t.Errorf("%q: %v", text, got)
		}
	}
}

func pack(text string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func locs(file File) string {
	var all []string
	for _, entry := range file.Entries {
		all = append(all, entry.Loc)
	}
	return strings.Join(all, " ")
}

const (
	start = "<urlset><url><loc>/a</loc></url>"
	whole = start + "<url><loc>/b</loc></url></urlset>"
)

func TestForgivesRealFiles(t *testing.T) {
	for name, c := range map[string]struct{ body, want string }{
		"plain":            {`<?xml version="1.0"?>` + whole, "/a /b"},
		"gzip":             {pack(whole), "/a /b"},
		"gzip twice":       {pack(pack(whole)), "/a /b"},
		"mark and space":   {"\uFEFF\n \uFEFF" + whole, "/a /b"},
		"UTF-16":           {utf16(unicode.LittleEndian, unicode.UseBOM, `<?xml version="1.0" encoding="UTF-16"?>`+whole), "/a /b"},
		"UTF-16, big end":  {utf16(unicode.BigEndian, unicode.UseBOM, whole), "/a /b"},
		"false UTF-16":     {`<?xml version="1.0" encoding="utf-16"?>` + whole, "/a /b"},
		"Latin-1":          {"<?xml version='1.0' encoding='ISO-8859-1'?><urlset><url><loc>/citt\xe0</loc></url></urlset>", "/città"},
		"script warning":   {`<b>Notice</b>: x <?xml version="1.0"?>` + whole + "<!-- cached", "/a /b"},
		"bare ampersands":  {"<urlset><url><loc>/?a&copy=1&amp;b=&</loc></url></urlset>", "/?a&copy=1&b=&"},
		"bad bytes":        {start + "<url><t>\x08\xff</t><loc>/b</loc></url></urlset>", "/a /b"},
		"unclosed entries": {"<urlset><url><loc>/a</loc><url><loc>/b</loc></urlset>", "/a /b"},
		"prefixes":         {"<s:urlset><s:url><i:loc>/i</i:loc><x><s:loc>/x</s:loc></x><s:loc>/a</s:loc></s:url></s:urlset>", "/a"},
		"no entries":       {"<urlset/>", ""},
		"RSS 1.0":          {"<rdf:RDF><channel><link>/</link></channel><item><link>/a</link></item></rdf:RDF>", "/a"},
		"Atom":             {`<feed><entry><link href="/e" rel="edit"/><link href="/a"/></entry></feed>`, "/a"},
		"text":             {"https://example.org/a\r\n\r\n http://example.org/b", "https://example.org/a http://example.org/b"},
		"entities stay":    {`<!DOCTYPE x [<!ENTITY e SYSTEM "e.txt">]><urlset><url><loc>/&e;</loc></url></urlset>`, "/&e;"},
	} {
		if got, err := Parse([]byte(c.body)); err != nil || locs(got) != c.want || got.Warnings != nil {
			t.Errorf("%s: %q, %q, %v; want %q", name, locs(got), got.Warnings, err, c.want)
		}
	}
}

func TestKeepsWhatCameBeforeAFault(t *testing.T) {
	packed := pack("https://example.org/a\nhttps://example.org/b")
	for name, c := range map[string]struct{ body, want, warning string }{
		"cut in an address": {start + "<url><loc>/b", "/a", "it ends too early"},
		"cut after one":     {start + "<url><loc>/b</loc><last", "/a /b", "it ends too early"},
		"cut gzip":          {packed[:len(packed)-6], "https://example.org/a", "it ends too early"},
		"long address":      {start + "<url><loc>" + strings.Repeat("a", MaxLocLength+1) + "</loc></url></urlset>", "/a", "2048 bytes"},
		"bomb":              {pack(start + strings.Repeat("\x00", 8*MaxEntryBytes) + whole), "/a", errNoEntry.Error()},
		"deep nesting":      {start + "<url>" + strings.Repeat("<a>", MaxEntryBytes), "/a", errNoEntry.Error()},
		"endless tag":       {start + "<url" + strings.Repeat(" a", MaxEntryBytes), "/a", errNoEntry.Error()},
	} {
		got, err := Parse([]byte(c.body))
		if err != nil || locs(got) != c.want || !strings.Contains(fmt.Sprint(got.Warnings), c.warning) {
			t.Errorf("%s: %q, %q, %v", name, locs(got), got.Warnings, err)
		}
	}
}

func TestLimits(t *testing.T) {
	const line = "https://example.org/\n"
	padded := line + strings.Repeat(" ", MaxEntryBytes/2-len(line))
	for name, c := range map[string]struct {
		body              string
		entries, warnings int
	}{
		"full":      {strings.Repeat(line, MaxEntries), MaxEntries, 0},
		"too many":  {strings.Repeat(line, MaxEntries+1), MaxEntries, 1},
		"too large": {strings.Repeat(pack(padded), 200), MaxBytes / len(padded), 1},
	} {
		if got, err := Parse([]byte(c.body)); err != nil || len(got.Entries) != c.entries || len(got.Warnings) != c.warnings {
			t.Errorf("%s: %d entries, %q, %v", name, len(got.Entries), got.Warnings, err)
		}
	}
}

func TestNotSitemap(t *testing.T) {
	for _, body := range []string{
		"", "Not found", "<!doctype html><html>\nhttps://example.org/\n", `<?xml version="1.0"?><html/>`, `{"a":1}`,
		"\x1f\x8b", pack(strings.Repeat("\x00", 8*MaxEntryBytes)), pack(pack(pack(whole))),
	} {
		if got, err := Parse([]byte(body)); !errors.Is(err, ErrNotSitemap) {
			t.Errorf("%.30q: %v, %v", body, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{whole, pack(whole), "https://example.org/", `<feed><entry><link href="/a"/><updated>2024</updated></entry></feed>`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		file, err := Parse(body)
		if err != nil && !errors.Is(err, ErrNotSitemap) {
			t.Fatal(err)
		}
		for _, entry := range file.Entries {
			if entry.Loc == "" || len(entry.Loc) > MaxLocLength {
				t.Fatalf("an entry has the address %q", entry.Loc)
			}
		}
	})
}

func TestAWarningIsTranslatedWithItsCause(t *testing.T) {
	file, _ := Parse([]byte("<urlset><url><loc>/a</loc></url><url><lo"))
	if got := (problem.Wording{Language: "it"}).Text(file.Warnings[0]); got != "il resto del file non è stato letto: finisce troppo presto" {
		t.Errorf("got %q", got)
	}
}
