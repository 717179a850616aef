package detect

import (
	"iter"

	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
)

// Evidence is all that Decide knows besides the two readings.
type Evidence struct {
	Subject
	// Template is what the site's pages were known to share when the run began. It may be nil.
	Template *template.Template
	// Sample holds the keys of other stored pages like this one, in the order in which to ask them.
	Sample []string
	// HomeRead is true if the run began by reading the home page anew, so that Current costs no request for it.
	HomeRead bool
	// Answers holds the requests that have been made. A page that could not be read is nil.
	Answers map[Request]*extract.Document
}

// Subject describes the page that is being compared.
type Subject struct {
	// Key identifies the page. Home is the key of its site's home page, or "" if it is watched alone.
	Key, Home string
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
	// Again is a further fetch of the page.
	Again
	// Unknown is what the site answers for an address that cannot exist. It has no key.
	Unknown
)

// inquiry reads the evidence, and notes what is missing from it. Once something is, the decision
// under way is void, so no further fetch is asked for on the strength of it.
type inquiry struct {
	Evidence
	needs []Request
}

func (q *inquiry) ask(request Request) *extract.Document {
	page, answered := q.Answers[request]
	if !answered && len(q.needs) == 0 {
		q.needs = []Request{request}
	}
	return page
}

// storedSample returns the stored blocks of the sampled pages.
func (q *inquiry) storedSample() [][]maintext.Block {
	var pages [][]maintext.Block
	var missing []Request
	for _, key := range q.Sample {
		request := Request{Kind: Stored, Key: key}
		if page, answered := q.Answers[request]; !answered {
			missing = append(missing, request)
		} else if page != nil {
			pages = append(pages, page.Blocks)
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
	before, after *extract.Document
}

func (s sibling) blocks() template.Witness {
	return template.Witness{Before: s.before.Blocks, After: s.after.Blocks}
}

func (q *inquiry) sibling(key string) (sibling, bool) {
	s := sibling{key: key, before: q.ask(Request{Kind: Stored, Key: key})}
	if s.before != nil {
		s.after = q.ask(Request{Kind: Current, Key: key})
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
func (q *inquiry) fewSiblings() []sibling {
	var few []sibling
	for s := range q.siblings() {
		if few = append(few, s); len(few) == enoughPages {
			break
		}
	}
	return few
}

// homeBlocks returns the blocks that the home page has now, or none if it does not answer.
func (q *inquiry) homeBlocks() []maintext.Block {
	if q.Home == "" {
		return nil
	}
	if page := q.ask(Request{Kind: Current, Key: q.Home}); page != nil {
		return page.Blocks
	}
	return nil
}
