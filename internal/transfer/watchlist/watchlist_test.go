package watchlist_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/freshet/freshet/internal/transfer/watchlist"
)

// read spells each entry on a line.
func read(t *testing.T, name, content string) (lines []string) {
	t.Helper()
	list, err := watchlist.Read(strings.NewReader(content), name)
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, content)
	}
	for _, e := range list.Entries {
		line := fmt.Sprint(e.Address, " ", e.Title, " ", e.Kind)
		if choices, _ := json.Marshal(e.Choices); !e.Choices.IsZero() {
			line += " " + string(choices)
		}
		if e.Paused {
			line += " paused"
		}
		if line += strings.Repeat(" noted", len(e.Notes)); e.Problem != "" {
			line = "skipped"
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

func sample(t testing.TB, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func samples() map[string][]string {
	return map[string][]string{
		"list.txt": {"https://example.org/", "https://example.com/news/a,b/", "https://example.net/città/"},
		"table.csv": {
			`https://example.org/ town {"org":"Città Alta","files":["pdf","docx"],"max_pages":1500,"revisit_max":"2d"}`,
			`https://example.com/news/ news {"max_pages":20} paused`,
			`https://example.net/library/ library {"org":"Città Alta","files":["pdf"],"max_pages":300,"revisit_max":"6h"}`,
		},
		"feeds.opml": {"https://example.org/feed?a=1&b=2 Città & dintorni feed " + `{"tag":["Local"]}`, "https://example.net/library/ Library"},
		"urls.yaml": {
			`https://example.org/hours Città page {"select":["main"],"ignore":[".clock"],"ignore_text":[".*(?:Updated).*"],"header":["Accept-Language: it"]}`,
			`https://example.com/shop Shop page {"render":"always","select":["xpath://p"]} paused`, "skipped",
		},
		"url-watches.json": {
			`https://example.org/hours Città page {"revisit_max":"6h","select":["main","xpath://p"],"ignore":[".clock"],` +
				`"ignore_text":[".*(?:(?i)a\\.m\\.).*",".*(?:(?i)\\d+ views).*"],"header":["Accept-Language: it"]} paused`, `https://example.com/search page {"method":"POST"}`,
		},
	}
}

func TestEachFormatHoweverItIsSaved(t *testing.T) {
	for name, want := range samples() {
		clean := sample(t, name)
		wide, err1 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		legacy, err2 := charmap.Windows1252.NewEncoder().String(strings.Replace(clean, "UTF-8", "windows-1252", 1))
		if err := errors.Join(err1, err2); err != nil {
			t.Fatal(err)
		}
		for way, content := range map[string]string{
			"clean": clean, "fenced": "```text\n" + clean + "```\n", "BOM": "\ufeff" + clean, "UTF-16": wide, "Windows-1252": legacy, "blank lines": "\n\n" + clean + "\n \n",
			"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
		} {
			if diff := cmp.Diff(want, read(t, "no-extension", content)); diff != "" {
				t.Errorf("%s, %s (-want +got):\n%s", name, way, diff)
			}
		}
	}
}

func TestFilesAsPeopleWriteThem(t *testing.T) {
	const a, b = "https://example.org/", "https://example.com/"
	for _, c := range []struct {
		name, content string
		want          []string
	}{
		{"a.csv", "sep=;\nOur sites;;\n;;\nName;Max. pages;Web site\nTown;1 500,0; " + a + " \n;;\nN/A;;“example.com”\nNews;n/a;example.net\n", []string{a + ` Town {"max_pages":1500}`, "example.com", "skipped"}},
		{"a.csv", "Ente\tIndirizzo\tKIND\nTown\t" + a + "\tPage\n", []string{a + ` {"kind":"page"}`}},
		{"a.csv", "name,address,url\nexample.org,1 High Street," + a + "\nTotal,,\n", []string{a + " example.org", "skipped"}},
		{"a.csv", "url,exclude,exclude,select\n" + a + ",/a /b,/c,\"h1, p\"\n", []string{a + ` {"exclude":["/a","/b","/c"],"select":["h1, p"]}`}},
		{"a.csv", "url,max_pages\n" + a + ",1.000\n" + b + ",1,500\n" + a + ",2.5", []string{"skipped", "skipped", "skipped"}},
		{"a.csv", "url;max_pages\n" + a + ";1.500\n" + b + ";1.5E+03\n", []string{a + ` {"max_pages":1500}`, b + ` {"max_pages":1500}`}},
		{"a.csv", "URL\n\"" + a + "\"\n", []string{a}},
		{"a.csv", a + ",Town\n" + b + ",\n", []string{a + " noted", b}},
		{"a.txt", "Sites to watch\n- " + a + " # ours\n2. [News](" + b + ")\nexample.net ['tag']\n", []string{"skipped", a, b, "example.net noted"}},
		{"a.txt", "@ada@example.org\nada@example.org\n@ada\n", []string{"@ada@example.org", "skipped", "skipped"}},
		{"a.csv", "account,website\n@ada@example.org," + a + "\n", []string{a}},
		{"a.txt", "<" + a + ">, " + b, []string{a, b}},
		{"a.txt", a + "," + b + "\n" + a + "?to=" + b + ";" + b + "a,b", []string{a, b, a + "?to=" + b, b + "a,b"}},
		{"a.xml", `<OPML><body><outline TEXT="A & B&nbsp;" XMLURL="feed://example.org/?a&b"><outline type="rss" text="C"/></body></OPML>`, []string{"http://example.org/?a&b A & B feed", "skipped"}},
		{"a.yaml", "---\n# none\n---\nurl: " + a + "\nfilter: element-by-id:x,element-by-tag:p,html2text\n---\nurl: [\n---\n", []string{a + ` page {"select":["[id=\"x\"] p"]}`, "skipped"}},
		{"a.yaml", "url: «" + a + "»\ndata: {q: a b}\nhttps_proxy: socks5://proxy:1080\ntimeout: 5\ntags: [Open calls]\nfilter:\n- jq: .a\n- jq: {query: .b}\n",
			[]string{a + ` page {"tag":["Open calls"],"timeout":"5s","proxy":"socks5://proxy:1080","method":"POST","body":"q=a+b","jq":".a | .b"}`}},
		{"a.yaml", "url: " + a + "\nmax_tries: 3\nfilter:\n- xpath: {path: //main, skip: 1}\n- xpath: //p\n- css: b\n- re.sub: x+\n- sort\n",
			[]string{a + ` page {"select":["xpath://main//p"],"ignore_text":["x+"]} noted noted noted noted`}},
		{"a.json", `{"1a": {"url": "` + a + `", "headers": [], "last_error": false}}`, []string{a + " page"}},
	} {
		if diff := cmp.Diff(c.want, read(t, c.name, c.content)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", c.content, diff)
		}
	}
}

func zipped(t *testing.T, name, content string) string {
	var file bytes.Buffer
	packer := zip.NewWriter(&file)
	member, err := packer.Create(name)
	if err == nil {
		_, err = member.Write([]byte(content))
	}
	if err = errors.Join(err, packer.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestChangedetectionBackups(t *testing.T) {
	if diff := cmp.Diff(samples()["url-watches.json"], read(t, "b.zip", zipped(t, "url-watches.json", sample(t, "url-watches.json")))); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"https://example.org/ page"}, read(t, "b.zip", zipped(t, "1a/watch.json", `{"url": "https://example.org/"}`))); diff != "" {
		t.Error(diff)
	}
}

func TestAFileThatCannotBeReadIsRefusedWhole(t *testing.T) {
	for content, words := range map[string]string{
		"":                                     "no web address",
		"Buy milk.\n3.5\n":                     "no web address",
		sample(t, "feeds.opml")[:300]:          "not whole OPML",
		sample(t, "url-watches.json")[:300]:    "not valid JSON",
		"<rss><channel/></rss>":                "source add",
		zipped(t, "xl/workbook.xml", "<a/>"):   "save it as CSV",
		strings.Repeat("example.org\n", 10001): "split it",
		"url,name\nhttps://example.org/,\"Town\nhttps://example.com/,News\n": "line 2: a quotation mark",
	} {
		if _, err := watchlist.Read(strings.NewReader(content), "file"); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%.40q gives %v, want %q", content, err, words)
		}
	}
}

func FuzzRead(f *testing.F) {
	for name := range samples() {
		f.Add(sample(f, name), name)
	}
	f.Fuzz(func(t *testing.T, content, name string) {
		list, _ := watchlist.Read(strings.NewReader(content), name)
		for _, e := range list.Entries {
			if e.Address == "" && e.Problem == "" {
				t.Errorf("an entry has neither an address nor a problem: %+v", e)
			}
		}
	})
}
