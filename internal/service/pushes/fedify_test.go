package pushes_test

import (
	"bufio"
	"cmp"
	_ "embed"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/service/pushes"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

//go:embed testdata/fedify.mjs
var fedifyScript string

// startFedify returns the host of a server built with Fedify, which .ci/run installs.
func startFedify(t *testing.T) string {
	cache, _ := os.UserCacheDir()
	node := exec.CommandContext(t.Context(), "node", "--input-type=module", "--eval", fedifyScript)
	node.Dir, node.Stderr = cmp.Or(os.Getenv("FRESHET_FEDIFY"), filepath.Join(cache, "freshet-ci", "fedify-1.5.9")), os.Stderr
	if _, err := os.Stat(filepath.Join(node.Dir, "node_modules", "@fedify", "fedify")); err != nil || node.Err != nil {
		corpus.Missing(t, "node, or @fedify/fedify in "+node.Dir+", is absent")
	}
	_, inErr := node.StdinPipe() // whose end stops it, should the test be killed
	out, outErr := node.StdoutPipe()
	if err := cmp.Or(inErr, outErr, node.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Wait() }) // it has been killed
	host, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(host)
}

func TestFollowingAnAccountOnFedify(t *testing.T) {
	w := newPushWorld(t)
	host := startFedify(t)
	w.Clock = clock.NewVirtual(time.Now())
	w.reconfigure(func(c *app.Config) { c.Clock = w.Clock })
	order := func(what, want string) {
		t.Helper()
		if _, _, answer := ask(w.World, http.MethodGet, "http://"+host+"/do/"+what, "", nil); !strings.Contains(answer, want) {
			t.Fatalf("%s: Fedify says %q, want %q", what, answer, want)
		}
	}
	order("webfinger?resource="+w.Config.PublicURL+pushes.ActorPath, "Service")
	order("create?id=1&text=Earlier", "done")
	w.Start = "@ada@" + host
	w.Crawl()
	w.WantEvents("item baseline Earlier")
	w.serve()
	order("followed", "true")
	wantInForce(w.World, "push", "the account pushes")

	order("create?id=2&text=The+ferry+sails+today", "done")
	order("create?id=3&text=Between+us&audience=followers", "done")
	order("create?id=4&text=Unasked&as=stranger", "403")
	w.WantEvents("item created The ferry sails today")
	w.Crawl()
	w.WantEvents()
	order("update?id=2&text=The+ferry+is+cancelled", "done")
	w.WantEvents("item changed The ferry is cancelled")
	order("delete?id=2", "done")
	w.WantEvents("item removed The ferry is cancelled")
	order("announce?id=5&text=Worth+sharing&author=grace", "done")
	if got := w.WantEvents("item created Worth sharing")[0].Data.Attributes; got.First("author") != "@grace@"+host || got.First("sharedby") != w.Start {
		t.Errorf("the shared post has %v", got)
	}

	w.Check(w.App.Sources.Remove(t.Context(), w.Start))
	w.serve()
	order("followed", "false")
}
