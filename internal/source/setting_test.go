package source_test

import (
	"flag"
	"fmt"
	"go/format"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

var update = flag.Bool("update", false, "write settings_gen.go")

func TestSettingsFollowTheChoices(t *testing.T) {
	var code strings.Builder
	code.WriteString(`// Code generated from Choices by go generate. DO NOT EDIT.

package source

import "github.com/freshet/freshet/internal/weburl"

// Settings are all the settings in force for a source.
type Settings struct {
`)
	for field := range reflect.TypeFor[source.Choices]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Tag.Get("fallback") == "" && name != "name" {
			name += ",omitempty"
		}
		fmt.Fprintf(&code, "%s %s `json:%q`\n", field.Name, strings.NewReplacer("*", "", "source.", "").Replace(field.Type.String()), name)
	}
	want, err := format.Source([]byte(code.String() + "}\n"))
	if err == nil && *update {
		err = os.WriteFile("settings_gen.go", want, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("settings_gen.go"); err != nil || string(got) != string(want) {
		t.Errorf("settings_gen.go is out of date (%v): run go generate", err)
	}
}

func TestEachSettingReadsWhatItShows(t *testing.T) {
	s := site(t, home, `{"include":["/a","/b,c"],"files":["pdf","csv"],"max_pages":5,"revisit_max":"0","robots_txt":"a\nb"}`)
	var typed source.Choices
	for _, setting := range source.AllSettings() {
		if byFlag, _ := source.SettingNamed("--" + string(setting.Flag)); byFlag.Name != setting.Name || setting.Flag.JSON() != setting.Name {
			t.Errorf("the flag %s does not lead to %s", setting.Flag, setting.Name)
		}
		for _, value := range setting.InForce(&s.Settings) {
			if err := setting.Choose(&typed, value); err != nil {
				t.Errorf("%s: %v", setting.Name, err)
			}
		}
	}
	if again, err := s.With(typed); err != nil || !reflect.DeepEqual(again.Settings, s.Settings) {
		t.Errorf("got %+v, %v, want %+v", again.Settings, err, s.Settings)
	}
}

func TestSlipsAreRefusedWithAHint(t *testing.T) {
	for hint, values := range map[string][]string{
		"give each separately": {
			"/news/*, /info/*", "/news/*,/info/*", "/news/ /info/", "/news/; /info/", "/news/|/info/", "*.pdf,*.doc", "*.pdf$ *.doc$",
			"/news/, info/", "/news/*,info/*", "/news/ or /info/", "/news/*,", "/news/\n/info/", "/a,https://example.org/b",
		},
		"only * and a final $": {"/news/.*", "/(news|info)/", "/{news,info}/*", `*\.pdf$`, "/news/[0-9]*"},
		"ends with a space":    {"/news/ "},
		"":                     {"/a,b", "/wiki/Smith, John", "/Annual report/", "/index.*", "*/.*", "*?a[0]=", "*,*", "*;jsessionid=*", "/wiki/Go_(game)", "*?ids=1,*"},
	} {
		for _, value := range values {
			for _, name := range []string{"include", "exclude"} {
				_, err := source.New(address(t, home), decode[source.Choices](t, fmt.Sprintf(`{%q:[%q]}`, name, value)))
				if (err == nil) != (hint == "") || err != nil && (!strings.Contains(err.Error(), hint) || problem.From(err).Field() != problem.Field(name)) {
					t.Errorf("%s %q gave %v, want %q", name, value, err, hint)
				}
			}
		}
	}
	for _, value := range []string{"/a.xml, /b.xml", "/a.xml,/b.xml", home + "a " + home + "b"} {
		if _, err := source.New(address(t, home), source.Choices{Sitemaps: []string{value}}); !problem.Is(err, problem.Invalid) {
			t.Errorf("the sitemap %q gave %v", value, err)
		}
	}
}

func TestASourceStoredWithASlipOpensAndCanBeEdited(t *testing.T) {
	s, err := source.Decode(`{"url":"` + home + `","chosen":{"include":["/news/*, /info/*"],"max_size":"20B","sitemap":["/a.xml,/b.xml"]}}`)
	if err == nil {
		s, err = s.With(s.Chosen.Merge(source.Choices{MaxPages: new(5)}))
	}
	if err != nil || s.MaxSize != 20 || s.Include[0].String() != "/news/*, /info/*" {
		t.Errorf("got %+v, %v", s.Settings, err)
	}
}
