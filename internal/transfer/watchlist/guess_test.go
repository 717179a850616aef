package watchlist_test

import (
	"testing"

	"github.com/freshet/freshet/internal/source"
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
