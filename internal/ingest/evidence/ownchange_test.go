package evidence_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
)

// retitle publishes the pages with these titles, in which %s stands for the heading.
func (l *layout) retitle(format string, paths ...string) {
	for _, path := range paths {
		heading := "About " + path
		l.Site.Set(path, strings.Replace(l.page(path, ""), "<title>"+heading, "<title>"+strings.ReplaceAll(format, "%s", heading), 1))
	}
}

func TestANewWordInOnePagesTitleIsAChange(t *testing.T) {
	l := newLayout(t, 10)
	l.begin()
	l.retitle("Cancelled: %s", "/p3")
	l.Full()
	l.wantDiff(l.wantChanged("/p3")["/p3"], "Cancelled: About /p3", "About /p3")
	l.Full()
	l.WantNews()

	l.retitle("%s (edition 7)", "/p4")
	l.Run(runs.CrawlRequest{RunOptions: source.RunOptions{Full: true}, Choices: source.Choices{IgnoreText: []string{`\(edition \d\)`}}})
	l.WantNews()
}

func TestTitlesThatTheSiteRewritesChangeNoPage(t *testing.T) {
	for _, pages := range []int{2, 12} {
		t.Run(fmt.Sprint(pages), func(t *testing.T) {
			l := newLayout(t, pages)
			l.begin()
			all := append([]string{"/"}, l.paths...)
			for _, format := range []string{"%s | Exampleton", "City of Exampleton: %s", "Welcome", "%s"} {
				l.retitle(format, all...)
				// Each page is read in a run of its own, so the last finds that the others have long moved on.
				for _, path := range all {
					l.visit(path + "$")
				}
				l.WantNews()
			}
		})
	}
}

func TestALinkWithASharedLabelAndItsOwnTargetIsWatched(t *testing.T) {
	l := newLayout(t, 10)
	link := func(name string) string {
		return `<p><a href="https://files.example` + name + `.pdf">Download the form</a></p>`
	}
	for _, path := range l.paths {
		l.extra[path] = link(path + "-v1")
	}
	l.begin()
	l.extra["/p3"] = link("/p3-v2")
	l.publish()
	l.Full()
	if diff := l.wantChanged("/p3")["/p3"].Diff; !strings.Contains(diff, "p3-v1.pdf") || !strings.Contains(diff, "p3-v2.pdf") {
		t.Errorf("the diff lacks a target: %q", diff)
	}

	for _, path := range l.paths {
		l.extra[path] = link("/one-for-all")
	}
	l.publish()
	for _, path := range l.paths {
		l.visit(path)
	}
	l.wantChanged(l.paths...)
}

func TestOnePageThatLosesASharedSentenceHasChanged(t *testing.T) {
	const open = "Applications are open until further notice."
	l := newLayout(t, 10)
	for _, path := range l.paths {
		l.extra[path] = "<p>" + open + "</p>"
	}
	l.begin()
	delete(l.extra, "/p3")
	l.publish()
	l.Full()
	l.wantDiff(l.wantChanged("/p3")["/p3"], "", open)

	l.extra["/p3"] = l.extra["/p4"]
	l.publish()
	l.Full()
	if l.wantDiff(l.wantChanged("/p3")["/p3"], open, ""); !strings.Contains(l.Text("/p3"), open) {
		t.Errorf("the text lacks the sentence that came back: %q", l.Text("/p3"))
	}
}

func TestABannerThatOnlyANewPageWasStoredWithChangesTheHomePageAlone(t *testing.T) {
	l := newLayout(t, 10)
	l.begin()
	l.above, l.paths = "<div><p>"+roadworks+"</p></div>", append(l.paths, "/new")
	l.publish()
	l.Crawl()
	l.WantNews("changed /", "created /new", "site changed")
	l.above = ""
	l.publish()
	l.Full()
	l.wantChanged("/")
}

func TestABannerThatLingersInACacheChangesTheHomePageAlone(t *testing.T) {
	l := newLayout(t, 10)
	l.above = "<div><p>" + roadworks + "</p></div>"
	l.begin()
	l.above = ""
	for _, path := range []string{"/", "/p3"} {
		l.Site.Set(path, l.page(path, ""))
	}
	l.Full()
	l.wantChanged("/")
}
