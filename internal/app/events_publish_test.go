package app_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
)

// of is an administrator who is limited to an organisation, or for "" is not.
func (w *subscribers) of(org string) *app.App {
	return w.app.As(service.Caller{Role: service.Admin, Org: org})
}

// publishAs publishes an event with these members, and takes a new item unless they name a type.
func (w *subscribers) publishAs(org, members string) error {
	_, err := w.of(org).Events.Publish(w.t.Context(), []json.RawMessage{fmt.Appendf(nil, `{"specversion":"1.0","type":"freshet.item.created",%s}`, members)})
	return err
}

func TestPublishedEventsWithOneIDAreNotTakenForRepeats(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *subscribers) {
		program, ids := newHook(t), make(chan string, 10)
		program.answerWith(func(_ event.Event, _ http.ResponseWriter, r *http.Request) int {
			ids <- r.Header.Get("Webhook-Id")
			return http.StatusOK
		})
		w.subscribe("all", "*", terms{}, program.url)
		for range 2 {
			w.check(w.publishAs("trento", `"id":"1","source":"/till","title":"a"`))
			w.check(w.publishAs("", `"id":"1","source":"/till","title":"b"`))
			w.check(w.publishAs("", `"id":"1","source":"/door","title":"c"`))
			w.check(w.publishAs("bolzano", `"id":"1","source":"/till","title":"d","org":"trento"`))
		}
		w.deliver()
		seen := map[string]bool{}
		for i, e := range program.want("a", "b", "c", "d") {
			id := <-ids
			if e.ID != "1" || seen[id] || id != e.DeliveryID() || (id == "1") != (i == 1) || (e.Org == "trento") != (i == 0) {
				t.Errorf("%+v came as %s", e, id)
			}
			seen[id] = true
		}
	})
}

func TestAnOrganisationCannotPublishAsAnothersSource(t *testing.T) {
	w := newSubscribers(t, nil)
	address := w.site.URL("/shop/")
	_, err := w.app.Sources.Add(t.Context(), sources.NewSource{Address: address, Choices: source.Choices{Name: new("shop"), Org: new("trento"), Kind: new(source.Site)}})
	w.check(err)
	for _, claim := range []string{
		fmt.Sprintf(`"source":%q`, address), fmt.Sprintf(`"source":%q`, strings.TrimSuffix(strings.Replace(address, "http:", "HTTPS:", 1), "/")),
		`"source":" Shop"`, `"source":"/till","sourcename":"shop"`,
	} {
		if err := w.publishAs("bolzano", `"id":"1",`+claim); !problem.Is(err, problem.Forbidden) || strings.Contains(err.Error(), "trento") {
			t.Errorf("%s: %v", claim, err)
		}
		w.check(w.publishAs("trento", `"id":"1",`+claim))
	}
}

func TestWhatAnOrganisationPublishesSilencesNoOther(t *testing.T) {
	w := newSubscribers(t, nil)
	w.subscribe("all", "*", terms{}, "telegram:7")
	const story = `"id":"1","subject":"https://news.example/ferry",`
	w.check(w.publishAs("bolzano", story+`"source":"/a"`))
	w.told(1)
	w.check(w.publishAs("bolzano", story+`"source":"/b"`))
	w.told(0)
	w.check(w.publishAs("trento", story+`"source":"/c"`))
	w.told(1)
	w.check(w.publishAs("", story+`"source":"/d"`))
	w.told(1)
}

func TestPeopleHearOfAPublishersOwnTypes(t *testing.T) {
	w := newSubscribers(t, nil)
	w.subscribe("all", "amount > 2", terms{}, "telegram:7")
	w.check(w.publishAs("", `"id":"1","source":"/till","type":"com.example.sale","data":{"amount":3}`))
	if m := w.told(1)[0]; !strings.Contains(m.Text, "com.example.sale") {
		t.Errorf("the message is %q", m.Text)
	}
}

func TestAnOrganisationWritesOnlyToItsOwnChats(t *testing.T) {
	w := newSubscribers(t, nil)
	w.runBot()
	w.say(7, "/start "+w.linkCode("trento"), "linked")
	w.say(8, "/start "+w.linkCode("bolzano"), "linked")
	w.subscribe("given", "*", terms{Org: new("trento")}, "telegram:9")
	for to, allowed := range map[string]bool{"telegram:7": true, "telegram:8": false, "telegram:+8": false, "telegram:10": false, "telegram:@news": false} {
		_, adding := w.of("trento").Subscriptions.Add(t.Context(), terms{Name: new("own"), Query: new("*"), To: &[]string{to}})
		_, editing := w.of("trento").Subscriptions.Edit(t.Context(), "given", terms{To: &[]string{"telegram:9", to}})
		for _, err := range []error{adding, editing} {
			if allowed && err != nil || !allowed && !problem.Is(err, problem.Forbidden) {
				t.Errorf("%s: %v", to, err)
			}
		}
	}
}

func TestABacklogDoesNotMoveToAnOrganisation(t *testing.T) {
	w, program := newSubscribers(t, nil), newHook(t)
	w.subscribe("all", "*", terms{Paused: new(true)}, program.url)
	w.check(w.publishAs("trento", `"id":"1","source":"/till","title":"private"`))
	w.deliver()
	if _, err := w.app.Subscriptions.Edit(t.Context(), "all", terms{Org: new("bolzano")}); !problem.Is(err, problem.Invalid) {
		t.Fatalf("with a backlog: %v", err)
	}
	w.change("all", terms{Paused: new(false)})
	w.deliver()
	program.want("private")
	w.change("all", terms{Org: new("bolzano")})
}
