//go:build unix

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	passageBytes = 500
	summaryBytes = 150
	// maxPassages keeps a few very long pages from making most of the events.
	maxPassages = 40
	sources     = 2000
	brands      = 2000
)

type page struct{ title, language, text string }

// readPages extracts the title and main text of every real page in five corpora.
func readPages() ([]page, error) {
	address, err := weburl.Parse("https://example.org/")
	if err != nil {
		return nil, err
	}
	var pages []page
	for _, name := range []string{"text-wcxb", "text-articles", "text-snippets", "pages-products", "pages-recipes"} {
		dir, err := corpus.Find(name)
		if err != nil {
			return nil, err
		}
		files, _ := filepath.Glob(filepath.Join(dir, "html", "*"))
		if len(files) == 0 {
			return nil, fmt.Errorf("%s holds no pages in html/", dir)
		}
		for _, file := range files {
			body, err := corpus.ReadFile(file)
			if err != nil {
				return nil, err
			}
			extracted := extract.HTML(extract.Input{Body: body, ContentType: "text/html", URL: address})
			pages = append(pages, page{extracted.Title, extracted.Language, maintext.Render(maintext.MainOnly(extracted.Blocks))})
		}
	}
	return pages, nil
}

// split holds out every fourth page, for the phrases of queries. A phrase taken from the events
// themselves always matches, which no subscriber can arrange.
func split(pages []page) (published, heldOut []page) {
	for i, p := range pages {
		if i%4 == 0 {
			heldOut = append(heldOut, p)
		} else {
			published = append(published, p)
		}
	}
	return published, heldOut
}

// makeEvents cuts pages into passages and makes an event of each, under the page's title: 70% feed
// entries, 25% products of which half changed their price, 5% happenings with a date and a place.
// Half of the events name their language. All but the title and text is drawn at random.
func makeEvents(pages []page) []event.Event {
	random := rand.New(rand.NewPCG(1, 1))
	var events []event.Event
	for _, p := range pages {
		rest := p.text
		for n := 0; n < maxPassages && len(rest) >= passageBytes; n++ {
			passage := firstWords(rest, passageBytes)
			rest = rest[len(passage):]
			events = append(events, makeEvent(random, p, passage, len(events)))
		}
	}
	random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	return events
}

func makeEvent(random *rand.Rand, p page, passage string, number int) event.Event {
	name := sourceName(random)
	origin := event.Origin{Address: "https://" + name + ".example/", Name: name}
	e := origin.New(event.ItemCreated, strconv.Itoa(number), 1, someTime(random))
	e.Sequence, e.ItemID, e.Kind, e.Format = event.Sequence(number+1), e.ID, event.KindEntry, "rss"
	e.Subject = origin.Address + "items/" + strconv.Itoa(number)
	attributes := event.Attributes{}
	attributes.Add(event.Title, p.title)
	attributes.Add(event.Summary, firstWords(passage, summaryBytes))
	attributes.Add(event.ObjectURL, e.Subject)
	attributes.Add(event.Published, e.Time.Format(time.RFC3339))
	if random.IntN(2) == 0 {
		attributes.Add(event.Language, p.language)
	}
	e.Data = event.Data{Text: passage, Attributes: attributes}
	switch share := random.IntN(100); {
	case share < 25:
		e.Kind, e.Format = "Product", "jsonld"
		price := somePrice(random)
		attributes.Add("offersprice", decimal(price))
		attributes.Add("offerspricecurrency", "EUR")
		attributes.Add("brandname", brandName(random))
		if random.IntN(2) == 0 {
			e.Type = event.ItemChanged
			e.Data.Previous = event.Attributes{"offersprice": {decimal(price * (0.8 + random.Float64()/2))}}
		}
	case share < 30:
		e.Kind, e.Format = "Event", "jsonld"
		latitude, longitude := somePlace(random)
		attributes.Add("startdate", someTime(random).Format(time.RFC3339))
		attributes.Add(event.Latitude, decimal(latitude))
		attributes.Add(event.Longitude, decimal(longitude))
	}
	return e
}

// firstWords cuts a text at the first space after size bytes.
func firstWords(text string, size int) string {
	if end := strings.IndexAny(text[min(size, len(text)):], " \n"); end >= 0 {
		return text[:size+end]
	}
	return text
}

func sourceName(random *rand.Rand) string { return "site" + strconv.Itoa(random.IntN(sources)) }
func brandName(random *rand.Rand) string  { return "Brand" + strconv.Itoa(random.IntN(brands)) }

// somePrice is spread evenly over the magnitudes from 1 to 10,000.
func somePrice(random *rand.Rand) float64 { return math.Pow(10, 4*random.Float64()) }

// somePlace is in Europe.
func somePlace(random *rand.Rand) (latitude, longitude float64) {
	return 36 + 24*random.Float64(), -10 + 40*random.Float64()
}

func someTime(random *rand.Rand) time.Time {
	return time.Date(2027, 1, 1, 0, random.IntN(365*24*60), 0, 0, time.UTC)
}

func decimal(number float64) string { return strconv.FormatFloat(number, 'f', 2, 64) }
