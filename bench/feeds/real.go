package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mmcdole/gofeed"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

type realFeed struct {
	File, Format string
	// Count is absent for the feeds that are not well-formed.
	Count   *int
	Entries []struct{ ID, Title, Link, Date string }
	body    []byte
}

func readRealFeeds() ([]realFeed, error) {
	dir, feeds, err := readCases[realFeed]("feeds-real", "expected.jsonl")
	for i := 0; err == nil && i < len(feeds); i++ {
		feeds[i].body, err = corpus.ReadFile(filepath.Join(dir, feeds[i].File))
	}
	return feeds, err
}

var entryEnd = regexp.MustCompile(`</(?:item|entry)>`)

// realFeeds compares each value that the corpus gives for an entry.
func (b bench) realFeeds() error {
	feeds, err := readRealFeeds()
	if err != nil {
		return err
	}
	var read, peer, ids, titles, links, dates tally
	for _, want := range feeds {
		count := len(entryEnd.FindAll(want.body, -1))
		if want.Count != nil {
			count = *want.Count
		}
		theirs, err := gofeed.NewParser().Parse(bytes.NewReader(want.body))
		peer.note(err == nil && len(theirs.Items) == count, "%s: %v", want.File, err)
		got, err := feed.Parse(want.body, "", b.address)
		isRead := err == nil && len(got.Items) == count
		if read.note(isRead, "%s: not %d entries (%v)", want.File, count, err); !isRead {
			continue
		}
		for i, entry := range want.Entries {
			item, name := got.Items[i], fmt.Sprintf("%s, entry %d", want.File, i+1)
			if entry.ID != "" {
				ids.compare(name, item.ID, entry.ID)
			}
			if title := item.Attributes.First(event.Title); entry.Title != "" {
				// The corpus keeps the HTML in a title.
				spellings := []string{collapse(html.UnescapeString(entry.Title)), withoutMarkup(entry.Title)}
				titles.note(slices.Contains(spellings, title), "%s: got %q, want %q", name, title, entry.Title)
			}
			if entry.Link != "" {
				links.compare(name, item.Attributes.First(event.ObjectURL), b.absolute(entry.Link))
			}
			if entry.Date != "" {
				dates.compare(name, cmp.Or(item.Attributes.First(event.Published), item.Attributes.First(feed.Updated)), entry.Date)
			}
		}
	}
	fmt.Println("feeds-real")
	b.report("feeds read with every entry", &read)
	b.report("the same by gofeed", &peer)
	b.report("ids", &ids)
	b.report("titles", &titles)
	b.report("links", &links)
	b.report("dates", &dates)
	if len(slices.Concat(read.misses, ids.misses, titles.misses, links.misses, dates.misses)) > 0 {
		return errors.New("a real feed was misread; -v lists the misses")
	}
	return nil
}

// absolute spells an expected link as a browser would request it, with its fragment.
func (b bench) absolute(link string) string {
	address, err := b.address.Resolve(link)
	if err != nil {
		return link
	}
	text, _ := address.MarshalText()
	return string(text)
}

// damagedFeeds breaks the second entry of each real XML feed that has three, and counts the feeds
// whose other entries are still read.
func (b bench) damagedFeeds() error {
	feeds, err := readRealFeeds()
	if err != nil {
		return err
	}
	fmt.Println("feeds-real, with the second entry damaged: feeds whose other entries keep their links")
	for _, damage := range []struct{ name, from, to string }{
		{"a bare < and &", "</title>", " 1 < 2 & 3</title>"},
		{"a control character", "</title>", "\x08</title>"},
		{"no </title>", "</title>", ""},
		{"an unclosed CDATA section", "</title>", "<![CDATA[</title>"},
		{"a stray end tag", "</title>", "</title></p>"},
	} {
		var ours, theirs tally
		for _, want := range feeds {
			first := entryEnd.FindIndex(want.body)
			if first == nil || len(want.Entries) < 3 {
				continue
			}
			body := string(want.body[:first[1]]) + strings.Replace(string(want.body[first[1]:]), damage.from, damage.to, 1)
			ours.note(b.keepsOthers(want, b.ourLinks(body)), "%s", want.File)
			theirs.note(b.keepsOthers(want, b.gofeedLinks(body)), "%s", want.File)
		}
		b.report(damage.name, &ours)
		bench{}.report("the same by gofeed", &theirs)
	}
	return nil
}

func (b bench) keepsOthers(want realFeed, links []string) bool {
	for i, entry := range want.Entries {
		if i != 1 && entry.Link != "" && !slices.Contains(links, b.absolute(entry.Link)) {
			return false
		}
	}
	return len(links) >= len(want.Entries)-1
}

func (b bench) ourLinks(body string) (links []string) {
	if got, err := feed.Parse([]byte(body), "", b.address); err == nil {
		for _, item := range got.Items {
			links = append(links, item.Attributes.First(event.ObjectURL))
		}
	}
	return links
}

func (b bench) gofeedLinks(body string) (links []string) {
	if got, err := gofeed.NewParser().ParseString(body); err == nil {
		for _, item := range got.Items {
			links = append(links, b.absolute(item.Link))
		}
	}
	return links
}
