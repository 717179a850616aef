package detect_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/source"
)

const (
	intro = "<h1>Parking permits</h1><p>Residents may apply for a permit at the town hall on any working day of the week.</p>"
	outro = "<p>Bring proof of your address and the papers of the vehicle when you come to see us.</p>"
	menu  = `<nav><ul><li><a href="/">Home</a><li><a href="/news">News</a><li><a href="/contact">Contact</a></ul></nav>`
)

var night = time.Date(2027, 1, 4, 2, 0, 0, 0, time.UTC)

// content returns a page with some markup among its paragraphs, and around returns one with it below them.
func content(markup string) string {
	return "<title>Permits</title>" + menu + "<main>" + intro + markup + outro + "</main>"
}
func around(markup string) string { return content("") + markup }

// alone decides a page that is watched alone. Each further fetch gives the next of the readings, or the last.
func alone(subject detect.Subject, rules detect.Rules, site detect.Site, readings ...string) (d detect.Decision, fetches int) {
	subject.Key, subject.Entrance, subject.Size = "/permits", true, len(readings[1])
	subject.Then, subject.Now = night, night.Add(24*time.Hour)
	evidence := detect.Evidence{Subject: subject, Site: site, Answers: map[detect.Request]*extract.Document{}}
	for {
		if d = detect.Decide(read(readings[0]), read(readings[1]), evidence, rules); len(d.Needs) == 0 {
			return d, fetches
		}
		for _, request := range d.Needs {
			if evidence.Answers[request] = nil; request.Kind == detect.Repeat {
				evidence.Answers[request], fetches = read(readings[min(request.Round+2, len(readings)-1)]), fetches+1
			}
		}
	}
}

var choice = regexp.MustCompile(`\{([^|}]*)\|([^}]*)\}`)

// both returns a page as it was and as it is, where "{a|b}" was a and is b.
func both(page string) []string {
	return []string{choice.ReplaceAllString(page, "$1"), choice.ReplaceAllString(page, "$2")}
}

func TestEveryDifferenceHasItsVerdict(t *testing.T) {
	for verdict, pages := range map[source.Verdict][]string{
		source.Own: {
			content("<p>You qualify if you moved here at least {2|5} years ago.</p>"),
			content(`<p class="social">Social tenants pay {half|none} of the yearly fee.</p>`),
			content("<ol>{<li>Pay the fee<li>Sign the form|<li>Sign the form<li>Pay the fee}</ol>"),
			content("<p>{Open on Saturday.|<del>Open on Saturday.</del>}</p>"),
			content(`<img src="/{zone-a|zone-b}.png" alt="Map of zone {A|B}">`),
			content(`<iframe src="https://maps.example/{north|south}"></iframe>`),
			content(`<iframe srcdoc="&lt;p&gt;Open until {5|6}"></iframe>`),
			content(`<form action="https://{pay|bank}.example/"><button>Pay</button></form>`),
			content("<select><option>North{<option>South|}</select>"),
			content("<select><option>North<option{| disabled}>South</select>"),
			content(`<div role="dialog"><p>The desk is {open|closed} this week.</p></div>`),
			content(`<article><h2><a href="/a">Thread</a></h2><p>We waited at the desk for an hour, and then...</p>` +
				`<p>In the end they said that the permit costs {40|45} euros.</p></article>`),
			content(`<p{| hidden}>In stock</p><p{ hidden|}>Sold out</p>`),
			around(`<div role="alert"{ style="display:none"|}>The office is closed today.</div>`),
			content(`<p>Parking: <img src="/{yes|no}.png" alt="{yes|no}" width="24"></p>`),
			content(`<input type="submit" value="{Join the waiting list|Book now}">`),
			content(`<p><button{ disabled|}>Book</button></p>`),
			content(`<input type="submit" value="Book"{ disabled|}>`),
			content(`<p><label><input type="radio"{ disabled|}> 10:00</label></p>`),
			content(`<p><input type="radio" id="a"{ disabled|}> <label for="a">10:00</label></p>`),
			content(`<p><input type="checkbox" disabled{| checked}> Approved</p>`),
			content(`<p>Seats: <input readonly value="{5|0}"></p>`),
			content(`<p>Full: <progress value="{20|90}" max="100"></progress></p>`),
			content(`<p>Sauna <svg role="img"><title>{Open|Closed}</title></svg></p>`),
			content(`<svg><text>{42|0} free</text></svg>`),
			content(`<table><tr><td>Sauna<td><i title="{Open|Closed}"></i><tr><td>Gym<td><i title="{Closed|Open}"></i></table>`),
			content(`<table><tr><td>Sauna<td>{<img src="/y.png" alt="yes"><td>|<td><img src="/y.png" alt="yes">}</table>`),
			content(`<p>Sauna <i class="fa fa-{check|times}" aria-hidden="true"></i></p>`),
			content(`<p>Sauna <span class="dot dot--{green|grey}">●</span></p>`),
			content(`<p>Sauna <svg><use href="/icons.svg#icon-{yes|no}"></use></svg></p>`),
			content(`<h2>Sauna</h2><div class="status {open|closed}"></div>`),
			content(`<table><tr><td class="day">11<td class="day {booked|free}">12<td class="day booked">13</table>`),
			content(`<table><tr><td>Sauna<td class="{free|full}"><td class="{full|free}"></table>`),
			content(`<table><tr><td>Sauna<td bgcolor="#{ff0000|00ff00}">&nbsp;</table>`),
			content(`<table><tr><td>Sauna<td style="width: 2em; background-color: #{f00|0f0}"></table>`),
			content(`<ul><li><i class="fa-{check|times}"></i> Towels<li><i class="fa-{times|check}"></i> Showers</ul>`),
			content(`<p>Sauna <span style="color: {green|red}">&#9679;</span></p>`),
			content(`<p>Sauna <span class="dot is{Open|Closed}"> </span></p>`),
			content(`<table><tr><td>Sauna<td class="{|not-}available"></table>`),
			content(`<table><tr><td>Sauna<td bgcolor="{red|green}"><p>&nbsp;</p></table>`),
			content(`<ul><li class="slot{| booked}">9:00<li class="slot{ booked|}">9:30</ul>`),
			content(`<table><tr class="{available|sold-out}"><td>Hamlet<td>3 May<tr class="available"><td>Lear<td>4 May</table>`),
			content(`<div class="room room--{|un}available"><h3>Sauna</h3><p>For six people.</p></div>`),
			content(`<p><a href="/book?at=9" class="time{| is-reserved}">9:00</a> <a href="/book?at=10" class="time">10:00</a></p>`),
			content(`<p class="{|line-through}">Open on Saturday.</p>`),
			content(`<p class="consent">Bring a {passport|licence}</p>`),
			content(`<p class="previous-owner">The previous owner must sign {one|both} of the forms.</p>`),
			content(`<img srcset="/{north|south}.jpg 2x" alt="Map">`),
			content(`<img src="/rota-2027010{1|8}.png" alt="Rota">`),
			content(`<img src="/rota.png?v={1|2}" alt="Rota">`),
			content(`<p{ class="d-none"|}>Closed today</p>`),
			content(`<p{ style="DISPLAY : NONE"|}>Closed today</p>`),
			content(`<p>Tickets <span{ class="hidden"|}>sold out</span></p>`),
			content(`<x-fee><template shadowrootmode="open"><p>A permit costs {40|45} euros.</p></template></x-fee>`),
			content("<p>Bids close on 3 May 2027, 10:00 {UTC|CEST}</p>"),
			content("<p>Bids close on {Monday|Tuesday} 3 May 2027</p>"),
			around(`{|<div class="topbar"><a href="/flood">Flood warning: leave low ground now</a></div>}`),
			around(`<aside><a href="/{wait|book}">{Join the waiting list|Book now}</a></aside>`),
			around(`<aside><ul><li><a href="/get?id=1">Form</a>{|<li><a href="/get?id=2">Results (PDF, 20 KB)</a>}</ul></aside>`),
			content(`<video><source src="/{jan|feb}.mp4"></video>`),
			content("<p>The desk opens at {9:00|9:30}</p>"),
			content("<p>The course record stands at 0:21:07.{45|48}</p>"),
			content(`<p>Permits last a year<span style="display:none">, and those for a second vehicle cost {twice|thrice} as much as the first.</span></p>`),
			content("<p>Last updated {4|5} May 2026</p>"),
			around("<footer><p>Telephone 555 010{0|1} 234</p></footer>"),
			around(`<aside class="related"><a href="/kettle">Kettle</a> <p>€{20|15}</p></aside>`),
			around(`<footer><a href="/fees-{2026|2027}.pdf">Fees</a></footer>`),
			strings.Replace(content(""), "<title>", "<title>{Free |}", 1),
			"<title>Permits</title>" + menu + "<main>{" + intro + outro + "|<h1>Down for maintenance</h1>}</main>",
		},
		source.Peripheral: {
			strings.Replace(content(""), "News", "{News|Events}", 1),
			around(`<nav class="post-navigation"><a href="/{quay|bridge}">What the council plans for the old {quay|bridge}</a></nav>`),
			around(`<div class="cookie-banner"><p>We use {some|many} cookies on this site.</p></div>`),
			around(`<div class="related"><a href="https://other.example/{1|2}">{Walks|Talks} in town</a></div>`),
		},
		source.Restyled: {
			content("<p>Decided on {July 29, 2026|29 July 2026}</p>"),
			content("<p>Ask for {'Form A'|‘Form A’}</p>"),
			content("<ul>{<li>Cars<li>Vans|<li>Vans<li>Cars}</ul>"),
		},
		source.Noise: {
			content("<p>Posted {5 minutes|2 hours} ago</p>"),
			content("<p>{4|5} January 2027</p>"),
			content(`<p><a href="/form?cb={a1|b2}">The form</a></p>`),
		},
	} {
		for _, page := range pages {
			d, fetches := alone(detect.Subject{}, detect.Rules{}, detect.Site{}, both(page)...)
			other := slices.ContainsFunc(d.Differences, func(found source.Difference) bool { return found.Verdict != verdict || found.Reason == "" })
			if told := verdict == source.Own; other || len(d.Differences) == 0 || (d.Change != nil) != told || (fetches > 0) != told {
				t.Errorf("%s\nwant %s; got %+v after %d more fetches, soft error %v", choice.FindString(page), verdict, d.Differences, fetches, d.SoftError)
			}
		}
	}
}

func TestWhatDiffersBetweenTwoFetchesIsNoiseAndTheRestOfItsLineIsNot(t *testing.T) {
	for _, line := range []string{
		"<p>A permit costs %d euros a year. Your voucher is k%d.</p>", `<p><a href="/pay?fee=%d&amp;voucher=k%d">Pay for a permit now</a></p>`,
	} {
		page := func(fee, voucher int) string { return content(fmt.Sprintf(line, fee, voucher)) }
		first, _ := alone(detect.Subject{}, detect.Rules{}, detect.Site{}, page(40, 1), page(40, 2), page(40, 3))
		if first.Change != nil || len(first.Noisy) != 1 {
			t.Fatalf("%s: %+v", line, first)
		}
		learned := detect.Site{Noisy: map[string][]source.NoisyPlace{first.Noisy[0].ID: first.Noisy}}
		if d, fetches := alone(detect.Subject{}, detect.Rules{}, learned, page(40, 3), page(40, 4)); d.Change != nil || fetches > 0 {
			t.Errorf("%s: known noise was told, or cost %d fetches", line, fetches)
		}
		if d, _ := alone(detect.Subject{}, detect.Rules{}, learned, page(40, 4), page(45, 5), page(45, 6)); d.Change == nil {
			t.Errorf("%s: the fee was lost in the noise: %+v", line, d.Differences)
		}
	}
}

func TestAChangeThatOneServerLacksWaits(t *testing.T) {
	pages := both(content("<p>A permit costs {40|45} euros a year.</p>"))
	if d, _ := alone(detect.Subject{}, detect.Rules{}, detect.Site{}, pages[0], pages[1], pages[0]); d.Change != nil || !d.Unsettled {
		t.Errorf("got %+v", d)
	}
}

func TestHistoryQuietensAStampAndAMarginButNeverTheContent(t *testing.T) {
	for page, quietFrom := range map[string]int{
		content("<p>Last updated {4|5} May 2026</p>"):                  2,
		around("<aside><p>It is {12|14} degrees in town.</p></aside>"): 4,
		content("<p>There are {12|14} permits left this year.</p>"):    0,
		content("<p>The list will be updated on {4|5} May 2027.</p>"):  0,
		content("<p>Next meeting: {4|5} May 2026</p>"):                 0,
	} {
		var subject detect.Subject
		for visit := 1; visit < 7; visit++ {
			d, _ := alone(subject, detect.Rules{}, detect.Site{}, both(page)...)
			if subject.Streaks = d.Streaks; (d.Change == nil) != (quietFrom > 0 && visit >= quietFrom) {
				t.Errorf("%s, visit %d: %+v", choice.FindString(page), visit, d.Differences)
			}
		}
	}
}

func TestARuleHoldsForItsLineAlone(t *testing.T) {
	page := func(queue, fee int) string {
		return content(fmt.Sprintf("<p>The queue is %d minutes long today.</p><p>The fee is %d euros.</p>", queue, fee))
	}
	d, _ := alone(detect.Subject{}, detect.Rules{}, detect.Site{}, page(5, 40), page(9, 40))
	never := detect.Rules{Always: map[string]bool{d.Differences[0].ID: false}}
	if d, _ = alone(detect.Subject{}, never, detect.Site{}, page(9, 40), page(12, 45)); d.Change == nil || d.Change.Added != "The fee is 45 euros." {
		t.Errorf("got %+v", d.Differences)
	}
}

func TestNamesThatSayNoNewStateAreNoDifference(t *testing.T) {
	for _, markup := range []string{
		`<p>Sauna <i class="{fa fa-check green|bi Green bi-check css-1x9}"></i></p>`,
		`<p>Sauna <svg><use href="/icons-{red|b2}.svg#check"></use></svg></p>`,
		`<p><a href="/sauna">Sauna <i class="{green|red}"></i></a></p>`,
		`<p>Sauna <i class="{fa fa-times|fa-solid fa-xmark text-danger}"></i></p>`,
		`<p><i class="fa-phone text-{red|blue}-500"></i> Call us</p><div class="h-1 bg-{orange|green}-500"></div>`,
		`<p><i class="fa-folder{-open|}"></i> News</p>`,
		`<p><span class="user-status {online|offline}"></span> Ann</p>`,
		`<iframe srcdoc="<script>n = {1|2}</script><p class={a|b}>Open"></iframe>`,
		`<form action="{|https://town.example}/pay?_token={1|2}#{a|b}"><button>Pay</button></form>`,
		`<form{| action="/permits#sent"}><button>Pay</button></form>`,
		`<p class="{|hover:line-through}">Open on Saturday.</p>`,
		`<table><tr><td class="text-{green|emerald}-600">Sauna<td {bgcolor="#FFF"|style="background: transparent"}></table>`,
		`<table><tr><td class="free{ today|}">11<td class="free{| today}">12</table>`,
		`<table><tr><td bgcolor="#{eee|fff}">Sauna<td bgcolor="#{eee|fff}">Gym</table>`,
	} {
		if d, _ := alone(detect.Subject{}, detect.Rules{}, detect.Site{}, both(content(markup))...); len(d.Differences) > 0 {
			t.Errorf("%s: got %v", markup, d.Differences)
		}
	}
}
