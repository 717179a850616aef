package pushes_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/fetch/httpsig"
	"github.com/freshet/freshet/internal/service/pushes"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// account is @ada on the world's site. In its documents, HERE stands for the site's address.
type account struct {
	*pushWorld
	key    *rsa.PrivateKey
	outbox []string
	// told has what its inbox was sent.
	told chan string
}

func newKey(w *testapp.World) *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	w.Check(err)
	return key
}

func (w *pushWorld) newAccount() *account {
	a := &account{pushWorld: w, key: newKey(w.World), told: make(chan string, 10)}
	host := strings.TrimPrefix(w.Site.URL(""), "http://")
	w.Start = "@ada@" + host
	a.document("/.well-known/webfinger?resource="+url.QueryEscape("acct:ada@"+host), `{"links":[{"rel":"self","type":"application/activity+json","href":"HERE/ada"}]}`)
	a.profile(`"summary":"Ferries"`)
	a.document("/outbox", `{"type":"OrderedCollection","first":"HERE/outbox/0"}`)
	a.toot("First")
	w.Site.Handle("/inbox", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		a.told <- string(body)
	})
	return a
}

func (a *account) here(text string) string { return strings.ReplaceAll(text, "HERE", a.Site.URL("")) }

func (a *account) document(path, body string) {
	a.Site.Serve(path, testsite.Reply{ContentType: pushes.ActivityContentType, Body: a.here(body)})
}

func (a *account) profile(fields string) {
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PUBLIC KEY", Bytes: x509.MarshalPKCS1PublicKey(&a.key.PublicKey)})
	a.document("/ada", fmt.Sprintf(`{"id":"HERE/ada","type":"Person","preferredUsername":"ada","inbox":"HERE/inbox","outbox":"HERE/outbox",
		"publicKey":{"id":"HERE/ada#key","owner":"HERE/ada","publicKeyPem":%q},%s}`, key, fields))
}

// note is a public post of the account's, unless fields say otherwise.
func (a *account) note(title, fields string) string {
	return fmt.Sprintf(`{"id":"HERE/notes/%s","type":"Note","attributedTo":"HERE/ada","to":"as:Public","content":"<p>%[1]s</p>","published":%q%s}`,
		title, a.Clock.Now().Format(time.RFC3339), fields)
}

func activityOf(kind, object string) string {
	return fmt.Sprintf(`{"id":"HERE/activities/%s","type":%q,"actor":"HERE/ada","to":["Public"],"object":%s}`, rand.Text(), kind, object)
}

func (a *account) toot(title string) { a.list(activityOf("Create", a.note(title, ""))) }

// list adds to the outbox, which has three activities to a page.
func (a *account) list(activity string) {
	a.Clock.Advance(time.Minute)
	a.outbox = slices.Insert(a.outbox, 0, activity)
	for i, page := range append(slices.Collect(slices.Chunk(a.outbox, 3)), nil) {
		next := ""
		if page != nil {
			next = fmt.Sprintf(`,"next":"HERE/outbox/%d"`, i+1)
		}
		a.document(fmt.Sprint("/outbox/", i), `{"type":"OrderedCollectionPage","orderedItems":[`+strings.Join(page, ",")+`]`+next+`}`)
	}
}

func (a *account) sendSigned(activity string, key *rsa.PrivateKey, at time.Time) int {
	body := a.here(activity)
	status, _, _ := ask(a.World, http.MethodPost, a.Config.PublicURL+pushes.InboxPath, body, func(r *http.Request) {
		if key != nil {
			httpsig.Sign(r, []byte(body), a.here("HERE/ada#key"), key, at)
		}
	})
	return status
}

func (a *account) send(kind, object string) {
	a.T.Helper()
	wantStatus(a.World, kind, a.sendSigned(activityOf(kind, object), a.key, a.Clock.Now()), http.StatusAccepted)
}

// wantTold returns the one activity that a worker now sends the account; for the kind "", it must send none.
func (a *account) wantTold(kind string) (activity string) {
	a.T.Helper()
	if a.serve(); len(a.told) != min(len(kind), 1) {
		a.T.Fatalf("%d activities were sent, want %q", len(a.told), kind)
	}
	if kind != "" {
		var read struct{ Type string }
		activity = <-a.told
		if a.Check(json.Unmarshal([]byte(activity), &read)); read.Type != kind {
			a.T.Fatalf("sent %s, want %s", activity, kind)
		}
	}
	return activity
}

func (w *pushWorld) followed() *account {
	w.T.Helper()
	a := w.newAccount()
	w.Baseline()
	follow := a.wantTold("Follow")
	wantInForce(w.World, "polling", "not yet accepted")
	a.send("Accept", follow)
	wantInForce(w.World, "push", "")
	return a
}

func TestWithoutAPublicAddressTheOutboxIsPolled(t *testing.T) {
	w := newPushWorld(t)
	w.reconfigure(func(c *app.Config) { c.PublicURL = "" })
	a := w.newAccount()
	w.Crawl()
	w.WantEvents("item baseline First")
	wantInForce(w.World, "polling", "--public-url")

	missed := testapp.Numbered("Missed%d", 7)
	for _, title := range missed {
		a.toot(title)
	}
	a.list(activityOf("Create", a.note("Unlisted", `,"to":"HERE/followers","cc":"as:Public"`)))
	a.document("/grace", `{"id":"HERE/grace","type":"Person","inbox":"HERE/inbox"}`)
	a.document("/notes/Shared", a.note("Shared", `,"attributedTo":"HERE/grace"`))
	a.list(activityOf("Announce", `"HERE/notes/Shared"`))
	a.list(activityOf("Announce", `"HERE/notes/Gone"`))
	w.Crawl()
	w.WantEvents(testapp.Each("item created", append(missed, "Shared"))...)
	w.Site.Forget()
	w.Crawl()
	if w.WantEvents(); len(w.Site.Requests()) != 3 {
		t.Errorf("an idle poll made the requests %v", w.Site.Requests())
	}
}

func TestAPostFromTheFutureHidesNoOther(t *testing.T) {
	w := newPushWorld(t)
	a := w.newAccount()
	a.list(activityOf("Create", a.note("Future", `,"published":"2030-01-01T00:00:00Z"`)))
	w.Baseline()
	a.toot("Today")
	w.Crawl()
	w.WantEvents("item created Today")
}

func TestAHiddenOutboxDoesNotPreventAFollow(t *testing.T) {
	w := newPushWorld(t)
	a := w.newAccount()
	w.Site.Serve("/outbox", testsite.Reply{Status: http.StatusForbidden})
	w.WantWarning(w.Crawl(), "the outbox cannot be read")
	a.wantTold("Follow")
}

func TestTheInboxRefusesWhatItCannotTrust(t *testing.T) {
	onEachPushArchive(t, func(w *pushWorld) {
		a, other := w.followed(), newKey(w.World)
		create, now := activityOf("Create", a.note("Doubtful", "")), w.Clock.Now()
		w.Site.Forget()
		wantStatus(w.World, "unsigned", a.sendSigned(create, nil, now), http.StatusUnauthorized)
		wantStatus(w.World, "stale", a.sendSigned(create, a.key, now.Add(-2*time.Hour)), http.StatusUnauthorized)
		wantStatus(w.World, "early", a.sendSigned(create, a.key, now.Add(2*time.Hour)), http.StatusUnauthorized)
		for range 3 {
			wantStatus(w.World, "forged", a.sendSigned(create, other, now), http.StatusUnauthorized)
		}
		wantStatus(w.World, "unfollowed", a.sendSigned(strings.ReplaceAll(create, "/ada", `/eve\u0000`), other, now), http.StatusForbidden)
		wantStatus(w.World, "a stranger's Delete", a.sendSigned(`{"type":"Delete","actor":"HERE/eve","object":"HERE/notes/First"}`, other, now), http.StatusAccepted)
		wantStatus(w.World, "no JSON", a.sendSigned("<html>", a.key, now), http.StatusBadRequest)
		wantStatus(w.World, "oversized", a.sendSigned(create+strings.Repeat(" ", 1<<20), a.key, now), http.StatusRequestEntityTooLarge)
		if w.WantEvents(); len(w.Site.Requests()) != 1 {
			t.Errorf("want the key read again once, got %v", w.Site.Requests())
		}

		a.key = other
		a.profile(`"summary":"A new key"`)
		w.Clock.Advance(10 * time.Minute)
		a.send("Create", a.note("Rotated", ""))
		w.WantEvents("item created Rotated")
	})
}

func TestOnlyPublicAndWillingPostsBecomeEvents(t *testing.T) {
	w := newPushWorld(t)
	a, elsewhere := w.followed(), testsite.New(t, nil)
	for _, fields := range []string{
		`,"to":"HERE/followers"`, `,"to":[],"cc":"as:Public"`, `,"tag":[{"type":"Hashtag","name":"#NoBot"}]`,
		`,"attributedTo":"HERE/grace"`, `,"id":"` + elsewhere.URL("/planted") + `"`,
	} {
		a.send("Create", a.note("Hidden", fields))
	}
	for path, profile := range map[string]string{"/shy": `"indexable":false`, "/wary": `"summary":"<a>#<span>nobot</span></a>"`} {
		a.document(path, `{"id":"HERE`+path+`","type":"Person",`+profile+`}`)
		a.send("Announce", a.note("Shared", `,"attributedTo":"HERE`+path+`"`))
	}
	// What is said of another server's post is not believed.
	a.send("Announce", a.note("Planted", `,"id":"`+elsewhere.URL("/planted")+`","attributedTo":"`+elsewhere.URL("/bob")+`"`))
	a.send("Like", `"HERE/notes/First"`)
	w.WantEvents()
}

func TestActivitiesInAnyOrder(t *testing.T) {
	w := newPushWorld(t)
	a := w.followed()
	original := a.note("Draft", "")
	a.send("Update", a.note("Draft", `,"content":"Final wording","updated":"2027-01-04T09:00:00Z"`))
	a.send("Create", original)
	a.send("Update", a.note("Ancient", `,"published":"2020-01-01T00:00:00Z"`))
	w.WantEvents("item created Final wording", "item baseline Ancient")

	a.send("Delete", `"HERE/notes/First"`)
	w.Crawl() // the outbox still lists it
	w.WantEvents("item removed First")

	a.document("/grace", `{"id":"HERE/grace","type":"Person"}`)
	boost := activityOf("Announce", a.note("Shared", `,"attributedTo":"HERE/grace"`))
	a.send("Announce", activityOf("Create", a.note("Shared", `,"attributedTo":"HERE/grace"`)))
	w.Crawl()
	a.send("Undo", boost)
	a.send("Create", a.note("Last", ""))
	a.send("Undo", activityOf("Announce", `"HERE/notes/Last"`))
	w.WantEvents("item created Shared", "item removed Shared", "item created Last")
	a.send("Delete", `"HERE/ada"`)
	w.WantEvents("item removed Last")
	wantInForce(w.World, "polling", "deleted")
}

func TestAnAccountThatOptsOutIsLeft(t *testing.T) {
	w := newPushWorld(t)
	a := w.followed()
	a.profile(`"indexable":false`)
	a.send("Update", `{"id":"HERE/ada","type":"Person","indexable":false}`)
	wantStatus(w.World, "a later post", a.sendSigned(activityOf("Create", a.note("Later", "")), a.key, w.Clock.Now()), http.StatusForbidden)
	a.wantTold("Undo")
	if run := w.Try(runs.CrawlRequest{}); run.Status != source.Failed || !strings.Contains(run.Error, "says indexable=false") {
		t.Errorf("the run is %s: %s", run.Status, run.Error)
	}
	w.WantEvents("item removed First", "failing")
	a.wantTold("")

	w.Check(w.App.Sources.Remove(t.Context(), testapp.Name))
	for address, why := range map[string]string{w.Start: "indexable=false", strings.Replace(w.Start, "ada", "adda", 1): "check the handle"} {
		if _, err := w.App.Sources.Add(t.Context(), sources.NewSource{Address: address}); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("adding %s: %v", address, err)
		}
	}
}

func TestARejectedFollowIsNotRepeated(t *testing.T) {
	w := newPushWorld(t)
	a := w.newAccount()
	w.Baseline()
	follow := a.wantTold("Follow")
	w.Clock.Advance(time.Hour)
	a.wantTold("")
	a.send("Reject", follow)
	w.pollAfter(40 * testapp.Day)
	a.wantTold("")
	wantInForce(w.World, "polling", "refused")
}

func TestAPrivateInboxNeedsAllowPrivate(t *testing.T) {
	w := newPushWorld(t)
	w.reconfigure(func(c *app.Config) { c.AllowPrivate = false })
	a := w.newAccount()
	w.Baseline()
	a.wantTold("")
	wantInForce(w.World, "polling", "--allow-private")
	w.Site.Forget()
	wantStatus(w.World, "an unknown key", a.sendSigned(activityOf("Like", `""`), newKey(w.World), w.Clock.Now()), http.StatusUnauthorized)
	if len(w.Site.Requests()) > 0 {
		t.Errorf("fetched %v", w.Site.Requests())
	}
}

// Each real activity is sent as the followed account's own. Without --allow-private and with every
// address made a local one, nothing is fetched.
func TestTheInboxTakesEveryRealDocument(t *testing.T) {
	w := newPushWorld(t)
	a := w.followed()
	w.reconfigure(func(c *app.Config) { c.AllowPrivate = false })
	var localize func(key string, value any) any
	localize = func(key string, value any) any {
		switch v := value.(type) {
		case string:
			if key == "actor" || key == "attributedTo" {
				return "HERE/ada"
			}
			if _, rest, isAddress := strings.Cut(v, "://"); isAddress && strings.HasPrefix(strings.ToLower(v), "http") && !strings.HasSuffix(v, "#Public") {
				return "HERE/" + rest
			}
		case []any:
			for i := range v {
				v[i] = localize(key, v[i])
			}
		case map[string]any:
			if key == "actor" || key == "attributedTo" {
				return "HERE/ada"
			}
			for name := range v {
				v[name] = localize(name, v[name])
			}
		}
		return value
	}
	type line struct {
		ID       string
		Document map[string]any
	}
	sent := 0
	for _, c := range append(corpus.Cases[line](t, "activitypub", "documents.jsonl"), corpus.Cases[line](t, "activitypub-agpl", "documents.jsonl")...) {
		if c.Document["object"] == nil || c.Document["actor"] == nil {
			continue
		}
		body, err := json.Marshal(localize("", c.Document))
		w.Check(err)
		wantStatus(w.World, c.ID, a.sendSigned(string(body), a.key, w.Clock.Now()), http.StatusAccepted)
		sent++
	}
	if events := w.Events(); len(events) < 20 {
		t.Errorf("%d activities gave %d events", sent, len(events))
	} else {
		t.Logf("%d activities gave %d events", sent, len(events))
	}
}

func TestWhatIsWithdrawnBeforeItArrivesIsNoEvent(t *testing.T) {
	onEachPushArchive(t, func(w *pushWorld) {
		a := w.followed()
		a.send("Delete", `"HERE/notes/Regret"`)
		a.send("Delete", `{"id":"HERE/notes/Cached","type":"Tombstone"}`)
		a.send("Announce", activityOf("Delete", `"HERE/notes/Relayed"`))
		a.send("Create", a.note("Regret", ""))
		a.send("Update", a.note("Regret", `,"content":"Other words"`))
		a.send("Delete", `"HERE/notes/Regret"`)
		a.send("Announce", activityOf("Create", a.note("Relayed", "")))
		a.toot("Cached")
		a.toot("Meant")
		w.Crawl()
		w.WantEvents("item created Meant")

		a.document("/grace", `{"id":"HERE/grace","type":"Person"}`)
		shared := a.note("Shared", `,"attributedTo":"HERE/grace"`)
		boost := activityOf("Announce", shared)
		a.send("Undo", boost)
		wantStatus(w.World, "the late boost", a.sendSigned(boost, a.key, w.Clock.Now()), http.StatusAccepted)
		w.WantEvents()
		a.send("Announce", shared)
		w.WantEvents("item created Shared")
	})
}

func TestAGroupThatMakesUpItsActivitiesAnewTellsEachPostOnce(t *testing.T) {
	w := newPushWorld(t)
	a := w.newAccount()
	a.document("/grace", `{"id":"HERE/grace","type":"Person"}`)
	polls := 0
	list := func(days ...int) {
		var entries []string
		polls++
		for _, day := range days {
			note := a.note(fmt.Sprint("Day", day), fmt.Sprintf(`,"attributedTo":"HERE/grace","published":"2026-12-%02dT08:00:00Z"`, day))
			entries = append(entries, fmt.Sprintf(`{"id":"HERE/announce/%d/%d","type":"Announce","to":"as:Public",
"object":{"id":"HERE/create/%[1]d/%[2]d","type":"Create","object":%[3]s}}`, polls, day, note))
		}
		a.document("/outbox", `{"id":"HERE/outbox","type":"OrderedCollection","orderedItems":[`+strings.Join(entries, ",")+`]}`)
	}
	list(1, 3, 2) // the first is pinned
	w.Baseline()
	list(1, 3, 2)
	w.Crawl()
	w.WantEvents()
	list(1, 4, 3, 2)
	w.Crawl()
	w.WantEvents("item created Day4")
	list(1, 4, 3, 2)
	w.Site.Forget()
	w.Crawl()
	if w.WantEvents(); len(w.Site.Requests()) != 2 {
		t.Errorf("an idle poll made the requests %v", w.Site.Requests())
	}
}
