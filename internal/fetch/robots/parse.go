package robots

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/weburl"
)

const (
	// MaxBytes is how much of a robots.txt is read. RFC 9309 §2.5 asks for at least 500 KiB.
	MaxBytes = 512 << 10
	// MaxCrawlDelay is the longest Crawl-delay; a longer one counts as this.
	MaxCrawlDelay = 24 * time.Hour
)

// Parse returns the rules that a robots.txt has for the crawler with the given product token.
// Lines that cannot be read are skipped (RFC 9309 §2.3.1.5).
func Parse(body []byte, token string) *Rules {
	p := parser{token: token, listed: map[string]bool{}}
	return p.parse(readablePart(body))
}

// ParseOwn is Parse for a file that the user wrote for this crawler. Rules that come before any
// User-agent line are meant for it. UTF-16 that was taken for UTF-8 on its way here is still read.
func ParseOwn(text, token string) *Rules {
	text = strings.TrimLeft(strings.ReplaceAll(text, "\x00", ""), "\uFFFD")
	everyone := audience{us: true, anyone: true}
	p := parser{token: token, listed: map[string]bool{}, rulesFor: everyone, delayFor: everyone, hasRules: true}
	return p.parse(readablePart([]byte(text)))
}

func (p *parser) parse(text string) *Rules {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		p.read(splitLine(line))
	}
	chosen := p.anyone
	if p.named {
		chosen = p.ours
	}
	// The longest match wins, and Allow wins a tie (RFC 9309 §2.2.2).
	slices.SortStableFunc(chosen.rules, func(a, b rule) int { return cmp.Compare(b.precedence(), a.precedence()) })
	return &Rules{group: chosen, sitemaps: p.sitemaps}
}

func (r rule) precedence() int {
	if r.allow {
		return 2*r.pattern.Len() + 1
	}
	return 2 * r.pattern.Len()
}

// readablePart drops a byte order mark, even a damaged one, and whatever is over the limit.
func readablePart(body []byte) string {
	if len(body) >= MaxBytes {
		// Half a line would be a broader rule than the one written. A body of exactly
		// MaxBytes has most likely been cut by the reader.
		body = body[:bytes.LastIndexAny(body[:MaxBytes], "\r\n")+1]
	}
	for _, mark := range []byte("\uFEFF") {
		if len(body) == 0 || body[0] != mark {
			break
		}
		body = body[1:]
	}
	return string(body)
}

// splitLine returns a line's key, in lower case, and its value. It forgives a missing colon.
func splitLine(line string) (key, value string) {
	line, _, _ = strings.Cut(line, "#")
	key, value, found := strings.Cut(line, ":")
	if !found {
		words := strings.Fields(line)
		if len(words) != 2 {
			return "", ""
		}
		key, value = words[0], words[1]
	}
	return strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
}

// productToken returns the letters, "-" and "_" at the start of s (RFC 9309 §2.2.1): "Freshet"
// for "Freshet/1.0".
func productToken(s string) string {
	return s[:len(s)-len(strings.TrimLeftFunc(s, isTokenRune))]
}

func isTokenRune(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r == '-' || r == '_'
}

type parser struct {
	token        string
	ours, anyone group
	named        bool // some group names the token, so the "*" groups do not count
	sitemaps     []string
	listed       map[string]bool

	// Whom the next rule and the next Crawl-delay address. They differ because a Crawl-delay
	// does not end a group, yet is meant only for the names just above it.
	rulesFor, delayFor audience
	hasRules, hasDelay bool // since the last User-agent line
}

type audience struct{ us, anyone bool }

func (p *parser) read(key, value string) {
	switch key {
	case "user-agent", "useragent", "user agent":
		p.readAgent(value)
	case "allow", "disallow":
		p.hasRules = true
		p.update(p.rulesFor, func(g *group) { g.addressed = true })
		// An empty value is no pattern, and says nothing.
		if pattern, err := weburl.ParsePattern(value); err == nil {
			p.update(p.rulesFor, func(g *group) { g.rules = append(g.rules, rule{pattern, key == "allow"}) })
		} else if value != "" {
			p.update(p.rulesFor, func(g *group) { g.skipped = err })
		}
	case "crawl-delay":
		p.hasDelay = true
		if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
			delay := time.Duration(min(seconds, MaxCrawlDelay.Seconds()) * float64(time.Second))
			p.update(p.delayFor, func(g *group) { g.delay, g.hasDelay = max(g.delay, delay), true })
		}
	case "sitemap":
		if value != "" && !p.listed[value] {
			p.listed[value] = true
			p.sitemaps = append(p.sitemaps, value)
		}
	}
}

func (p *parser) readAgent(value string) {
	if p.hasRules {
		p.rulesFor = audience{}
	}
	if p.hasRules || p.hasDelay {
		p.delayFor = audience{}
	}
	p.hasRules, p.hasDelay = false, false
	switch {
	case value == "*", strings.HasPrefix(value, "* "), strings.HasPrefix(value, "*\t"):
		p.rulesFor.anyone, p.delayFor.anyone = true, true
	case p.token != "" && strings.EqualFold(productToken(value), p.token):
		p.rulesFor.us, p.delayFor.us, p.named = true, true, true
	}
}

func (p *parser) update(addressed audience, change func(*group)) {
	if addressed.us {
		change(&p.ours)
	}
	if addressed.anyone {
		change(&p.anyone)
	}
}
