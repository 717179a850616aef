package errorpage_test

import (
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/detect/errorpage"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/weburl"
)

func TestRecognize(t *testing.T) {
	for want, pages := range map[errorpage.Kind][]string{
		errorpage.Challenge: {
			`<title>Checking your browser</title><script>solve()</script>`,
			`<title>Just a moment...</title><script></script><noscript>Enable JavaScript and cookies to continue</noscript>`,
			`<title>example.org</title><h1>example.org</h1><p>Verifying you are human. This may take a few seconds.</p>`,
			`<p>You are in a queue</p>`,
			`<h1>Thanks for waiting</h1><p>You are in a queue. Your turn comes in 4 minutes.</p>`,
			`<p>Bitte bestätigen Sie, dass Sie ein Mensch sind.</p>`,
			`<title>Access Denied</title><h1>Access Denied</h1><p>You don't have permission to access this server.</p><p>Reference 18.2</p>`,
		},
		errorpage.Maintenance: {
			`<title>Maintenance</title><h1>Briefly unavailable for scheduled maintenance. Check back in a minute.</h1>`,
			menu + `<main><h1>Sorry</h1><p>Our website is currently down for maintenance. Please come back later.</p></main>`,
			`<h1>We’ll be back soon!</h1><p>We are doing some work.</p><p>Please check back later.</p>`,
			`<title>Maintenance</title><p>Down for maintenance</p>`,
			`<h1>Error establishing a database connection</h1>`,
			`<title>502 Bad Gateway</title><center><h1>502 Bad Gateway</h1></center><hr><center>nginx</center>`,
			`<b>Fatal error</b>: Uncaught Error in <b>/var/www/index.php</b> on line <b>12</b>`,
			`<p>Diese Website befindet sich derzeit im Wartungsmodus.</p>`,
			`<p>Site en maintenance</p>`, `<p>Sitio en mantenimiento</p>`, `<p>Il sito è in manutenzione.</p>`,
		},
		errorpage.NotFound: {
			`<h1>Nothing here</h1>`, `<h1>404</h1>`,
			`<title>Page not found | Town</title>` + menu + `<main><h1>Oops</h1><p>It is gone.</p><p>Go back to the home page.</p></main>`,
			`<title>Page not found</title>` + menu + `<main><h1>Page not found</h1></main><footer>` + strings.Repeat("<p>Town hall, 1 High Street.</p>", 10) + `</footer>`,
			menu + `<main><p>Sorry, the page you are looking for could not be found.</p></main>`,
			`<p>Die angeforderte Seite wurde nicht gefunden.</p>`, `<h1>Erreur 404 : page introuvable</h1>`, `<h1>Pagina non trovata</h1>`,
		},
		errorpage.None: {
			``, `<title>App</title><div id="app"></div><script></script>`, site(""),
			`<title>Maintenance</title><h1>Maintenance</h1><p>Oil the chain monthly.</p>`,
			`<h1>Road maintenance</h1><p>The bridge is closed for maintenance. Please check back later.</p>`,
			`<h1>Notice</h1><p>The website is down for maintenance on 4 May from 9 to 10.</p>`,
			`<title>Pool - Under maintenance</title><h1>Pool</h1><p>The pool reopens on 4 May.</p>`,
			`<h1>Recycling centre</h1><p>The site is closed for maintenance.</p>`,
			`<h1>404 Not Found</h1><p>This status code indicates that the server has no such resource.</p>`,
			`<title>How to fix it</title><h1>Error establishing a database connection</h1><p>Check the password.</p>`,
			`<h1>Page not found</h1>` + strings.Repeat(`<p>A good error page offers a way back to the home page, and says what went wrong.</p>`, 12),
			`<title>404 | Rooms</title><h1>Room 404</h1><p>Seats twelve.</p>`,
			`<title>Just a moment - Poems</title><h1>Just a moment</h1><p>The kettle sings.</p><p>The cat sleeps.</p><script></script>`,
			`<h1>Contact</h1><p>Call 555 0100 or write to us.</p><p>Please confirm you are not a robot.</p><script></script>`,
			`<title>Search</title><h1>Nothing found</h1><p>No vacancies match. Try the search again.</p>`,
			`<p>Office closed</p>`,
		},
	} {
		for _, html := range pages {
			p := extracted(t, html)
			if got := errorpage.Recognize(p.Title, p.Blocks, p.Scripts); got != want {
				t.Errorf("%.200s: got %v, want %v", html, got, want)
			}
		}
	}
}

func TestCollapsed(t *testing.T) {
	article := strings.Repeat("The council met on Monday and approved the budget. ", 10)
	for _, c := range []struct {
		name, before, after string
		want                bool
	}{
		{"shrank", article, "Back soon", true},
		{"emptied", "Office open", "~Menu", true},
		{"short text replaced", "Opening hours are nine to five", "You are in a queue", true},
		{"one word of a short text", "Office open", "Office closed", false},
		{"rewritten", article, strings.Repeat("Quite another story, at some length. ", 30), false},
		{"classified differently", "Title; " + article, "Title; ~" + article, false},
		{"was empty", "~Menu", "Text", false},
	} {
		if got := errorpage.Collapsed(page(c.before), page(c.after)); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

const menu = `<nav><a href="/">Home</a> <a href="/news">News</a> <a href="/contact">Contact</a></nav>`

func site(content string) string {
	return `<title>Town hall</title>` + menu + `<main><h1>Town hall</h1><p>The registry office issues certificates, and records births.</p>` + content + `</main>`
}

func extracted(t *testing.T, html string) *extract.Document {
	t.Helper()
	address, err := weburl.Parse("https://example.org/page")
	if err != nil {
		t.Fatal(err)
	}
	return extract.HTML(extract.Input{Body: []byte(html), ContentType: "text/html", URL: address})
}

// page builds blocks from lines parted by ";". One that starts with "~" is not main.
func page(text string) (blocks []maintext.Block) {
	for line := range strings.SplitSeq(text, "; ") {
		text, aside := strings.CutPrefix(line, "~")
		blocks = append(blocks, maintext.Block{Text: text, Main: !aside})
	}
	return blocks
}
