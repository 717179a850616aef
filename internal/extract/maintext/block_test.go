package maintext

import (
	"slices"
	"testing"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

func TestFlatteningMakesNoNumberThatThePageDidNotState(t *testing.T) {
	for source, want := range map[string]string{
		`10<sup>4</sup>`:                         "10^4",
		`25<sup><a href=#n1>1</a></sup> people`:  "25^1 people",
		`€19<sup>99</sup>`:                       "€19^99",
		`10<sup>-3</sup> and 9<b>-5</b>`:         "10^-3 and 9-5",
		`€19<span class="price-cents">99</span>`: "€19 99",
		`€4<small>50</small>`:                    "€4 50",
		`20<span class="recent">27</span>`:       "2027",
		`<span>19</span><span>99</span>`:         "19 99",
		`log 8<sub>2</sub>5`:                     "log 8_2 5",
		`1<b>0</b>0 m<sup>2</sup>`:               "100 m2",
		`<del>€250</del><ins>€200</ins>`:         "~~€250~~€200",
		`Opens <s>at 9</s> at 10`:                "Opens ~~at 9~~ at 10",
	} {
		if got := Render(extract(source)); got != want {
			t.Errorf("%s reads %q, want %q", source, got, want)
		}
	}
}

func TestZonesAndEntries(t *testing.T) {
	blocks := extract(onSite(`<main><h1>News</h1><div class=alert>Road shut</div>
<article><h2><a href=/one>Bridge</a></h2><p>Repairs start.</p></article>
<article><h2><a href=/two>Ferry</a></h2><p>Fares rise.</p></article><ol><li>Apply</ol></main>`))
	for text, want := range map[string]Zone{
		"Services": Menu | Margin, "We use cookies": Dialog | Consent, "Road shut": Notice, "Repairs": 0, "All rights": Margin,
	} {
		if b := find(t, blocks, text); b.Zone != want || b.Inside != (want&^Notice == 0) {
			t.Errorf("%q is in zone %b, want %b; inside: %t", text, b.Zone, want, b.Inside)
		}
	}
	for text, want := range map[string]string{"Bridge": "/one", "Repairs": "/one", "Fares": "/two", "Road shut": "", "Apply": ""} {
		if got := find(t, blocks, text).Entry; got != want {
			t.Errorf("%q presents %q, want %q", text, got, want)
		}
	}
	if !find(t, blocks, "Apply").Ordered || !find(t, blocks, "Ferry").IsLink || find(t, blocks, "Fares").IsLink {
		t.Error("a numbered item or a link is not told from a paragraph")
	}
}

func TestPicturesAndFramesOfTheContent(t *testing.T) {
	doc := htmldoc.Parse([]byte(`<header><img src=logo.png></header><main><h1>Bridge</h1>`+paragraphs(2)+
		`<img src=dot.gif width=1><img src="data:," data-src=bridge.jpg alt="The  bridge"><iframe src=/map></iframe></main>`), "")
	var got []string
	for _, b := range Extract(doc, Options{}).Extras {
		got = append(got, b.Text+" "+b.Links[0])
	}
	if want := []string{"[picture: The bridge] bridge.jpg", "[frame] /map"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
