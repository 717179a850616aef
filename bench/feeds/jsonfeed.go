package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mmcdole/gofeed"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

// jsonFeeds compares the fields that are exposed with the corpus's results, which are in gofeed's model.
func (b bench) jsonFeeds() error {
	dir, err := corpus.Find("feeds-jsonfeed")
	if err != nil {
		return err
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*_expected.json"))
	if err != nil {
		return err
	}
	var fields tally
	for _, path := range paths {
		if err := b.compareJSONFeed(&fields, path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	fmt.Printf("feeds-jsonfeed: %d feeds\n", len(paths))
	b.report("fields", &fields)
	return nil
}

func (b bench) compareJSONFeed(fields *tally, expectedPath string) error {
	expected, err := os.ReadFile(expectedPath)
	if err != nil {
		return err
	}
	var want gofeed.Feed
	if err := json.Unmarshal(expected, &want); err != nil {
		return err
	}
	body, err := os.ReadFile(strings.TrimSuffix(expectedPath, "_expected.json") + ".json")
	if err != nil {
		return err
	}
	got, err := feed.Parse(body, "", b.address)
	if err != nil {
		return err
	}
	compare := func(name, ours, theirs string) {
		if ours != "" || theirs != "" {
			fields.compare(filepath.Base(expectedPath)+" "+name, ours, theirs)
		}
	}
	compare("title", got.Title, want.Title)
	compare("language", got.Language, want.Language)
	compare("self", got.Self, want.FeedLink)
	compare("entries", fmt.Sprint(len(got.Items)), fmt.Sprint(len(want.Items)))
	for i, entry := range want.Items {
		compareJSONItem(compare, at(got.Items, i), entry)
	}
	return nil
}

func compareJSONItem(compare func(name, ours, theirs string), item source.Item, want *gofeed.Item) {
	date := func(moment *time.Time) string {
		if moment == nil {
			return ""
		}
		return moment.UTC().Format(time.RFC3339)
	}
	file := cmp.Or(at(want.Enclosures, 0), &gofeed.Enclosure{})
	compare("id", item.ID, want.GUID)
	compare("text", item.Text, withoutMarkup(want.Content))
	for name, value := range map[string]string{
		event.Title:          want.Title,
		event.Summary:        want.Description,
		event.ObjectURL:      want.Link,
		event.Author:         cmp.Or(at(want.Authors, 0), &gofeed.Person{}).Name,
		event.Categories:     strings.Join(want.Categories, "|"),
		event.ImageURL:       cmp.Or(want.Image, &gofeed.Image{}).URL,
		event.Published:      date(want.PublishedParsed),
		feed.Updated:         date(want.UpdatedParsed),
		feed.ExternalURL:     at(want.Links, 1),
		feed.EnclosureURL:    file.URL,
		feed.EnclosureType:   file.Type,
		feed.EnclosureLength: file.Length,
	} {
		compare(name, strings.Join(item.Attributes[name], "|"), value)
	}
}
