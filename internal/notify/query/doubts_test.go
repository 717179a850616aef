package query_test

import (
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/notify/query"
	"github.com/freshet/freshet/internal/problem"
)

func TestAQueryThatCannotMeanWhatItSaysIsDoubted(t *testing.T) {
	known := query.Known{
		Sources: map[string]bool{"shop": true}, Kinds: map[string]bool{"Product": true, "": true}, Formats: map[string]bool{"jsonld": true},
	}
	for text, want := range map[string]string{
		"type = page.change":              "it has page.created, page.changed,",
		"type != freshet.item.create":     "it has item.created,",
		"type = removed":                  "it has page.removed, item.removed",
		"kind = Products":                 "did you mean Product?",
		"format = json-ld":                "did you mean jsonld?",
		"availability = available":        "one of InStock, OutOfStock",
		`offersavailability = "in stock"`: "",
		"title = 'Fair'":                  "is no quote",
		"'open call'":                     "is no quote",
		"has (imageurl)":                  "with no space",

		"type = Page.Changed OR type = freshet.source.failing OR type = shop.sale": "",
		"kind = product OR kind = JobPosting OR format = rss OR source = shop":     "",
		"l'acqua has(imageurl) changed":                                            "",
	} {
		q, err := query.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(problem.Lines(q.Tree().Warnings(known)), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: %q, want %q", text, got, want)
		}
	}
}

func TestAPriceWithAPointForThousandsAndAnUnknownTagAreDoubted(t *testing.T) {
	for text, want := range map[string]string{
		"offersprice < 1 299": "write 1299", "чайник price ≤ 12\u00a0500,50": "write 12500,50", "offersprice < 30 EUR": "offerspricecurrency",
		"offersprice < 1000 256": "", "offersprice < 30 kettle": "", "256 offersprice < 900": "",
		"offersprice < €1.299": "write 1299", "offersprice < 1.29": "", "weight < 1.299": "", "tags = TENDERS": "", "tags = tender": "no source has the tag",
	} {
		q, err := query.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(problem.Lines(q.Tree().Warnings(query.Known{Tags: []string{"tenders"}})), ""); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: %q", text, got)
		}
	}
}
