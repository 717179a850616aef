package subscriptions_test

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
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
)

// of is an administrator who is limited to an organisation, or for "" is not.
func of(w *testapp.Subscribers, org string) *app.App {
	return w.App.As(service.Caller{Role: service.Admin, Org: org})
}

// publishAs publishes an event with these members, and takes a new item unless they name a type.
func publishAs(w *testapp.Subscribers, org, members string) error {
	_, err := of(w, org).Events.Publish(w.T.Context(), []json.RawMessage{fmt.Appendf(nil, `{"specversion":"1.0","type":"freshet.item.created",%s}`, members)})
	return err
}

func TestPublishedEventsWithOneIDAreNotTakenForRepeats(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *testapp.Subscribers) {
		program, ids := testapp.NewWebhook(t), make(chan string, 10)
		program.AnswerWith(func(_ event.Event, _ http.ResponseWriter, r *http.Request) int {
			ids <- r.Header.Get("Webhook-Id")
			return http.StatusOK
		})
		w.Subscribe("all", "*", subscriptions.Settings{}, program.URL)
		for range 2 {
			w.Check(publishAs(w, "trento", `"id":"1","source":"/till","title":"a"`))
			w.Check(publishAs(w, "", `"id":"1","source":"/till","title":"b"`))
			w.Check(publishAs(w, "", `"id":"1","source":"/door","title":"c"`))
			w.Check(publishAs(w, "bolzano", `"id":"1","source":"/till","title":"d","org":"trento"`))
		}
		w.Deliver()
		seen := map[string]bool{}
		for i, e := range program.Want("a", "b", "c", "d") {
			id := <-ids
			if e.ID != "1" || seen[id] || id != e.DeliveryID() || (id == "1") != (i == 1) || (e.Org == "trento") != (i == 0) {
				t.Errorf("%+v came as %s", e, id)
			}
			seen[id] = true
		}
	})
}

func TestAnOrganisationCannotPublishAsAnothersSource(t *testing.T) {
	w := testapp.NewSubscribers(t, nil)
	address := w.Site.URL("/shop/")
	_, err := w.App.Sources.Add(t.Context(), sources.NewSource{Address: address, Choices: source.Choices{Name: new("shop"), Org: new("trento"), Kind: new(source.Site)}})
	w.Check(err)
	for _, claim := range []string{
		fmt.Sprintf(`"source":%q`, address), fmt.Sprintf(`"source":%q`, strings.TrimSuffix(strings.Replace(address, "http:", "HTTPS:", 1), "/")),
		`"source":" Shop"`, `"source":"/till","sourcename":"shop"`,
	} {
		if err := publishAs(w, "bolzano", `"id":"1",`+claim); !problem.Is(err, problem.Forbidden) || strings.Contains(err.Error(), "trento") {
			t.Errorf("%s: %v", claim, err)
		}
		w.Check(publishAs(w, "trento", `"id":"1",`+claim))
	}
}

func TestWhatAnOrganisationPublishesSilencesNoOther(t *testing.T) {
	w := testapp.NewSubscribers(t, nil)
	w.Subscribe("all", "*", subscriptions.Settings{}, "telegram:7")
	const story = `"id":"1","subject":"https://news.example/ferry",`
	w.Check(publishAs(w, "bolzano", story+`"source":"/a"`))
	w.WantMessages(1)
	w.Check(publishAs(w, "bolzano", story+`"source":"/b"`))
	w.WantMessages(0)
	w.Check(publishAs(w, "trento", story+`"source":"/c"`))
	w.WantMessages(1)
	w.Check(publishAs(w, "", story+`"source":"/d"`))
	w.WantMessages(1)
}

func TestPeopleHearOfAPublishersOwnTypes(t *testing.T) {
	w := testapp.NewSubscribers(t, nil)
	w.Subscribe("all", "amount > 2", subscriptions.Settings{}, "telegram:7")
	w.Check(publishAs(w, "", `"id":"1","source":"/till","type":"com.example.sale","data":{"amount":3}`))
	if m := w.WantMessages(1)[0]; !strings.Contains(m.Text, "com.example.sale") {
		t.Errorf("the message is %q", m.Text)
	}
}

func TestAnOrganisationWritesOnlyToItsOwnChats(t *testing.T) {
	w := testapp.NewSubscribers(t, nil)
	w.RunBot()
	say(w, 7, "/start "+linkCode(w, "trento"), "linked")
	say(w, 8, "/start "+linkCode(w, "bolzano"), "linked")
	w.Subscribe("given", "*", subscriptions.Settings{Org: new("trento")}, "telegram:9")
	for to, allowed := range map[string]bool{"telegram:7": true, "telegram:8": false, "telegram:+8": false, "telegram:10": false, "telegram:@news": false} {
		_, adding := of(w, "trento").Subscriptions.Add(t.Context(), subscriptions.Settings{Name: new("own"), Query: new("*"), To: &[]string{to}})
		_, editing := of(w, "trento").Subscriptions.Edit(t.Context(), "given", subscriptions.Settings{To: &[]string{"telegram:9", to}})
		for _, err := range []error{adding, editing} {
			if allowed && err != nil || !allowed && !problem.Is(err, problem.Forbidden) {
				t.Errorf("%s: %v", to, err)
			}
		}
	}
}

func TestABacklogDoesNotMoveToAnOrganisation(t *testing.T) {
	w, program := testapp.NewSubscribers(t, nil), testapp.NewWebhook(t)
	w.Subscribe("all", "*", subscriptions.Settings{Paused: new(true)}, program.URL)
	w.Check(publishAs(w, "trento", `"id":"1","source":"/till","title":"private"`))
	w.Deliver()
	if _, err := w.App.Subscriptions.Edit(t.Context(), "all", subscriptions.Settings{Org: new("bolzano")}); !problem.Is(err, problem.Invalid) {
		t.Fatalf("with a backlog: %v", err)
	}
	change(w, "all", subscriptions.Settings{Paused: new(false)})
	w.Deliver()
	program.Want("private")
	change(w, "all", subscriptions.Settings{Org: new("bolzano")})
}
