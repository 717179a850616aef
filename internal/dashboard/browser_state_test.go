package dashboard_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestWhatIsTypedIsNeitherLostNorIgnored(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	b := w.browser()
	b.signIn()

	b.lookAt(w.site.URL("/notices"))
	b.write("[name=address]", w.site.URL("/kettle"))
	b.until(`!document.querySelector("[name=save]").checkVisibility()`)

	b.open("/new-subscription")
	b.write("[name=name]", "drops")
	b.write("#query", "kind = Product")
	b.sees("#rule-0-value", "Product")
	b.press("Condition")
	b.pick("#rule-1-op", "d")
	b.sees("#rule-1-problem", "Choose an attribute")
	b.write("#rule-1-value", "10%")
	b.press("Kettle")
	b.sees("h1", "Kettle")
	evaluate[bool](b, "setTimeout(() => history.back()), true")
	b.sees("#rule-1-value", "10%")
	b.sees("#query", "kind = Product")
	b.sees("[name=name]", "drops")

	b.look(360, "light")
	b.until(`[...document.querySelectorAll(".condition select")].every(e => e.offsetWidth > 250) && document.querySelector(".brand").offsetHeight < 40`)
	b.write("#rule-1-attribute", "Price")
	b.sees("#query", "kind = Product AND dropped(offersprice, 10%)")
	b.until(`!document.querySelector("#rule-1-problem").textContent`)
	b.write("#query", "kind = (")
	b.sees("#problem", "column")
	b.sees("#rule-1-attribute", "Price")
}

func TestAScreenKeepsUpWithTimeAndRemovals(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	w.subscribe("*")
	b := w.browser()
	b.expected.Store(new("404"))
	b.signIn()
	b.open("/events?baseline=on")
	b.until(`/^\d+ s ago$/.test(document.querySelector("#log time").textContent)`) // the server's clock stands at "now"

	b.open("/subscriptions/all")
	w.check(w.app.Subscriptions.Remove(t.Context(), "all"))
	w.subscribe("kettle")
	b.sees("main", "This subscription has been removed")
	b.open("/sources/town/pages")
	w.check(w.app.Sources.Remove(t.Context(), "town"))
	b.sees("h1", "Not found")
	b.until(`!document.querySelector("[data-live]")`)
}

func TestAnActionSaysWhatCameOfIt(t *testing.T) {
	t.Parallel()
	w := newLiveWorld(t)
	w.crawl()
	asked, hung := make(chan struct{}), make(chan struct{})
	defer close(hung)
	var attempts atomic.Int32
	w.site.Handle("/hook", func(answer http.ResponseWriter, _ *http.Request) {
		if attempts.Add(1) == 2 {
			close(asked)
			<-hung
		}
		answer.WriteHeader(http.StatusServiceUnavailable)
	})
	w.subscribe("bridge", w.site.URL("/hook"))
	b := w.browser()
	b.signIn()
	b.open(w.page("/private"))
	b.press("Visit now")
	b.sees(".notice.warn", "The page was not read: A rule in robots.txt")

	w.site.Set("/notices", notice("The bridge is closed until Friday."))
	b.open(w.page("/notices"))
	b.press("Visit now")
	b.sees(".notice.good", "The page has been read")
	b.open("/subscriptions/all")
	select {
	case <-asked:
	case <-time.After(patience):
		t.Fatal("the delivery was not tried again")
	}
	b.press("Send again")
	b.sees(".notice.warn", "has yet to answer")
	b.sees(".badge", "Failing")
	b.sees("small.bad", "503")

	w.site.Serve("/robots.txt", testsite.Reply{Status: http.StatusServiceUnavailable, Header: http.Header{"Retry-After": {"7200"}}})
	b.open(w.page("/kettle"))
	b.press("Visit now")
	b.sees(".notice.warn", "The page was not read")
}
