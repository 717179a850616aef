package feed_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

func address() weburl.URL {
	u, _ := weburl.Parse("https://town.example/feed")
	return u
}

func parse(t *testing.T, body, contentType string) *feed.Feed {
	t.Helper()
	got, err := feed.Parse([]byte(body), contentType, address())
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func sample(t testing.TB, name string) string {
	t.Helper()
	body, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func rss(items string) string { return `<rss version="2.0"><channel>` + items + `</channel></rss>` }

// column joins the first value of an attribute of each entry.
func column(f *feed.Feed, name string) string {
	var values []string
	for _, item := range f.Items {
		values = append(values, item.Attributes.First(name))
	}
	return strings.Join(values, "|")
}

func TestFormats(t *testing.T) {
	for name, want := range map[string]*feed.Feed{
		"notices.rss": {
			Title: "Città notices", Language: "it-IT", Format: source.RSS, TTL: 90 * time.Minute,
			Self: "https://town.example/feed.rss", Hubs: []string{"https://hub.example/"},
			Items: []source.Item{{ID: "n-41", Text: "Closed all week.\n- Cars", Attributes: event.Attributes{
				"title": {"Café & bridge closed"}, "summary": {"Fish & chips\nunder <5"}, "language": {"it-IT"},
				"objecturl": {"https://town.example/n/41?a=1&copy=2#map"}, "commentsurl": {"https://town.example/n/41#comments"},
				"published": {"2026-07-14T13:30:00Z"}, "author": {"Roads office"}, "categories": {"Roads", "Works"},
				"imageurl": {"https://town.example/bridge.jpg"}, "latitude": {"45.464"}, "longitude": {"9.19"},
			}}, {ID: "https://town.example/n/42", Attributes: event.Attributes{
				"title": {"Council meeting"}, "objecturl": {"https://town.example/n/42"}, "language": {"it-IT"},
				"published": {"2026-07-15T08:00:00Z"}, "author": {"Clerk"}, "duration": {"3723"}, "episode": {"7"},
				"enclosureurl": {"https://town.example/42.mp3"}, "enclosuretype": {"audio/mpeg"}, "enclosurelength": {"1234"},
			}}},
		},
		"videos.atom": {
			Title: "Videos", Language: "en", Format: source.Atom, Self: "https://videos.example/a/feed", Deleted: []string{"video:0"},
			Items: []source.Item{{ID: "video:1", Text: "First line\nSecond line", Attributes: event.Attributes{
				"title": {"The <b></b> element"}, "summary": {"First line\nSecond line"}, "language": {"en"},
				"objecturl": {"https://videos.example/a/b/watch"}, "imageurl": {"https://videos.example/a/b/1.jpg"},
				"updated": {"2026-07-14T13:30:00Z"}, "author": {"Channel"}, "videoid": {"v1"}, "channelid": {"c1"},
			}}, {ID: "video:2", Text: "a < b\nc", Attributes: event.Attributes{
				"language": {"de"}, "author": {"Guest"}, "categories": {"news"},
				"enclosureurl": {"https://videos.example/a/2.mp4"}, "enclosuretype": {"video/mp4"},
			}}},
		},
		"posts.json": {
			Title: "Posts", Format: source.JSONFeed, Self: "https://town.example/feed.json", Hubs: []string{"https://hub.example/"},
			Items: []source.Item{{ID: "12345678901234567890", Text: "One\nTwo", Attributes: event.Attributes{
				"title": {"Tea & cake"}, "objecturl": {"https://town.example/p/1"}, "categories": {"food"},
				"published": {"2026-07-14T13:30:00Z"}, "author": {"Kitchen"},
			}}, {ID: "2", Text: "a <b> c", Attributes: event.Attributes{
				"author": {"Guest"}, "duration": {"61"},
				"enclosureurl": {"https://town.example/2.mp3"}, "enclosuretype": {"audio/mpeg"}, "enclosurelength": {"9"},
			}}},
		},
	} {
		for i := range want.Items {
			want.Items[i].Kind, want.Items[i].Format = event.KindEntry, want.Format
		}
		for _, contentType := range []string{"", "text/plain", "application/octet-stream", "text/html; charset=iso-8859-1"} {
			if diff := cmp.Diff(want, parse(t, sample(t, name), contentType)); diff != "" {
				t.Errorf("%s as %q (-want +got):\n%s", name, contentType, diff)
			}
		}
	}
}

func TestRecognition(t *testing.T) {
	for body, want := range map[string]bool{
		"\ufeff\n <?xml version='1.0'?><!-- <html> --><?xml-stylesheet href='a'?><rss/>": true,
		"<br />\n<b>Warning</b>: x in <b>/a.php</b><br />\n<?xml version='1.0'?><rss/>":  true,
		`<a:feed xmlns:a="http://www.w3.org/2005/Atom"/>`:                                true,
		`<rdf:RDF xmlns="http://purl.org/rss/1.0/"/>`:                                    true,
		`{"version":"https://jsonfeed.org/version/1","items":[]}`:                        true,

		"": false,
		`<!DOCTYPE html><html><body>Write <rss version="2.0">`: false,
		`<html><body><pre><rss version="2.0">`:                 false,
		`<html><body><feed>`:                                   false,
		`An Atom document starts with <feed>.`:                 false,
		`<?xml version="1.0"?><urlset/>`:                       false,
		`<rdf:RDF xmlns="http://xmlns.com/foaf/0.1/"/>`:        false,
		`{"version":"1","items":[{"id":1}]}`:                   false,
	} {
		_, err := feed.Parse([]byte(body), "application/rss+xml", address())
		if got := feed.Is([]byte(body)); got != want || errors.Is(err, feed.ErrNotFeed) == want {
			t.Errorf("%q: Is = %v and Parse gives %v, want a feed: %v", body, got, err, want)
		}
	}
}

func TestEncodings(t *testing.T) {
	for _, c := range []struct {
		actual           encoding.Encoding
		declared, served string
	}{
		{charmap.Windows1251, "windows-1251", ""},
		{charmap.KOI8R, "windows-1251", "koi8-r"},
		{charmap.KOI8R, "utf-8", "koi8-r"},
		{unicode.UTF8, "windows-1251", "iso-8859-1"},
		{unicode.UTF8, "utf-16", ""},
		{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "utf-8", "utf-8"},
		{unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "utf-16", "utf-16be"},
	} {
		body, err := c.actual.NewEncoder().String(`<?xml version="1.0" encoding="` + c.declared + `"?>` + rss(`<item><title>Цена</title></item>`))
		if err != nil {
			t.Fatal(err)
		}
		if got := column(parse(t, body, "text/xml; charset="+c.served), event.Title); got != "Цена" {
			t.Errorf("%+v: title %q", c, got)
		}
	}
}

func TestEntryValues(t *testing.T) {
	for _, c := range []struct{ fields, name, want, warning string }{
		{"<title>Road\x08 works</title>", "title", "Road works", ""},
		{"<title>Road&#8; works&#0;</title>", "title", "Road works", ""},
		{"<title>R&D: 1 < 2 &eacute;&amp;#8217;\u0092</title>", "title", "R&D: 1 < 2 é’’", ""},
		{"<title>The &lt;dialog&gt; element</title>", "title", "The <dialog> element", ""},
		{"<title><![CDATA[<em>New</em> bridge]]></title>", "title", "New bridge", ""},
		{"<description>One\rTwo\r\nThree</description>", "summary", "One\nTwo\nThree", ""},
		{"<description>Use vector&lt;int&gt;</description>", "summary", "Use vector<int>", ""},
		{"<description><p>One<p>Two<br></description>", "summary", "One\nTwo", ""},
		{`<description>&lt;img src="a.png" alt="A cat"&gt;</description>`, "summary", "A cat", ""},
		{"<link>/p?a=1&copy=2&region=3</link>", "objecturl", "https://town.example/p?a=1&copy=2&region=3", ""},
		{"<link>javascript:alert(1)</link>", "objecturl", "", ""},
		{"<guid>41</guid>", "objecturl", "", ""},
		{`<guid isPermaLink="false">https://town.example/?p=1</guid>`, "objecturl", "", ""},
		{"<author>Jo &lt;jo@town.example&gt;</author>", "author", "Jo", ""},
		{"<enclosure url=/a.mp3 length='5'/>", "enclosureurl", "https://town.example/a.mp3", ""},
		{`<media:content url="/a.jpg?w=9"/>`, "imageurl", "https://town.example/a.jpg?w=9", ""},
		{"<pubDate>01/02/2026</pubDate>", "published", "", `"01/02/2026" is unreadable or ambiguous`},
		{"<geo:lat>45,5</geo:lat><geo:long>9,25</geo:long>", "longitude", "9.25", ""},
		{"<georss:where><gml:Point><gml:pos>1 2</gml:pos></gml:Point></georss:where>", "longitude", "2", ""},
		{`<gml:Point srsName="EPSG:26913"><gml:pos>1 2</gml:pos></gml:Point>`, "latitude", "", "not a latitude"},
		{"<georss:point>95 NaN</georss:point>", "latitude", "", "not a latitude"},
		{"<title>Own</title><parts><item><title>Part</title></item></parts>", "title", "Own", ""},
	} {
		got := parse(t, rss("<item><category>c</category>"+c.fields+"</item>"), "")
		if value := column(got, c.name); value != c.want {
			t.Errorf("%q: %s = %q, want %q", c.fields, c.name, value, c.want)
		}
		wantWarning(t, got, c.warning)
	}
}

// wantWarning wants a warning with that text in it or, for "", none.
func wantWarning(t *testing.T, got *feed.Feed, part string) {
	t.Helper()
	if all := strings.Join(problem.Lines(got.Warnings), "\n"); !strings.Contains(all, part) || part == "" && all != "" {
		t.Errorf("warnings %q, want %q", got.Warnings, part)
	}
}

func TestRootNamespaceIsTheFormatsOwn(t *testing.T) {
	got := parse(t, `<rss xmlns="http://www.w3.org/2005/Atom"><channel><item><title>A</title></item></channel></rss>`, "")
	if titles := column(got, event.Title); titles != "A" {
		t.Errorf("titles %q, want A", titles)
	}
}

func TestUpdatePeriod(t *testing.T) {
	got := parse(t, rss("<sy:updatePeriod> daily </sy:updatePeriod><sy:updateFrequency>4</sy:updateFrequency>"), "")
	if got.TTL != 6*time.Hour {
		t.Errorf("TTL = %v, want 6h", got.TTL)
	}
}

func TestAFeedWrappedInAPageIsRead(t *testing.T) {
	for _, inner := range []string{
		`<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom"><entry><id>1</id><title>One</title></entry></feed>`,
		`<rss version="2.0"><channel><item><guid>1</guid><title>One</title></item></channel></rss>`,
	} {
		got := parse(t, "<!DOCTYPE html>\n<HTML><head><meta charset=utf-8></head><body>\n"+inner+"</body></HTML>", "text/html")
		if len(got.Items) != 1 || got.Items[0].Attributes.First(event.Title) != "One" || got.Truncated || got.Warnings != nil {
			t.Errorf("%s gives %+v", inner, got)
		}
	}
}
