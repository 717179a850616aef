package watchlist_test

import (
	"testing"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/transfer/watchlist"
	"github.com/freshet/freshet/internal/weburl"
)

func TestKindOf(t *testing.T) {
	for want, addresses := range map[source.Kind][]string{
		source.Feed: {"a.example/feed/", "a.example/releases.atom", "a.example/videos.xml?channel=1", "a.example/?cat=2&feed=rss2", "a.example/index.php?format=feed"},
		"":          {"a.example", "a.example/rss.html", "a.example/feedback", "a.example/sitemap.xml", "a.example/?q=rss", "t.me/rss", "a.example/@news.rss"},
	} {
		for _, typed := range addresses {
			if address, err := weburl.ParseTyped(typed); err != nil || source.GuessKind(address) != want {
				t.Errorf("%s is not of the kind %q (%v)", typed, want, err)
			}
		}
	}
}

func TestNameOf(t *testing.T) {
	for title, want := range map[string]string{"Town_2": "Town_2", "Città Alta": "citta-alta", "Новости 24": "", "Library (図書館)": "library", "24 / 7": "24-7"} {
		if got := watchlist.NameOf(title); got != want {
			t.Errorf("%q is named %q, want %q", title, got, want)
		}
	}
}
