package source_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

func address(t *testing.T, text string) weburl.URL {
	t.Helper()
	u, err := weburl.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// site makes a source from choices written as JSON.
func site(t *testing.T, home, choices string) *source.Source {
	t.Helper()
	s, err := source.New(address(t, home), decode[source.Choices](t, choices))
	if err != nil {
		t.Fatal(err)
	}
	return &s
}

const home = "https://example.org/"

func TestEveryChoiceReachesItsSettingAndSurvivesStorage(t *testing.T) {
	s := site(t, home, `{"name":"n","org":"o","tag":["t"],"kind":"page","noindex":"ignore","include":["/a"],"exclude":["/b"],"sitemap":["/s.xml"],
		"files":["pdf"],"max_pages":5,"max_size":"1KB","robots_txt":"Allow: /","schedule":"off","revisit_min":"2m",
		"revisit_max":"3m","spare_checks":7,"error_pause":"4m","max_concurrency":2,"timeout":"5s","cluster":"alone","render":"always",
		"proxy":"off","method":"POST","body":"a=b","sign_in":"- click: a","steps":"- click: b",
		"select":["main"],"ignore":[".ad"],"ignore_text":["x+"],"header":["A: b"],"jq":".a","keep_versions":3}`)
	for field, chosen := range reflect.ValueOf(s.Chosen).Fields() {
		if chosen.IsNil() {
			t.Fatalf("this test does not choose %s", field.Name)
		}
		if setting := reflect.ValueOf(s.Settings).FieldByName(field.Name); !reflect.DeepEqual(setting.Interface(), reflect.Indirect(chosen).Interface()) {
			t.Errorf("%s is %v", field.Name, setting)
		}
	}
	s.Paused, s.Overrides = true, decode[source.Overrides](t, `[{"pattern":"/a","revisit":"0"}]`)
	stored, err := s.Encode()
	if err != nil {
		t.Fatal(err)
	}
	if back, err := source.Decode(stored); err != nil || !reflect.DeepEqual(&back, s) {
		t.Errorf("came back as %+v, %v", back, err)
	}
}

func TestMergeAndWithout(t *testing.T) {
	first := decode[source.Choices](t, `{"exclude":["/a","/b"],"max_pages":5,"robots_txt":"x","org":"o","timeout":"1s"}`)
	kept, err := first.Without("robots-file", "--timeout")
	if err != nil {
		t.Fatal(err)
	}
	got := kept.Merge(decode[source.Choices](t, `{"exclude":["/c"],"max_pages":0}`))
	if want := decode[source.Choices](t, `{"exclude":["/c"],"max_pages":0,"org":"o"}`); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if first.Timeout == nil || got.IsZero() || !(source.Choices{}).IsZero() {
		t.Error("the original was changed, or IsZero is wrong")
	}
	if _, err := first.Without("max-page"); !problem.Is(err, problem.Invalid) {
		t.Errorf("an unknown setting gave %v", err)
	}
}

func TestRevisitBoundsAndLongestDelay(t *testing.T) {
	for choices, want := range map[string]string{
		`{}`:                    "1h 14d 15d",
		`{"kind":"page"}`:       "5m 1d 1d",
		`{"revisit_max":"0"}`:   "0 0 1d",
		`{"revisit_min":"30d"}`: "30d 30d 31d",
		`{"schedule":"off"}`:    "1h 14d 0",
		`{"kind":"page","schedule":"@every 10m"}`:                   "5m 1d 10m",
		`{"revisit_max":"1d","schedule":"CRON_TZ=UTC 0 9 * * 1-5"}`: "1h 1d 4d",
	} {
		s := site(t, home, choices)
		delay, _ := s.LongestDelay(time.Date(2027, 5, 1, 0, 0, 0, 0, time.UTC))
		if got := s.RevisitMin.String() + " " + s.RevisitMax.String() + " " + delay.String(); got != want {
			t.Errorf("%s: got %s, want %s", choices, got, want)
		}
	}
}

func TestAWrongSettingIsNamed(t *testing.T) {
	for choices, flag := range map[string]string{
		`{"name":""}`: "--name", `{"name":"a/b"}`: "--name", `{"name":"-a"}`: "--name", `{"kind":"blog"}`: "--kind",
		`{"max_pages":-1}`: "--max-pages", `{"max_size":"0"}`: "--max-size", `{"max_size":"2GB"}`: "--max-size",
		`{"revisit_min":"2d","revisit_max":"1d"}`: "--revisit-min", `{"max_concurrency":0}`: "--max-concurrency",
		`{"timeout":"0"}`: "--timeout", `{"error_pause":"0"}`: "--error-pause", `{"cluster":"x"}`: "--cluster",
		`{"keep_versions":0}`: "--keep-versions", `{"render":"x"}`: "--render", `{"sitemap":["ftp://x/"]}`: "--sitemap",
		`{"header":["secret"]}`: "--header", `{"header":["A: secret\r\nB: c"]}`: "--header",
		`{"schedule":"often"}`: "--schedule", `{"schedule":"CRON_TZ=Nowhere 0 2 * * *"}`: "--schedule",
		`{"schedule":"CRON_TZ=UTC"}`: "--schedule", `{"schedule":"0 2 30 2 *"}`: "--schedule",
	} {
		_, err := source.New(address(t, home), decode[source.Choices](t, choices))
		if !problem.Is(err, problem.Invalid) || !strings.HasPrefix(err.Error(), flag) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gave %v", choices, err)
		}
	}
}

func TestNamesFromAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"https://www.example.org/": "example.org", "https://example.org/News/?p=1": "example.org-news",
		"http://[::1]:8080/": "1-8080", "https://example.org/" + strings.Repeat("a", 200): "example.org-" + strings.Repeat("a", 60),
	} {
		if got := site(t, text, `{}`).Name; got != want {
			t.Errorf("%s is named %s, want %s", text, got, want)
		}
	}
}

func TestRedactedLeavesTheSettingsAlone(t *testing.T) {
	s := site(t, home, `{"header":["Cookie: a=b:c"]}`)
	if shown := s.Redacted().Headers; len(shown) != 1 || shown[0] != "Cookie: ***" || s.Header().Get("Cookie") != "a=b:c" {
		t.Errorf("shows %q and sends %q", shown, s.Header())
	}
}

func TestOverrides(t *testing.T) {
	overrides := decode[source.Overrides](t, `[{"pattern":"/news/live","revisit":"0"},{"pattern":"/news/","revisit":"1h"},
		{"pattern":"/news/report$","force_index":true}]`)
	for path, want := range map[string]string{"news/live": "0", "news/report": "1h", "about": ""} {
		if window, ok := overrides.Revisit(address(t, home+path)); ok != (want != "") || ok && window.String() != want {
			t.Errorf("%s is revisited after %s (%t), want %q", path, window, ok, want)
		}
	}
	if forced := overrides.Forced(address(t, home)); len(forced) != 1 || forced[0].Key() != home+"news/report" {
		t.Errorf("forced: %v", forced)
	}
	for _, wrong := range decode[source.Overrides](t, `[{"pattern":"/a"},{"pattern":"/a*","force_index":true},{"pattern":"/a","render":"x"}]`) {
		if wrong.Validate() == nil {
			t.Errorf("%+v was accepted", wrong)
		}
	}
}

func TestSpareChecksShortenTheDelayOfASiteThatTheyCover(t *testing.T) {
	const hour = source.Duration(time.Hour)
	for _, c := range []struct {
		schedule       string
		pages          int
		shortest, want source.Duration
	}{
		{"0 2 * * *", 500, hour, source.Day}, {"0 2 * * *", 501, hour, 0}, {"0 2 * * *", 10, 36 * hour, 2 * source.Day},
		{"0 * * * *", 20, hour, hour}, {"0 * * * *", 21, hour, source.Day}, {"0 2 * * 1", 500, hour, 7 * source.Day}, {"off", 1, hour, 0},
	} {
		s := source.Settings{Kind: source.Site, Schedule: c.schedule, SpareChecks: 500, RevisitMin: c.shortest, RevisitMax: 14 * source.Day}
		if got := s.SpareDelay(time.Date(2027, 5, 1, 0, 0, 0, 0, time.UTC), c.pages); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestABodyWithACredentialIsMasked(t *testing.T) {
	for body, masked := range map[string]bool{
		`<r><password>sesame1234</password></r>`: true, `<w:Password Type="text">sesame1234</w:Password>`: true,
		`<login password='sesame1234'/>`: true, `{"password": 12345678}`: true, `<r><office>North</office></r>`: false,
	} {
		if got := (source.Settings{Body: body}).Redacted().Body; (got != body) != masked {
			t.Errorf("%s is shown as %s", body, got)
		}
	}
}
