package maintext

import (
	"fmt"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// busyPage has enough kinds of markup around its content for the model alone to judge it.
func busyPage(content string) string {
	var clutter strings.Builder
	for i := range 2 * richGroups {
		fmt.Fprintf(&clutter, `<div class="x%c%c"><a href=/c%d>Section %[3]d</a></div>`, 'a'+i/26, 'a'+i%26, i)
	}
	return `<div>` + clutter.String() + `</div>` + onSite(content)
}

// paragraphsOf returns paragraphs that differ, in the language of the words given.
func paragraphsOf(words string, count int) (html string) {
	for i := range count {
		html += fmt.Sprintf("<p>%d %s</p>", i, strings.Repeat(words, 2+i%3))
	}
	return html
}

func TestTheBuiltInModelHasARowForEachFeature(t *testing.T) {
	width := 0
	Extract(htmldoc.Parse([]byte("<p>Open"), ""), Options{Fitting: Fitting{Observe: func(f Features, _ []int32) { width = len(f) }}})
	if rows := len(builtin().Weights); rows != width {
		t.Errorf("the model has %d rows for %d features: fit it again with `go run ./maintext -fit` in bench", rows, width)
	}
	if width > maxFeatures {
		t.Errorf("there are %d features, and Feed takes %d", width, maxFeatures)
	}
}

func TestTheModelFindsAnArticleInAnyScript(t *testing.T) {
	for _, words := range []string{
		sentence, "Совет собрался дождливым вечером и долго говорил о старом мосте через реку. ",
		"議会は雨の夜に集まり、川に架かる古い橋の状態について長く話し合った。", "สภาประชุมกันในเย็นวันฝนตกและพูดคุยเรื่องสะพานเก่า ",
	} {
		got := RenderMain(extract(busyPage(`<div class=a><h1>Bridge</h1><div class=b>` + paragraphsOf(words, 6) + `</div></div>`)))
		if want := Render(extract(`<h1>Bridge</h1>` + paragraphsOf(words, 6))); got != want {
			t.Errorf("the main text is %q", got)
		}
	}
}

func TestWhatAWatcherNeedsIsMainWhateverTheModelSays(t *testing.T) {
	card := `<div class=c><h3><a href=/p>Oak table</a></h3><p>Seats six</p></div>`
	for _, c := range []struct {
		content string
		bias    float32
		want    string
	}{
		{`<main><h1>Pool</h1><p>Closed on Monday</p><h2>Forms</h2><ul><li><a href=/a>About</a><li><a href=/call.pdf>Call</a></ul>` + paragraphs(4) + `</main>`,
			-1, "Pool\nClosed on Monday\nForms\n- Call"},
		{`<main><h1>Lamp</h1><ul><li><a href=/a>Acme</a><li><a href=/b>Lamps</a></ul><div>49,90 €</div>` + paragraphs(4) + `</main>`, -1, "Lamp\n49,90 €"},
		{`<main><h1>Tables</h1><div>` + strings.Repeat(card, 4) + `</div></main>`, -1, "Tables" + strings.Repeat("\nOak table\nSeats six", 4)},
	} {
		if got := RenderMain(extractWith(busyPage(c.content), c.bias)); got != c.want {
			t.Errorf("the main text is %q, want %q", got, c.want)
		}
	}
	blocks := extractWith(busyPage(`<main><p class=breadcrumbs><a href=/>Home</a></p><h1>Pool</h1>`+paragraphs(4)+
		`<p><a rel=next href=/n>Gym</a></p></main>`), 1)
	for _, text := range []string{"Home", "Gym", "We use cookies", "All rights"} {
		if find(t, blocks, text).Main {
			t.Errorf("%q is main", text)
		}
	}
}

// extractWith reads a page with a model that gives every group one score.
func extractWith(source string, score float32) []Block {
	doc := htmldoc.Parse([]byte(source), "")
	defer doc.Release()
	model := &Model{Weights: builtin().Weights, OutputBias: score}
	return Extract(doc, Options{Target: func(a htmldoc.Node) string { return doc.Attr(a, "href") }, Fitting: Fitting{Model: model}}).Blocks
}

func TestWhatStandsAmongTheParagraphsIsMain(t *testing.T) {
	blocks := extract(busyPage(`<main><h1>Pool</h1><div>` + paragraphsOf(sentence, 4) +
		`<p class=promo>The small pool is closed until further notice.</p><dialog open><p>No lifeguard today</p></dialog>` +
		paragraphs(1) + `<select><option>Morning<option>Evening</select>` + paragraphs(2) + `</div></main>`))
	for _, text := range []string{"small pool", "lifeguard", "Evening"} {
		if !find(t, blocks, text).Main {
			t.Errorf("%q is not main", text)
		}
	}
}
