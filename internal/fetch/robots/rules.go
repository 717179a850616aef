// Package robots reads what a site asks of crawlers: robots.txt by RFC 9309, X-Robots-Tag and
// meta robots. It fetches nothing.
package robots

import (
	"time"

	"github.com/freshet/freshet/internal/weburl"
)

// Rules is what one robots.txt says to one crawler. A nil *Rules allows everything.
type Rules struct {
	group
	sitemaps []string
}

// group holds all the records addressed to one name, merged (RFC 9309 §2.2.1).
type group struct {
	rules    []rule // in order of precedence, once parsing is done
	delay    time.Duration
	hasDelay bool
	// addressed is true if there is an Allow or Disallow line, even an empty one.
	addressed bool
	skipped   error
}

// Skipped returns why the last rule that could not be read was left out, or nil if there is none.
func (r *Rules) Skipped() error { return r.skipped }

type rule struct {
	pattern weburl.Pattern
	allow   bool
}

func (r rule) String() string {
	if r.allow {
		return "Allow: " + r.pattern.String()
	}
	return "Disallow: " + r.pattern.String()
}

// Verdict says whether an address may be requested, and why.
type Verdict struct {
	Allowed bool
	Rule    string // such as "Disallow: /private"; "" where no rule applies
	Own     bool   // the rule is from the user's own file
}

// Check returns the verdict on a path and query, such as "/news?p=4".
func (r *Rules) Check(requestURI string) Verdict {
	// The file itself is always allowed (RFC 9309 §2.2.2).
	if r == nil || len(r.rules) == 0 || requestURI == "/robots.txt" {
		return Verdict{Allowed: true}
	}
	target := weburl.NewTarget(requestURI)
	for _, rule := range r.rules {
		if rule.pattern.MatchTarget(target) {
			return Verdict{Allowed: rule.allow, Rule: rule.String()}
		}
	}
	return Verdict{Allowed: true}
}

// CrawlDelay returns the time asked for between requests, and whether the file gives one.
func (r *Rules) CrawlDelay() (time.Duration, bool) {
	if r == nil {
		return 0, false
	}
	return r.delay, r.hasDelay
}

// Silent reports whether the file has no line for this crawler.
func (r *Rules) Silent() bool {
	return r == nil || !r.addressed && !r.hasDelay && len(r.sitemaps) == 0
}

// Sitemaps returns the addresses on the Sitemap lines, as written and each once.
func (r *Rules) Sitemaps() []string {
	if r == nil {
		return nil
	}
	return r.sitemaps
}

// Policy lays the user's own file over the site's: Own wins where it speaks, and Site applies
// where it is silent. Either may be nil.
type Policy struct{ Own, Site *Rules }

// Check returns the verdict on a path and query.
func (p Policy) Check(requestURI string) Verdict {
	if verdict := p.Own.Check(requestURI); verdict.Rule != "" {
		verdict.Own = true
		return verdict
	}
	return p.Site.Check(requestURI)
}

// CrawlDelay returns the time asked for between requests, or 0.
func (p Policy) CrawlDelay() time.Duration {
	if delay, ok := p.Own.CrawlDelay(); ok {
		return delay
	}
	delay, _ := p.Site.CrawlDelay()
	return delay
}
