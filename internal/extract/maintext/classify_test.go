package maintext

import (
	"fmt"
	"strings"
	"testing"
)

const sentence = "The council met on a rainy evening and talked at length about the state of the old bridge over the river. "

func paragraphs(count int) string { return strings.Repeat("<p>"+sentence+sentence+"</p>", count) }

// onSite puts content among the usual boilerplate, which a page of any type has to lose.
func onSite(content string) string {
	const smallPrint = "This site and its partners store data on your device, as the policy that nobody reads explains in full."
	return `<header><a href=/>Town hall</a><nav><a href=/a>Services</a> <a href=/b>Contacts</a></nav></header>
		<div class="cookie-banner">We use cookies. ` + smallPrint + `</div>` + content + `
		<div class="sidebar"><h3>Latest</h3><ul><li><a href=/n1>Elsewhere one</a><li><a href=/n2>Elsewhere two</a></ul></div>
		<footer>All rights reserved. ` + smallPrint + `</footer>`
}

func TestMainContent(t *testing.T) {
	card := `<li class=card><a href=/p><h3>Oak table</h3></a><span class=price>€120</span></li>`
	post := `<div class=comment><a class=username href=/u>anna</a><div>Reply. ` + sentence + sentence + `</div></div>`
	for _, c := range []struct {
		name, content string
		main, other   []string
	}{
		{
			"article",
			`<article><header><h1>Bridge</h1><p class=meta>3 May 2026</p></header><div>` + paragraphs(8) +
				`<div class=share>Share this</div><h2>Related</h2><div class=related><a href=/r>Another story</a></div></div></article>
				<div id=comments><p>First! ` + strings.Repeat(sentence, 30) + `</div>`,
			[]string{"Bridge", "3 May 2026", "council"},
			[]string{"Share this", "Related", "Another story", "First!"},
		},
		{
			"promotions in an article",
			`<article><h1>Bridge</h1>` + paragraphs(4) + `<p>Related: <a href=/a>The ferry returns</a><p>You may also like…<p><a href=/b>Ten walks</a>` +
				paragraphs(4) + `<p>Related: fees rise, says <a href=/c>the treasurer</a><p><a href=/d>Book a seat</a>
				<p><a href="https://chat.example/send?text=https://town.example/">Tell a friend</a><p><a rel=tag href=/t>rivers</a></article>`,
			[]string{"council", "fees rise", "Book a seat"},
			[]string{"ferry", "also like", "Ten walks", "Tell a friend", "rivers"},
		},
		{
			"notices beside a long text",
			`<main><h1>Pool</h1><p>Closed on Monday</p><div>` + paragraphs(10) + `</div><div class=note>Bring a towel</div>
				<ul><li><a href=/f/call.pdf>Call</a><li><a href=/f/form.pdf>Form</a></ul>
				<div><h3>Hours</h3><table><tr><td>Tuesday<td>9–17<tr><td>Friday<td>9–12</table></div></main>`,
			[]string{"Pool", "Closed on Monday", "Bring a towel", "Call", "Form", "Friday"}, nil,
		},
		{
			"product",
			`<div><div><h1>Lamp</h1><div><span>49,90 €</span></div><div>In stock</div><button>Add to cart</button></div>
				<div>` + paragraphs(8) + `</div></div>`,
			[]string{"Lamp", "49,90 €", "In stock", "council"}, []string{"Add to cart"},
		},
		{"listing", `<div><h1>Tables</h1><ul>` + strings.Repeat(card, 12) + `</ul></div>`, []string{"Tables", "Oak table", "€120"}, nil},
		{"forum", `<div><h1>Which glue?</h1><div id=comments>` + strings.Repeat(post, 5) + `</div></div>`, []string{"Which glue?", "Reply."}, nil},
		{
			"documentation",
			`<div><h1>Manual</h1><div><h2>Long</h2>` + paragraphs(20) + `<ul><li><a href=/x>See this</a><li><a href=/y>And that</a></ul>
				<aside>A note. ` + sentence + `</aside></div><div><h2>Short</h2><p>One line.</p><pre>make</pre><table><td>k<td>v</table></div></div>`,
			[]string{"Manual", "See this", "A note.", "Short", "One line.", "make", "k | v"}, nil,
		},
		{
			"wrapper named after boilerplate",
			`<div class="sidebar-right"><h1>橋</h1>` + strings.Repeat("<p>議会は雨の夜に集まり、川に架かる古い橋の状態について長く話し合った。</p>", 4) + `</div>`,
			[]string{"橋", "議会"}, nil,
		},
		{
			"restaurant",
			`<main><h1>Lunch</h1>` + paragraphs(2) + `<ul class=menu>` + strings.Repeat("<li>Soup of the day with bread, 6 euros", 12) + `</ul></main>`,
			[]string{"Soup"}, nil,
		},
		{
			"tabs and asides",
			`<main><h1>Fair</h1>` + paragraphs(3) + `<aside>Sold out</aside><div role=tabpanel hidden>Doors open at 9</div></main>`,
			[]string{"Sold out", "Doors open"}, nil,
		},
		{
			"listing with no headline",
			`<main>` + strings.Repeat(`<article><header><h2><a href=/p>Bridge repairs</a></h2></header>`+paragraphs(1)+`</article>`, 4) + `</main>`,
			[]string{"Bridge repairs", "council"}, nil,
		},
		{
			"boxes of other pages beside a short text",
			`<main><article><h1>Bridge</h1>` + paragraphs(1) + `</article><div><h3>See also</h3><ul><li><a href=/a>The ferry</a></ul></div>
				<div><p>You may also like</p><div><a href=/b>Ten walks</a><p>Mostly uphill</div></div></main>`,
			[]string{"Bridge", "council"}, []string{"See also", "The ferry", "also like", "Ten walks", "uphill"},
		},
		{
			"the author's references",
			`<main><article><h1>Bridge</h1>` + paragraphs(1) + `<section><h2>See also</h2><ul><li><a href=/a>The ferry</a></ul></section></article>
				<div><h3>Related</h3><ul><li><a href=/plan.pdf>The plan</a></ul></div>
				<div><h3>Read more</h3><p><a href=/b>Tolls</a><h3>Hours</h3><p>Shut at night</div></main>`,
			[]string{"The ferry", "The plan", "Shut at night"}, nil,
		},
		{
			"wiki page under another name",
			`<main><h1>Harbour</h1><div><span class=wiki-redirectedfrom>(Redirected from <a href=/p>Port</a>)</span></div>
				<div>` + paragraphs(1) + `<div class=printfooter>Retrieved from <a href=/r>revision 11</a></div></div></main>`,
			[]string{"Harbour", "council"}, []string{"Redirected", "Retrieved"},
		},
		{"short page", `<p>Office open</p>`, []string{"Office open"}, nil},
		{"short page in a landmark", `<main><h1>Hours</h1><p>Office open</p><p><a href=/f/v1>Call</a></main>`, []string{"Hours", "Office open", "Call"}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			blocks := extract(onSite(c.content))
			for _, text := range c.main {
				if !find(t, blocks, text).Main {
					t.Errorf("%q is not main", text)
				}
			}
			for _, text := range append(c.other, "Town hall", "Services", "We use cookies", "Elsewhere", "All rights") {
				if find(t, blocks, text).Main {
					t.Errorf("%q is main", text)
				}
			}
		})
	}
}

func TestSmallPagesKeepTheirText(t *testing.T) {
	for source, want := range map[string]string{
		`Office open`:       "Office open",
		`<p>Office<br>open`: "Office\nopen",
		`<form><p>Office open</p><input type=hidden value=x></form>`:               "Office open",
		`<form><h1>Hours</h1><p>Office open</p><input type=email></form>`:          "Hours\nOffice open",
		`<ul><li><a href=a>One</a><li><a href=b>Two</a></ul>`:                      "- One\n- Two",
		`<nav><a href=a>One</a></nav>`:                                             "One",
		`<h1>Index</h1><pre><a href=a>a.html</a> 12` + "\n<a href=b>b.html</a> 34": "Index\na.html 12\nb.html 34",
		`<div style="display:none"><p>Shown by a script</p></div>`:                 "Shown by a script",
		`<p>Apply today.</p><p><a href=/form>Next</a> year's call opens in May`:    "Apply today.\nNext year's call opens in May",
	} {
		if got := Render(MainOnly(extract(source))); got != want {
			t.Errorf("%s\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestTrailsAreNeverMain(t *testing.T) {
	for _, bar := range []string{
		`<div class="breadcrumbs"><a href=/>Home</a> / Neighbour</div>`,
		`<p><a href=/>Home</a> &gt; <a href=/d>Manuals</a> &gt; Neighbour</p>`,
		`<table><tr><td><a accesskey=p href=a>Back</a><td><a accesskey=n href=b>On</a><tr><td>Neighbour<td>Other</table>`,
		`<p>Next: <a rel=next href=b>Neighbour</a>, Up: <a rel=up href=c>Top</a></p>`,
		`<div><a href=a>« Previous</a> | <a href=c>Neighbour</a> | <a href=b>Next »</a></div>`,
	} {
		for _, content := range []string{"<p>Short.</p>", "<h1>Title</h1>" + paragraphs(8), `<ul><li><a href=x>Only</a><li><a href=y>links</a></ul>`} {
			blocks := extract("<main>" + bar + content + "</main>")
			if find(t, blocks, "Neighbour").Main || !blocks[len(blocks)-1].Main {
				t.Errorf("%s\nbefore %.30s gives %.80q", bar, content, Render(MainOnly(blocks)))
			}
		}
	}
}

func TestPostsNamedAfterTheirAuthorsAreNoBylines(t *testing.T) {
	posts := ""
	for i := range 8 {
		posts += fmt.Sprintf(`<article class="entry author-smith"><h2><a href=/p%d>Post %[1]d</a></h2><p>%[1]d %s</p></article>`, i, sentence)
	}
	if got := RenderMain(extract(onSite(`<h1>News</h1><div>` + posts + `</div>`))); strings.Count(got, strings.TrimSpace(sentence)) != 8 {
		t.Errorf("the main text is %q", got)
	}
}
