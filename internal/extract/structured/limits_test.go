package structured

import (
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
)

// repeat numbers the copies of a pattern: "%[1]d" is a copy's number, and "%[2]d" the next one's.
func repeat(count int, pattern string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.ReplaceAll(strings.ReplaceAll(pattern, "%[1]d", strconv.Itoa(i)), "%[2]d", strconv.Itoa(i+1)))
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	const scope = `<div itemscope itemtype="https://schema.org/Product"`
	fanOut := repeat(20, `"p%[1]d":{"@id":"#NEXT"},`)
	bomb := repeat(30, `{"@id":"#%[1]d",`+strings.ReplaceAll(fanOut, "NEXT", "%[2]d")+`"name":"x"},`)
	for _, c := range []struct {
		name, html, limit string
		items             int
	}{
		{"items in JSON-LD", ld(`{"@type":"ItemList","itemListElement":[` + repeat(100_001, `{"@type":"Book","name":"%[1]d"},`) + `{}]}`), "10000 items", MaxItems},
		{"articles", repeat(MaxItems+5, `<article><h2>%[1]d</h2></article>`), "10000 items", MaxItems},
		{"references", ld(`[` + bomb + `{"@type":"Book","name":"B","about":{"@id":"#0"}}]`), "10000 values", 1},
		{"nesting", ld(strings.Repeat("[", 5000)+strings.Repeat("]", 5000)) + product(`"sku":"1"`), "64 levels", 1},
		{"broken nesting", ld(strings.Repeat("[", 100_000)+"]") + product(`"sku":"1"`), "64 levels", 1},
		{"nested scopes", scope + `><b itemprop="name">A</b>` + strings.Repeat(`<div itemprop="a" itemscope>`, 5000), "6 levels", 1},
		{"itemref", product(`"sku":"1"`) + repeat(2000, scope+` itemref="x"></div>`) + `<div id="x">` + strings.Repeat(`<br>`, 2000), "steps", 1},
		{"long value", product(`"color":"` + strings.Repeat("é", MaxValueBytes) + `"`), "65536 bytes", 1},
		{"many broken blocks", strings.Repeat(ld(`{a:"`+strings.Repeat("x", MaxRepairBytes/3)+`"}`), 300) + product(`"sku":"1"`), "bytes for repair", 1},
		{"long block with a last comma", product(repeat(MaxRepairBytes/8, `"p%[1]d":1,`)), "after repair", 1},
		{"long broken block", ld(`{`+strings.Repeat(`a:1,`, MaxRepairBytes)+`}`) + product(`"sku":"1"`), "bytes for repair", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			items, warnings := read(t, c.html)
			if len(items) != c.items || !strings.Contains(strings.Join(problem.Lines(warnings), "\n"), c.limit) {
				t.Errorf("got %d items and %q, want %d and %q", len(items), warnings, c.items, c.limit)
			}
		})
	}
}

func checkItems(t *testing.T, html string) {
	items, _ := read(t, html)
	if again, _ := read(t, html); !reflect.DeepEqual(items, again) {
		t.Fatalf("got %v and then %v", items, again)
	}
	for i, item := range items {
		if item.Kind == "" || item.Main && i > 0 || !utf8.ValidString(item.Text+item.ID) {
			t.Errorf("item %d is %v", i, item)
		}
		for name, values := range item.Attributes {
			if name == "" || name != event.AttributeName(name) || len(values) == 0 {
				t.Errorf("attribute %q is %q", name, values)
			}
			for _, value := range values {
				if value == "" || !utf8.ValidString(value) || strings.ContainsAny(value, "\x00\n") {
					t.Errorf("%s has the value %q", name, value)
				}
			}
		}
	}
}

func FuzzJSONLD(f *testing.F) {
	f.Add(strings.TrimSuffix(strings.TrimPrefix(kettleJSONLD, `<script type="application/ld+json">`), "</script>"))
	f.Add(`{"@graph":[{"@id":"#a","@type":"Event","name":{"@value":"A"},"about":{"@id":"#a"}},{"@type":"ItemList","itemListElement":["#a"]}]}`)
	f.Add("<!-- x -->{'@type':Book, /* y */ \"name\":\"a \"b\"\n\",};")
	f.Fuzz(func(t *testing.T, block string) { checkItems(t, ld(block)) })
}

func FuzzMicrodata(f *testing.F) {
	f.Add(kettleMicrodata)
	f.Add(`<html itemscope itemtype=Product itemref=a><h1 itemprop=name>A</h1><p id=a class=price><s>2</s>1<sup>99</sup>€<button>Buy now`)
	f.Fuzz(checkItems)
}

func FuzzRDFa(f *testing.F) {
	f.Add(kettleRDFa)
	f.Fuzz(checkItems)
}

func FuzzMicroformats(f *testing.F) {
	f.Add(`<div class="h-entry"><a class="p-author h-card" href=/><img src=a alt=A></a><p class="dt-published"><i class=value>2027-01-05</i><p class="e-content">x`)
	f.Add(`<html class=hentry><body class=vevent><b class=summary>A</b><a rel=bookmark href=b><p class="location vcard"><i class=fn>B`)
	f.Fuzz(checkItems)
}

func FuzzOpenGraphAndArticles(f *testing.F) {
	f.Add(`<title>A</title><h1>A</h1><li class=c><a href=b><img src=c></a><p class=price>£2<button>Buy now</button><li class=c><h2><a href=d>B`)
	f.Add(og("og:type", "article", "og:title", "A", "article:tag", "b", "og:price:amount", "1") + `<article><h1>A</h1><time>2027-01-05</time><img src=a><p>x</article><article><h2><a href=b>B`)
	f.Fuzz(checkItems)
}
