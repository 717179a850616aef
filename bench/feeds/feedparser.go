package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/extract/when"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

type feedparserCase struct {
	ID, XML string
	Bytes   []byte `json:"xml_base64"`
	Headers map[string]string
	BaseURL string `json:"base_url"`
	Checks  []check
}

type check struct {
	Path  []any
	Op    string
	Value json.RawMessage
}

// pattern writes the path with N for each index, and returns the indexes, padded with zeros.
func (c check) pattern() (pattern string, indexes []int) {
	var steps []string
	for _, step := range c.Path {
		if index, isIndex := step.(float64); isIndex {
			step, indexes = "N", append(indexes, int(index))
		}
		steps = append(steps, fmt.Sprint(step))
	}
	return strings.Join(steps, "."), append(indexes, 0, 0)
}

func (c check) text() string {
	var text string
	if json.Unmarshal(c.Value, &text) != nil {
		return string(c.Value)
	}
	return text
}

func (b bench) feedparser() error {
	_, cases, err := readCases[feedparserCase]("feeds-feedparser", "cases.jsonl")
	if err != nil {
		return err
	}
	var checks tally
	counted, leftOut, all := map[string]int{}, map[string]int{}, 0
	for _, c := range cases {
		got := b.parseCase(c)
		for _, check := range c.Checks {
			all++
			pattern, _ := check.pattern()
			ours, theirs, exposed := b.sides(got, check, isPlainText(c.XML))
			if !exposed {
				leftOut[pattern]++
				continue
			}
			counted[pattern]++
			checks.compare(c.ID+" "+pattern, ours, theirs)
		}
	}
	fmt.Printf("feeds-feedparser: %d checks, of which %d are on fields that are not exposed\n", all, all-checks.total())
	b.report("checks on exposed fields", &checks)
	if b.verbose {
		fmt.Printf("  counted: %s\n  left out: %s\n", listing(counted), listing(leftOut))
	}
	if checks.share() < 0.97 {
		return errors.New("under 97% of feedparser's checks hold; -v lists the misses")
	}
	return nil
}

func listing(counts map[string]int) string {
	var parts []string
	for _, pattern := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s %d", pattern, counts[pattern]))
	}
	return strings.Join(parts, ", ")
}

// parseCase returns an empty feed for a case that is refused, so that its checks fail.
func (b bench) parseCase(c feedparserCase) *feed.Feed {
	contentType, base := "text/xml", c.BaseURL
	for name, value := range c.Headers {
		if strings.EqualFold(name, "Content-Type") {
			contentType = value
		}
	}
	address, _ := weburl.Parse(base)
	got, err := feed.Parse(append(c.Bytes, c.XML...), contentType, cmp.Or(address, b.address))
	if err != nil {
		return &feed.Feed{}
	}
	return got
}

var plainType = regexp.MustCompile(`<(?:title|summary|content)[^>]* type="text(?:/plain)?"`)

// isPlainText reports whether a case declares its text plain, so that the expected value is not HTML.
func isPlainText(document string) bool { return plainType.MatchString(document) }

// sides returns our value and the expected one, in one spelling. Its cases are the paths that count.
func (b bench) sides(got *feed.Feed, c check, plain bool) (ours, theirs string, exposed bool) {
	pattern, indexes := c.pattern()
	want, prose := c.text(), withoutMarkup(c.text())
	if plain {
		prose = collapse(want)
	}
	switch pattern {
	case "version":
		return string(got.Format), strings.TrimRight(want, "0123456789nu"), true
	case "feed.title", "feed.title_detail.value":
		return got.Title, prose, true
	case "feed.language":
		return got.Language, want, true
	case "feed.ttl":
		return fmt.Sprint(got.TTL.Minutes()), want, true
	}
	field, isEntry := strings.CutPrefix(pattern, "entries.N.")
	if !isEntry {
		return "", "", false
	}
	item := at(got.Items, indexes[0])
	value := func(name string) string { return at(item.Attributes[name], indexes[1]) }
	switch field {
	case "id", "guid":
		return item.ID, want, true
	case "title", "title_detail.value":
		return value(event.Title), prose, true
	case "summary", "description", "summary_detail.value":
		// feedparser copies the content into an absent summary.
		return collapse(cmp.Or(value(event.Summary), item.Text)), prose, true
	case "content.N.value":
		return collapse(item.Text), prose, true
	case "link":
		return value(event.ObjectURL), b.absolute(want), true
	case "comments":
		return value(feed.CommentsURL), b.absolute(want), true
	case "author", "author_detail.name", "authors.N.name":
		return value(event.Author), mailInBrackets.ReplaceAllString(want, "$1"), true
	case "category", "tags.N.term":
		return value(event.Categories), want, true
	case "tags":
		return strconv.Itoa(len(item.Attributes[event.Categories])), want, true
	case "language", "content.N.language":
		return item.Attributes.First(event.Language), want, true
	case "published_parsed":
		return value(event.Published), tupleDate(c.Value), true
	case "updated_parsed":
		// feedparser takes dc:date, and a lone pubDate, for the time of the update.
		return cmp.Or(value(feed.Updated), value(event.Published)), tupleDate(c.Value), true
	case "enclosures.N.href", "enclosures.N.url":
		return value(feed.EnclosureURL), want, true
	case "enclosures.N.type":
		return value(feed.EnclosureType), want, true
	case "enclosures.N.length":
		return value(feed.EnclosureLength), want, true
	case "enclosures.N":
		var file struct{ Href, Type, Length string }
		_ = json.Unmarshal(c.Value, &file) // a value of another shape fails the comparison
		return value(feed.EnclosureURL) + value(feed.EnclosureType) + value(feed.EnclosureLength), file.Href + file.Type + file.Length, true
	case "image.href", "media_thumbnail.N.url":
		return value(event.ImageURL), want, true
	case "itunes_duration":
		return value(feed.Duration), seconds(want), true
	case "where.coordinates", "where.coordinates.N":
		return position(item), firstPoint(want), true
	}
	return "", "", false
}

// mailInBrackets matches the two ways in which feedparser joins an author's name and address.
var mailInBrackets = regexp.MustCompile(` \(\S+@\S+\)$|^\S+@\S+ \((.*)\)$`)

func at[T any](values []T, i int) (value T) {
	if i < len(values) {
		return values[i]
	}
	return value
}

func tupleDate(tuple json.RawMessage) string {
	var n [6]int
	if err := json.Unmarshal(tuple, &n); err != nil {
		return err.Error()
	}
	return time.Date(n[0], time.Month(n[1]), n[2], n[3], n[4], n[5], 0, time.UTC).Format(time.RFC3339)
}

func seconds(clock string) string {
	total := 0
	for part := range strings.SplitSeq(clock, ":") {
		n, _ := strconv.Atoi(part)
		total = total*60 + n
	}
	return strconv.Itoa(total)
}

func position(item source.Item) string {
	return item.Attributes.First(event.Longitude) + " " + item.Attributes.First(event.Latitude)
}

func firstPoint(coordinates string) string {
	numbers := strings.FieldsFunc(coordinates, func(r rune) bool { return strings.ContainsRune("[], ", r) })
	return at(numbers, 0) + " " + at(numbers, 1)
}

func (b bench) dates() error {
	_, dates, err := readCases[struct{ Family, Input, UTC string }]("feeds-feedparser", "dates.jsonl")
	if err != nil {
		return err
	}
	var standard, others tally
	for _, date := range dates {
		got, family := "", &others
		if moment, ok := when.Parse(date.Input); ok {
			got = moment.Format(time.RFC3339)
		}
		if date.Family == "rfc822" || date.Family == "w3dtf" || date.Family == "asctime" {
			family = &standard
		}
		family.compare(date.Input, got, date.UTC)
	}
	b.report("dates: RFC 822, W3C and asctime", &standard)
	b.report("dates: other families", &others)
	return nil
}
