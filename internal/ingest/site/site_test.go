package site

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/sitemap"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/weburl"
)

func address(t *testing.T, text string) weburl.URL {
	t.Helper()
	parsed, err := weburl.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestAPanicInASitemapCostsOnlyThatFile(t *testing.T) {
	site := testsite.New(t, testsite.Pages{"/odd.xml": "odd", "/good.xml": "<urlset><url><loc>/a</loc></url></urlset>"})
	s, err := source.New(address(t, site.URL("/")), source.Choices{})
	if err != nil {
		t.Fatal(err)
	}
	fetcher := fetch.New(fetch.Config{})
	defer fetcher.Close()
	session := fetcher.Session(ingest.Profile(&s))
	defer session.Close()
	r := &sitemapReader{
		bounds: &visit.Bounds{Source: &s, Scope: s.Scope(nil)}, session: session, warnings: new(ingest.Warnings), clock: clock.System{}, seen: map[string]bool{},
		parse: func(body []byte) (sitemap.File, error) {
			if string(body) == "odd" {
				panic("index out of range")
			}
			return sitemap.Parse(body)
		},
	}
	r.add(s.URL, "/odd.xml", sitemapFile{given: true})
	r.add(s.URL, "/good.xml", sitemapFile{given: true})
	listings := make(chan listing, 2)
	r.readAll(t.Context(), listings)
	if listed, warnings := len((<-listings).entries)+len((<-listings).entries), r.warnings.Lines(); listed != 1 || !strings.Contains(warnings[0], "index out of range") {
		t.Errorf("%d pages are listed, with the warnings %q", listed, warnings)
	}
}

func TestACandidateWaitsAMomentForThoseThatSetOutBeforeIt(t *testing.T) {
	var c candidates
	c.start(2)
	c.add(&candidate{sequence: 1}, &candidate{sequence: 3})
	if ready := c.take(false); len(ready) != 1 || ready[0].sequence != 1 {
		t.Fatalf("%d are ready", len(ready))
	}
	c.overdue = 2
	if ready := c.take(false); len(ready) != 1 || ready[0].sequence != 3 {
		t.Errorf("%d are ready once the earlier one is overdue", len(ready))
	}
}

func TestOnlyALaterSuccessClearsAFailure(t *testing.T) {
	var h health
	failure := func(ticket int) *candidate {
		return &candidate{sequence: ticket, Result: visit.Result{Ending: visit.Failure(source.ServerError, nil)}}
	}
	h.failed(failure(1))
	h.failed(failure(5))
	home := &candidate{sequence: 9, Result: visit.Result{Task: visit.Task{Home: true}}}
	if cleared := h.succeeded(home); len(cleared) != 0 {
		t.Errorf("the home page, which may be cached, cleared %d", len(cleared))
	}
	if cleared := h.succeeded(&candidate{sequence: 3}); len(cleared) != 1 || len(h.streak) != 1 {
		t.Errorf("%d are cleared and %d wait", len(cleared), len(h.streak))
	}
	for ticket := 6; !h.failed(failure(ticket)); ticket++ {
		if ticket > 6+maxStreak {
			t.Fatal("the streak never stops the run")
		}
	}
}

func TestWhatCountsAsAMassRemoval(t *testing.T) {
	for _, c := range []struct {
		held, pages int
		want        bool
	}{{9, 9, false}, {10, 10, true}, {10, 20, false}, {11, 20, true}, {400, 1000, false}} {
		if got := isMassLoss(c.held, c.pages); got != c.want {
			t.Errorf("%d of %d: got %t", c.held, c.pages, got)
		}
	}
}

func TestMovesFollowChainsAndFindLoops(t *testing.T) {
	m, stored := newMoves(), &source.Copy{Key: "a", Version: 1}
	if !m.note(stored, "a", "b") || !m.note(new(source.Copy), "b", "c") || m.arrivals["c"].Key != "a" {
		t.Errorf("a chain leads from %+v", m.arrivals["c"])
	}
	if m.note(&source.Copy{Key: "x", Version: 1}, "x", "c") {
		t.Error("two pages have moved to one address")
	}
	if m.closesLoop("a", "b") || m.closesLoop("b", "c") || !m.closesLoop("c", "a") {
		t.Error("the loop is not found where it closes")
	}
}

func TestTheBestClaimAmongDuplicates(t *testing.T) {
	claims := []claim{{"/names-another", -1}, {"/longer", 0}, {"/b", 0}, {"/a", 0}, {"/canonical", 1}, {"/given/address", rankGiven}}
	slices.SortFunc(claims, claim.compare)
	if want := "[{/given/address 2} {/canonical 1} {/a 0} {/b 0} {/longer 0} {/names-another -1}]"; fmt.Sprint(claims) != want {
		t.Errorf("got %v", claims)
	}
}

func TestRoomCountsTheVisitsUnderWay(t *testing.T) {
	listing := map[string]bool{"/news/": true}
	for _, c := range []struct {
		room          pageLimit
		mayFill, full bool
	}{
		{pageLimit{stored: 99}, false, false},
		{pageLimit{maxPages: 5, stored: 3, reserved: 1}, false, false},
		{pageLimit{maxPages: 5, stored: 3, reserved: 2}, true, false},
		{pageLimit{maxPages: 5, stored: 5}, false, true},
		{pageLimit{maxPages: 5, stored: 5, listings: listing}, false, false},
		{pageLimit{maxPages: 5, stored: 5, listings: listing, reserved: 1}, true, false},
		{pageLimit{maxPages: 5, stored: 5, listings: listing, passedOver: minPassedOver}, false, true},
	} {
		if r := c.room; r.mayFill() != c.mayFill || r.full() != c.full {
			t.Errorf("%+v: may fill is %t, and full %t", r, r.mayFill(), r.full())
		}
	}
}
