package main

import (
	"hash/crc32"

	"golang.org/x/net/publicsuffix"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/weburl"
)

// folds is how many groups the sites are dealt into. Each is scored by a model fitted on the others.
const folds = 5

// foldOf keeps the pages of a site together, whichever corpus they are in.
func foldOf(page sample) int {
	return int(crc32.ChecksumIEEE([]byte(siteOf(page))) % folds)
}

// siteOf returns a page's registered domain. A page without an address is placed by the one that it
// names as its own, or else by the domain that it links to most.
func siteOf(page sample) string {
	if address, err := weburl.Parse(page.URL); err == nil {
		return domainOf(address)
	}
	noModel := maintext.Fitting{Observe: func(maintext.Features, []int32) {}} // the built-in one may be out of date
	doc := extract.HTML(extract.Input{Body: page.body, ContentType: "text/html", Fitting: noModel})
	if !doc.Canonical.IsZero() {
		return domainOf(doc.Canonical)
	}
	site, counts := page.File, map[string]int{}
	for _, link := range doc.Links {
		domain := domainOf(link.URL)
		if counts[domain]++; counts[domain] > counts[site] {
			site = domain
		}
	}
	return site
}

func domainOf(address weburl.URL) string {
	domain, err := publicsuffix.EffectiveTLDPlusOne(address.Hostname())
	if err != nil {
		return address.Hostname()
	}
	return domain
}
