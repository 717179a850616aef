package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
)

func TestAnEventCanComeInHeaders(t *testing.T) {
	admin := install(t, app.Config{}).client("admin", service.Admin, "")
	for id, c := range map[string]struct{ contentType, body, logged string }{
		"json":   {"application/json; charset=utf-8", `{"amount":3}`, `"amount":"3"`},
		"list":   {"application/json", `[4]`, `"value":"4"`},
		"text":   {"text/plain", "12", `"text":"12"`},
		"bare":   {"", "", `"shop":"Bozen Süd"`},
		"broken": {"application/json", "{", ""},
		"bytes":  {"image/png", "\x89PNG", ""},
	} {
		request := admin.request(t.Context(), "POST /events", c.body)
		for name, value := range map[string]string{
			"Content-Type": c.contentType, "Ce-Specversion": "1.0", "Ce-Id": id, "Ce-Source": "/till", "Ce-Type": "sale",
			"Ce-Shop": "Bozen%20S%C3%BCd", "Ce-Rebate": "5%",
		} {
			request.Header.Set(name, value)
		}
		response, err := http.DefaultClient.Do(request)
		admin.ok(err)
		admin.ok(response.Body.Close())
		if c.logged != "" {
			admin.want(200, "GET /events?q=id="+id, "", c.logged, `"rebate":"5%"`)
		} else if response.StatusCode != http.StatusUnprocessableEntity {
			t.Errorf("%s: %s", id, response.Status)
		}
	}
	admin.want(422, "POST /events", "", "specversion")
}

func TestOneOrganisationCannotTakeAllStreams(t *testing.T) {
	in := install(t, app.Config{})
	greedy := in.client("greedy", service.Viewer, "trento")
	var last *http.Response
	for range 256 {
		response, err := http.DefaultClient.Do(greedy.request(t.Context(), "GET /events/stream", ""))
		if in.ok(err); response.StatusCode != http.StatusOK {
			t.Fatal(response.Status)
		}
		last = response
	}
	greedy.want(429, "GET /events/stream", "", "256")
	in.client("other", service.Viewer, "bolzano").want(200, "GET /events/stream", "")
	in.ok(last.Body.Close())
	for status := 0; status != http.StatusOK; { // until the server has seen that one end
		status = greedy.try("GET /events/stream", "").status
	}
}

func TestNullRestoresASubscriptionsDefault(t *testing.T) {
	admin := install(t, app.Config{}).client("admin", service.Admin, "")
	admin.want(201, "POST /subscriptions", `{"name":"daily","query":"*","digest":"1d","notify":"every"}`, `"digest"`)
	if got := admin.want(200, "PATCH /subscriptions/daily", `{"digest":null}`, `"notify":"every"`); strings.Contains(got.body, "digest") {
		t.Errorf("after null: %s", got.body)
	}
}
