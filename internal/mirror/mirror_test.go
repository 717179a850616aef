package mirror_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/mirror"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/transfer/export"
	"github.com/freshet/freshet/internal/weburl"

	gocmp "github.com/google/go-cmp/cmp"
)

// fixture is an archive with one source, and a mirror of it on a real search server.
type fixture struct {
	*testing.T
	archive *archive.Archive
	source  source.Source
	server  testserver.SearchServer
	index   string
	clock   *clock.Virtual
	pages   map[string]string
	// beforeWrite, if set, is called before each batch is sent.
	beforeWrite func()
	writes      int
}

const mirrorID = 7

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func newFixture(t *testing.T, server testserver.SearchServer) *fixture {
	f := &fixture{T: t, server: server, index: strings.ToLower(rand.Text()), clock: clock.NewVirtual(time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)), pages: map[string]string{}}
	var err error
	f.archive, err = archive.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "archive.db"))
	f.ok(err)
	t.Cleanup(func() { f.ok(f.archive.Close()) })
	home, _ := weburl.Parse("https://town.example/")
	f.source, err = source.New(home, source.Choices{Org: new("north")})
	f.ok(err)
	f.ok(f.archive.Content.SaveSnapshot(t.Context(), f.source))
	_, err = f.archive.Mirrors.AddMirror(t.Context(), source.Mirror{ID: mirrorID, Name: "m", Org: "north", Address: server.Address(f.index)})
	f.ok(err)
	return f
}

// set gives the pages from first up to end a text, or for "" removes them.
func (f *fixture) set(first, end int, text string) {
	commit := source.Commit{Source: f.source.ID, Epoch: source.AnyEpoch}
	for n := first; n < end; n++ {
		key := f.source.URL.Key() + strconv.Itoa(n)
		w := source.Write{Copy: source.Copy{Key: key, Address: key, Version: 1, Versions: 1, FileType: source.HTMLType}, Action: source.ReplaceContent}
		w.Content.Text, f.pages[key] = text, text
		if w.Announce(&f.source, event.PageChanged, f.clock.Now()); text == "" {
			w = w.Copy.Erased(&f.source, source.Forgotten, f.clock.Now())
			delete(f.pages, key)
		}
		commit.Writes = append(commit.Writes, w)
	}
	f.ok(f.archive.Content.Commit(f.Context(), commit))
}

type watched struct {
	mirror.Index
	f *fixture
}

func (w watched) Write(ctx context.Context, batch *mirror.Batch) error {
	if w.f.writes++; w.f.beforeWrite != nil {
		w.f.beforeWrite()
	}
	return w.Index.Write(ctx, batch)
}

func (f *fixture) sync() source.Mirror {
	f.Helper()
	keeper := mirror.Syncer{
		Clock: f.clock,
		Store: struct {
			*archive.Mirrors
			*archive.Content
			*archive.Log
		}{f.archive.Mirrors, f.archive.Content, f.archive.Log},
		Open: func(m *source.Mirror) (mirror.Index, error) {
			address, err := mirror.ParseAddress(m.Address)
			return watched{address.Open(&http.Transport{DisableKeepAlives: true}, "test"), f}, err
		},
	}
	f.ok(keeper.Sync(f.Context(), mirrorID))
	m, _, err := f.archive.Mirrors.Mirror(f.Context(), mirrorID)
	f.ok(err)
	return m
}

func (f *fixture) held() map[string]string {
	documents, err := f.server.Find(f.index, "")
	f.ok(err)
	held := map[string]string{}
	for _, d := range documents {
		var r export.Record
		f.ok(json.Unmarshal(d, &r))
		held[r.URL] = r.Text
	}
	return held
}

func (f *fixture) wantInStep() {
	f.Helper()
	if m := f.sync(); m.Failure != nil || m.Filling() {
		f.Fatalf("the mirror is %+v: %v", m.MirrorState, m.Failure)
	}
	if diff := gocmp.Diff(f.pages, f.held()); diff != "" {
		f.Fatalf("the index (-want +got):\n%.2000s", diff)
	}
}

func TestOnARealServer(t *testing.T) {
	server := testserver.Search(t)
	for name, test := range map[string]func(*fixture){
		"restarted in mid-fill": restartedInMidFill, "behind the log": behindTheLog, "index deleted": indexDeleted,
		"a late write": aLateWrite, "source leaves the organisation": sourceLeaves,
	} {
		t.Run(name, func(t *testing.T) { test(newFixture(t, server)) })
	}
}

func restartedInMidFill(f *fixture) {
	f.set(0, 2100, "open")
	f.beforeWrite = func() {
		if f.writes == 2 {
			f.ok(f.server.Stop())
		}
	}
	m := f.sync()
	if m.Failure == nil || !m.Filling() || m.Written != 2000 || mirror.Due(&m, 2100, f.clock.Now()) || !mirror.Due(&m, 2100, f.clock.Now().Add(time.Second)) {
		f.Errorf("after the outage the mirror is %+v", m.MirrorState)
	}
	f.set(0, 2, "")
	f.set(10, 12, "closed")
	f.ok(f.server.Start())
	for tries := 0; f.sync().Failure != nil && tries < 100; tries++ { // OpenSearch answers before it has loaded its indexes
		time.Sleep(100 * time.Millisecond)
	}
	f.wantInStep()
	if m = f.sync(); m.Written > 2102 {
		f.Errorf("%d records were sent, so the fill began again", m.Written)
	}
	if found, err := f.server.Find(f.index, "closed"); err != nil || len(found) != 2 {
		f.Errorf("a search finds %d: %v", len(found), err)
	}
}

func behindTheLog(f *fixture) {
	f.set(0, 5, "open")
	f.wantInStep()
	f.set(0, 1, "")
	f.set(1, 3, "closed")
	f.ok(f.archive.Log.PruneEvents(f.Context(), f.clock.Now().Add(time.Hour)))
	f.wantInStep()
}

func indexDeleted(f *fixture) {
	f.set(0, 5, "open")
	f.wantInStep()
	f.ok(f.server.Drop(f.index))
	f.wantInStep()
}

// A process is held up just before it sends, and another takes over.
func aLateWrite(f *fixture) {
	f.set(0, 3, "old")
	f.beforeWrite = func() {
		f.beforeWrite = nil
		f.set(0, 1, "new")
		f.set(1, 2, "")
		f.wantInStep()
	}
	f.sync()
	if strings.HasPrefix(f.server.Address(""), mirror.OpenSearch) && f.held()["https://town.example/0"] != "new" {
		f.Errorf("the late write was taken: %v", f.held())
	}
	f.wantInStep()
}

func sourceLeaves(f *fixture) {
	f.set(0, 3, "open")
	f.wantInStep()
	moved, err := f.source.With(source.Choices{Org: new("south")})
	f.ok(err)
	f.ok(f.archive.Content.SaveSnapshot(f.Context(), moved))
	pages := f.pages
	f.pages = map[string]string{}
	f.wantInStep()
	f.ok(f.archive.Content.SaveSnapshot(f.Context(), f.source))
	f.pages = pages
	f.wantInStep()
}
