package pushes_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/notify/channel/telegram"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
)

// preview is the channel "News", with five posts to a page. Its view counts and the addresses of
// its pictures differ each time.
type preview struct {
	mu    sync.Mutex
	posts map[int]string
	// brokenBefore makes the pages before a post fail.
	brokenBefore int
}

func servePreview(w *testapp.World, last int) *preview {
	p := &preview{posts: map[int]string{}}
	p.add(1, last)
	w.Start = w.Site.URL("/s/news")
	w.Site.Set("/robots.txt", "")
	w.Site.Fallback(p.serve)
	return p
}

func (p *preview) edit(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

func (p *preview) add(first, last int) (titles []string) {
	p.edit(func() {
		for n := first; n <= last; n++ {
			p.posts[n] = fmt.Sprint("Post ", n)
			titles = append(titles, p.posts[n])
		}
	})
	return titles
}

func (p *preview) serve(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	before, _ := strconv.Atoi(r.URL.Query().Get("before"))
	if before > 0 && before <= p.brokenBefore {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	numbers := slices.DeleteFunc(slices.Sorted(maps.Keys(p.posts)), func(n int) bool { return before > 0 && n >= before })
	fmt.Fprint(w, `<section class="tgme_channel_history">`)
	if len(numbers) > 5 {
		numbers = numbers[len(numbers)-5:]
		fmt.Fprintf(w, `<a class="tme_messages_more" href="/s/news?before=%d"></a>`, numbers[0])
	}
	for _, n := range numbers {
		fmt.Fprintf(w, `<div class="tgme_widget_message" data-post="News/%d">
			<a class="tgme_widget_message_photo_wrap" style="background-image:url('https://cdn.example/%s.jpg')"></a>
			<div class="tgme_widget_message_text js-message_text">%s</div><span class="tgme_widget_message_views">%d</span>
			<a class="tgme_widget_message_date"><time datetime="%s"></time></a></div>`,
			n, rand.Text(), p.posts[n], time.Now().Nanosecond(), time.Unix(int64(1798000000+n), 0).UTC().Format(time.RFC3339))
	}
}

func asChannel() source.Choices { return source.Choices{Kind: new(source.Telegram)} }

func TestAChannelIsPagedBackAfterDowntime(t *testing.T) {
	w := testapp.New(t, nil)
	p := servePreview(w, 12)
	w.CrawlWith(asChannel())
	w.WantEvents(testapp.Each("item baseline", p.add(8, 12))...)
	w.Crawl()
	w.WantEvents()

	missed := append(p.add(13, 20), p.add(31, 39)...)
	p.edit(func() { p.brokenBefore = 20 })
	if run := w.Try(runs.CrawlRequest{}); run.Status != source.Failed {
		t.Errorf("a poll that broke off is %s", run.Status)
	}
	w.WantEvents("failing")
	p.edit(func() { p.brokenBefore = 0 })
	w.Crawl()
	events := slices.DeleteFunc(w.Describe(w.Events()), func(line string) bool { return line == "recovered" })
	if want := testapp.Each("item created", missed); !slices.Equal(events, want) {
		t.Errorf("got %q, want %q", events, want)
	}

	p.edit(func() { p.posts[39] = "Corrected: the bridge stays open" })
	w.Site.Forget()
	w.Crawl()
	if w.WantEvents("item changed Corrected: the bridge stays open"); len(w.Site.Requests()) != 1 {
		t.Errorf("a poll made the requests %v", w.Site.Requests())
	}
}

func TestADeletionUncoversNoNews(t *testing.T) {
	w := testapp.New(t, nil)
	p := servePreview(w, 12)
	w.Baseline(asChannel())
	p.edit(func() { delete(p.posts, 12) })
	w.Crawl()
	w.WantEvents("item baseline Post 7")
}

func TestALinkToTelegramIsAChannel(t *testing.T) {
	w := testapp.New(t, nil)
	w.Restart(func() { w.Config.Resolve = []string{"t.me=127.0.0.1"} })
	servePreview(w, 2)
	w.Site.Redirect("/s/hidden", "/hidden", http.StatusFound)
	w.Site.Set("/s/person", testapp.Article("Send a message"))
	add := func(path string) (sources.Source, error) {
		return w.App.Sources.Add(t.Context(), sources.NewSource{Address: strings.Replace(w.Site.URL(path), "127.0.0.1", "t.me", 1)})
	}
	if s, err := add("/News"); err != nil || s.Kind != source.Telegram || w.Site.Count("/s/news") != 1 {
		t.Errorf("added %+v, %v", s, err)
	}
	for _, path := range []string{"/hidden", "/person"} {
		if _, err := add(path); err == nil || !strings.Contains(err.Error(), "has no preview") {
			t.Errorf("%s: %v", path, err)
		}
	}
	_, err := w.App.As(service.Caller{Org: "acme"}).Sources.Add(t.Context(), sources.NewSource{Address: strings.Replace(w.Site.URL("/c/77"), "127.0.0.1", "t.me", 1)})
	if !problem.Is(err, problem.Forbidden) {
		t.Errorf("an organisation added a private channel: %v", err)
	}
}

func TestTheBotBringsPostsBeforeThePreview(t *testing.T) {
	w := testapp.NewSubscribers(t, nil)
	w.Restart(func() { w.Config.Resolve = []string{"t.me=127.0.0.1"} })
	p := servePreview(w.World, 2)
	w.Baseline(asChannel())
	w.Run(runs.CrawlRequest{Refs: []string{strings.Replace(w.Site.URL("/c/77"), "127.0.0.1", "t.me", 1)}})
	w.RunBot()
	tell := func(kind, chat, fields string) {
		var update telegram.Update
		w.Check(json.Unmarshal(fmt.Appendf(nil, `{%q:{"chat":{"type":"channel",%s},"date":1798000003,%s}}`, kind, chat, fields), &update))
		w.Bot.Inject(update)
		w.Bot.AwaitRead(t)
	}
	const public, private = `"id":-1005,"username":"News"`, `"id":-10077,"title":"Staff"`
	tell("channel_post", public, `"message_id":3,"caption":"Post 3","photo":[{}],"media_group_id":"a"`)
	tell("channel_post", public, `"message_id":4,"photo":[{}],"media_group_id":"a"`)
	tell("channel_post", `"id":-1006,"username":"stranger"`, `"message_id":1,"text":"Unwatched"`)
	w.WantEvents("item created Post 3")
	p.add(3, 3)
	w.Crawl()
	w.WantEvents()

	tell("channel_post", private, `"message_id":1,"text":"🎉 See example.org #rota","entities":[
		{"type":"url","offset":7,"length":11},{"type":"hashtag","offset":19,"length":5},{"type":"url","offset":20,"length":99}]`)
	got := w.WantEvents("item created 🎉 See example.org #rota")[0].Data.Attributes
	if got.First("links") != "http://example.org/" || got.First("categories") != "rota" || got.First("objecturl") != "https://t.me/c/77/1" {
		t.Errorf("read %v", got)
	}
	tell("edited_channel_post", private, `"message_id":1,"edit_date":1798000900,"text":"The rota has been withdrawn"`)
	w.WantEvents("item changed The rota has been withdrawn")
}
