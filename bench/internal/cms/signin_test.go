package cms

import (
	"crypto/md5"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

func check(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, testserver.ErrNotInstalled) {
		corpus.Missing(t, err.Error())
	} else if err != nil {
		t.Fatal(err)
	}
}

func TestSigningInToDokuWiki(t *testing.T) {
	wiki, err := StartDokuWiki(t.Context())
	check(t, err)
	t.Cleanup(func() { check(t, wiki.Close()) })
	check(t, os.WriteFile(filepath.Join(wiki.dir, "conf", "acl.auth.php"), []byte("* @ALL 0\n* @user 8\n"), 0o600))
	check(t, os.WriteFile(filepath.Join(wiki.dir, "conf", "users.auth.php"), fmt.Appendf(nil, "clerk:%x:Clerk:clerk@example.org:user\n", md5.Sum([]byte("right"))), 0o600))
	check(t, wiki.Apply(t.Context(), Option("useacl", "1")))

	config := app.Config{DataDir: t.TempDir(), Browser: testserver.Chromium(t)}
	var seen event.Sequence
	// Each crawl is a new Freshet, so that only the stores carry the session.
	crawl := func(password string, wantStatus source.RunStatus, wantSignIns int) source.Run {
		t.Helper()
		freshet, err := app.New(config)
		check(t, err)
		defer freshet.Close()
		steps := `- goto: /doku.php?do=login
- fill: {select: "[name=u]", value: clerk}
- fill: {select: "[name=p]", value: ` + password + `}
- click: "#dw__login button[type=submit]"`
		all, err := freshet.Runs.Crawl(t.Context(), runs.CrawlRequest{
			Refs: []string{wiki.URL + WikiPath("start")}, RunOptions: source.RunOptions{Full: true},
			Choices: source.Choices{SignIn: &steps, Render: new(source.RenderNever)},
		})
		check(t, err)
		for e, err := range freshet.Events.Read(t.Context(), events.Request{After: seen}) {
			check(t, err)
			if seen = e.Sequence; e.Data.Diff != "" {
				t.Logf("%s %s:\n%s", e.Type, e.Subject, e.Data.Diff)
			}
		}
		signIns := 0
		for _, served := range wiki.Served() {
			if served.Path == "/doku.php?do=login" && served.Status == http.StatusOK {
				signIns++
			} else if strings.Contains(served.Path, "do=") {
				t.Errorf("%s was requested", served.Path)
			}
		}
		if all[0].Status != wantStatus || signIns != wantSignIns {
			t.Fatalf("%d sign-ins, want %d; the run: %+v", signIns, wantSignIns, all[0])
		}
		return all[0]
	}

	crawl("wrong", source.Failed, 1)
	crawl("wrong", source.Failed, 0)
	if run := crawl("right", source.Completed, 1); run.New < 13 {
		t.Errorf("the first run: %+v", run)
	}
	if run := crawl("right", source.Completed, 0); run.Changed+run.Removed > 0 {
		t.Errorf("in the same session: %+v", run)
	}

	// The wiki forgets its sessions, and the key to the cookies that would renew them.
	sessions, _ := filepath.Glob(filepath.Join(wiki.dir, "sess_*"))
	salts, _ := filepath.Glob(filepath.Join(wiki.dir, "data", "meta", "_htcookiesalt*"))
	for _, file := range append(sessions, salts...) {
		check(t, os.Remove(file))
	}
	check(t, wiki.Apply(t.Context(), Rewrite("hours", "====== Opening hours ======\nVisitors are welcome on Friday from 19:00 to 22:00. Members may come at any time, but noisy work must stop at 21:00.\n\nThe building is closed on public holidays.")))
	if run := crawl("right", source.Completed, 1); run.Changed != 1 || run.Removed > 0 {
		t.Errorf("after the session has ended: %+v", run)
	}
}
