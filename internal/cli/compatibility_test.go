package cli_test

import (
	"archive/zip"
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

var writeStored = flag.String("write-stored", "", "write testdata/stored/NAME.zip with this version")

// storedHost is fixed, as the stored folders name it. No other test listens on this address.
const storedHost = "127.77.0.1:18077"

// storedSite serves the site that the stored folders were made from. It must never be edited.
func storedSite(t *testing.T, edition *atomic.Int64) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", storedHost)
	if err != nil {
		corpus.Missing(t, err.Error())
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := edition.Load()
		switch r.URL.Path {
		case "/":
			fmt.Fprint(w, testsite.Page("Town", "<p>Welcome to the town, its offices and its library.</p>", "/hours", "/kettle", "/gone"))
		case "/hours":
			fmt.Fprint(w, hoursPage([]string{"Monday", "Tuesday"}[n]))
		case "/kettle":
			fmt.Fprint(w, testsite.Page("Kettle", fmt.Sprintf(`<p>A kettle of steel, which boils a litre in three minutes.</p><script type="application/ld+json">
				{"@type":"Product","name":"Kettle","sku":"K7","offers":{"price":"%d","priceCurrency":"EUR"}}</script>`, 30-10*n)))
		case "/feed":
			fmt.Fprintf(w, `<rss version="2.0"><channel><title>News</title><item><guid>urn:%d</guid><title>Notice %[1]d</title></item></channel></rss>`, n)
		case "/hook":
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			http.NotFound(w, r)
		}
	})}}
	server.Start()
	t.Cleanup(server.Close)
}

// transcript is what a version answered about the data that it had written.
type transcript []struct {
	Args    []string `json:"args"`
	Records []record `json:"records"`
}

func TestWhatEarlierVersionsStoredStillOpens(t *testing.T) {
	var edition atomic.Int64
	storedSite(t, &edition)
	if *writeStored != "" {
		writeFolder(&shell{T: t, variables: map[string]string{"FRESHET_DATA": t.TempDir()}}, &edition)
	}
	edition.Store(1)
	folders, _ := filepath.Glob("testdata/stored/*.zip")
	if len(folders) == 0 {
		t.Fatal("there is no stored folder")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			s := newShell(t)
			data := s.variables["FRESHET_DATA"]
			stored, err := zip.OpenReader(folder)
			s.must(err)
			defer stored.Close()
			s.must(os.CopyFS(data, stored))
			var then transcript
			text, err := os.ReadFile(filepath.Join(data, "transcript.json"))
			s.must(err)
			s.must(json.Unmarshal(text, &then))
			s.answersAs(then)

			s.variables["FRESHET_DATA"] = t.TempDir()
			s.run("restore", filepath.Join(data, "backup"))
			s.answersAs(then)
		})
	}
}

func (s *shell) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// answersAs checks that each field is still there with its value, and that a crawl finds nothing new.
func (s *shell) answersAs(then transcript) {
	s.Helper()
	for _, command := range then {
		now := s.records(command.Args...)
		if len(now) != len(command.Records) {
			s.Errorf("%q prints %d records, and printed %d", command.Args, len(now), len(command.Records))
			continue
		}
		for i, was := range command.Records {
			if !holds(now[i], was) {
				s.Errorf("%q prints\n%v\nand printed\n%v", command.Args, now[i], was)
			}
		}
	}
	events := s.records("events")
	for _, run := range s.decode(s.run("crawl", "--full", "--json", "--keep-events", "5000w").out) {
		s.has(run, `{"status":"completed","new":0,"changed":0,"removed":0,"items_new":0,"items_changed":0}`)
	}
	if news := s.records("events", "--after", fmt.Sprint(events[len(events)-1]["sequence"]), "baseline = false type != freshet.page.reindexed"); len(news) > 0 {
		s.Errorf("an upgrade raised %v", news)
	}
}

// holds reports whether now is was, but for fields that have been added.
func holds(now, was any) bool {
	switch was := was.(type) {
	case record:
		now, _ := now.(record)
		for name, value := range was {
			if !holds(now[name], value) {
				return false
			}
		}
		return true
	case []any:
		now, _ := now.([]any)
		for i := range was {
			if len(now) != len(was) || !holds(now[i], was[i]) {
				return false
			}
		}
		return len(now) == len(was)
	}
	return reflect.DeepEqual(now, was)
}

func writeFolder(s *shell, edition *atomic.Int64) {
	const site = "http://" + storedHost
	data := s.variables["FRESHET_DATA"]
	s.run("crawl", site+"/", "--name", "town", "--org", "trento", "--max-pages", "50", "--header", "X-Key: sesame", "--render", "never")
	s.run("crawl", site+"/feed", "--name", "news", "--kind", "feed")
	s.run("override", "add", "town", "/hours", "--revisit", "2h")
	s.run("sub", "add", "cheap", "offersprice < 25", "--to", site+"/hook")
	s.run("token", "create", "reader", "--role", "viewer", "--org", "trento")
	edition.Store(1)
	s.run("crawl", "--full")
	var then transcript
	for _, args := range [][]string{
		{"source", "list"}, {"override", "list"}, {"runs"}, {"pages", "town"}, {"events"}, {"token", "list"}, {"export"},
		{"show", site + "/hours", "--version", "1"}, {"diff", site + "/hours"}, {"sub", "list"}, {"sub", "secret", "cheap"}, {"search", "tuesday"},
	} {
		records := s.records(args...)
		if len(records) == 0 {
			s.Fatalf("%q printed nothing", args)
		}
		for _, r := range records {
			// These depend on the day when they are asked for, or on rules that may be improved.
			for _, name := range []string{"next_run", "longest_delay", "score"} {
				delete(r, name)
			}
		}
		then = append(then, transcript{{args, records}}...)
	}
	s.run("backup", filepath.Join(data, "backup"))
	text, err := json.MarshalIndent(then, "", " ")
	s.must(err)
	s.must(os.WriteFile(filepath.Join(data, "transcript.json"), text, 0o600))
	s.must(os.RemoveAll(filepath.Join(data, "locks")))
	file, err := os.OpenFile(filepath.Join("testdata", "stored", *writeStored+".zip"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	s.must(err)
	packed := zip.NewWriter(file)
	s.must(packed.AddFS(os.DirFS(data)))
	s.must(packed.Close())
	s.must(file.Close())
}
