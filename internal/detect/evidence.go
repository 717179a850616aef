package detect

import (
	"iter"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Evidence is all that Decide knows besides the two readings.
type Evidence struct {
	Subject
	Site
	// Sample holds the keys of other stored pages like this one, in the order in which to ask them.
	Sample []string
	// Answers holds the requests that have been made. A page that could not be read is nil.
	Answers map[Request]*extract.Document
}

// Site is what was known of a source when the run began.
type Site struct {
	// Template is what its pages share. It may be nil.
	Template *template.Template
	// Told says of the shared blocks that have been told of whether they came, or went.
	Told map[uint64]bool
	// Noisy holds the places that differ from one fetch to the next, by their ids.
	Noisy map[string][]source.NoisyPlace
}

// Subject describes the page that is being compared.
type Subject struct {
	// Key identifies the page. Home is the key of its site's home page, or "" if it is watched alone.
	Key, Home string
	// Then and Now are when the two readings were fetched.
	Then, Now time.Time
	// Streaks count, by place, the visits in a row before this one at which it differed.
	Streaks map[string]int
	// Wavering is true if an earlier change did not hold when the page was fetched again.
	Wavering bool
	// Entrance is true for the source's own address, and for those that it redirects to.
	Entrance bool
	// Index is true for a page that a site may well send in answer to any unknown address.
	Index bool
	// Forced is true if the user accepts whatever the page answers.
	Forced bool
	// LinksSite is true if the page links another of its site. It matters only for the home page.
	LinksSite bool
	// Size is the length of the body.
	Size int
}

func (s Subject) isHome() bool { return s.Key == s.Home }

// onSite reports whether an address is on the host of the site's home page.
func (s Subject) onSite(address string) bool {
	host := func(address string) string {
		_, rest, _ := strings.Cut(address, "://")
		name, _, _ := strings.Cut(rest, "/")
		return name
	}
	return s.Home != "" && address != "" && host(address) == host(s.Home) && !weburl.NamesDocument(address)
}

// Request asks for a reading of a page.
type Request struct {
	Kind RequestKind
	Key  string
	// Round tells apart the requests that fetch a page again.
	Round int
}

// RequestKind says which reading a Request asks for.
type RequestKind uint8

// The kinds of request.
const (
	// Stored is the page as it was stored when the run began.
	Stored RequestKind = iota + 1
	// Current is the page as the server has it. One fetch serves the whole run.
	Current
	// Again is a further fetch of another page, which also serves the whole run.
	Again
	// Repeat is a further fetch of the page that is being compared.
	Repeat
	// Unknown is what the site answers with status 200 for an address that cannot exist. It has no key.
	Unknown
	// NotFoundPage is Unknown for a site that answers 404, as it should.
	NotFoundPage
)

// enoughPages is how many other pages without a difference show that it is not the site's.
const enoughPages = 3

// inquiry reads the evidence, and notes what is missing from it. Once something is, the decision
// under way is void, so no further fetch is asked for on the strength of it.
type inquiry struct {
	Evidence
	needs    []Request
	readings map[*extract.Document]*reading
}

func (q *inquiry) ask(request Request) *extract.Document {
	page, answered := q.Answers[request]
	if !answered && len(q.needs) == 0 {
		q.needs = []Request{request}
	}
	return page
}

// read is ask for a page in which things are looked up.
func (q *inquiry) read(request Request) *reading {
	if request.Key == "" {
		return nil
	}
	page := q.ask(request)
	if page != nil && q.readings[page] == nil {
		if q.readings == nil {
			q.readings = map[*extract.Document]*reading{}
		}
		q.readings[page] = newReading(page)
	}
	return q.readings[page]
}

// storedSample returns the sampled pages as they were stored, which costs no request.
func (q *inquiry) storedSample() (pages []*reading) {
	var missing []Request
	for _, key := range q.Sample {
		request := Request{Kind: Stored, Key: key}
		if _, answered := q.Answers[request]; !answered {
			missing = append(missing, request)
		} else if page := q.read(request); page != nil {
			pages = append(pages, page)
		}
	}
	if len(q.needs) == 0 {
		q.needs = missing
	}
	return pages
}

// sibling is another page of the site, as it was stored and as it is now.
type sibling struct {
	key           string
	before, after *reading
}

// gain returns how many more blocks with a text the page has than it had.
func (s sibling) gain(hash uint64) int { return s.after.texts[hash] - s.before.texts[hash] }

func (q *inquiry) sibling(key string) (sibling, bool) {
	s := sibling{key: key, before: q.read(Request{Kind: Stored, Key: key})}
	if s.before != nil {
		s.after = q.read(Request{Kind: Current, Key: key})
	}
	return s, s.after != nil
}

// siblings yields the sampled pages that answer, asking for each when it is first needed.
func (q *inquiry) siblings() iter.Seq[sibling] {
	return func(yield func(sibling) bool) {
		q.storedSample()
		for _, key := range q.Sample {
			if s, ok := q.sibling(key); len(q.needs) > 0 || ok && !yield(s) {
				return
			}
		}
	}
}

// fewSiblings returns the first sampled pages that answer.
func (q *inquiry) fewSiblings() (few []sibling) {
	for s := range q.siblings() {
		if few = append(few, s); len(few) == enoughPages {
			break
		}
	}
	return few
}
