package trap

import (
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// MaxDeadEnds is how many pages' companions of one kind are read, if all say noindex and nofollow.
const MaxDeadEnds = 10

// Companions detects the forms and views that a site links from each page, such as "?title=Harbour&action=edit", so
// that they need not all be fetched. A companion is an address whose query names the page that links it. The zero
// value is ready, and it is safe for concurrent use.
type Companions struct {
	mu    sync.Mutex
	kinds map[string]*companionKind
}

type companionKind struct {
	// deadEnds holds the pages whose companion was to be neither indexed nor followed.
	deadEnds []string
	// useful is true once any was not, and recalled if an earlier run gave the kind up.
	useful, recalled bool
	cut              int
}

func (k *companionKind) givenUp() bool {
	return !k.useful && (k.recalled || len(k.deadEnds) >= MaxDeadEnds)
}

// note updates the record of a kind, if there is room for it.
func (c *Companions) note(name string, update func(*companionKind)) {
	if name == "" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.kinds == nil {
		c.kinds = map[string]*companionKind{}
	}
	if c.kinds[name] == nil && len(c.kinds) < maxFamilies {
		c.kinds[name] = &companionKind{}
	}
	if kind := c.kinds[name]; kind != nil {
		update(kind)
	}
}

// Observe takes in a page that was found on another.
func (c *Companions) Observe(address weburl.URL, foundOn string, deadEnd bool) {
	c.note(kindOf(address, foundOn), func(k *companionKind) {
		if k.useful = k.useful || !deadEnd; len(k.deadEnds) < MaxDeadEnds && !slices.Contains(k.deadEnds, foundOn) {
			k.deadEnds = append(k.deadEnds, foundOn)
		}
	})
}

// Recall takes in an address that an earlier run has cut, and reports whether that was as a companion.
func (c *Companions) Recall(address weburl.URL, foundOn, why string) bool {
	name := kindOf(address, foundOn)
	if name == "" || why != errDeadEnds.With(name).Error() {
		return false
	}
	c.note(name, func(k *companionKind) { k.recalled = true })
	return true
}

// GivenUp reports whether Check would cut an address.
func (c *Companions) GivenUp(address weburl.URL, foundOn string) (givenUp bool) {
	c.note(kindOf(address, foundOn), func(k *companionKind) { givenUp = k.givenUp() })
	return givenUp
}

// Check says why an address is not to be fetched, or returns nil.
func (c *Companions) Check(address weburl.URL, foundOn string) (why *problem.Problem) {
	name := kindOf(address, foundOn)
	c.note(name, func(k *companionKind) {
		if k.givenUp() {
			k.cut, why = k.cut+1, errDeadEnds.With(name)
		}
	})
	return why
}

// Report says in one line what was cut, or returns nil.
func (c *Companions) Report() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	total, most, example := 0, 0, ""
	for _, name := range slices.Sorted(maps.Keys(c.kinds)) {
		cut := c.kinds[name].cut
		if total += cut; cut > most {
			most, example = cut, name
		}
	}
	if total == 0 {
		return nil
	}
	return errSkipped.With(total, example)
}

var numberValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`=\d+(&|$)`) })

// kindOf returns a companion's address with "*" for its page's name and for numbers, or "" for any other address.
func kindOf(address weburl.URL, foundOn string) string {
	if address.Query() == "" {
		return ""
	}
	page, err := weburl.Parse(foundOn)
	if err != nil {
		return ""
	}
	name, uri := nameOf(page), normalizeName(address.RequestURI())
	kind := replaceWord(uri, name)
	if kind == uri {
		return ""
	}
	return numberValue().ReplaceAllString(kind, "=*$1")
}

// nameOf returns what tells a page from its siblings: the longest value in its query, or else the end of its path.
func nameOf(page weburl.URL) string {
	name := ""
	for parameter := range strings.SplitSeq(page.Query(), "&") {
		if _, value, _ := strings.Cut(parameter, "="); len(value) > len(name) {
			name = value
		}
	}
	if name == "" {
		name = strings.Trim(path.Base(page.Path()), "/")
	}
	return normalizeName(name)
}

// normalizeName evens out the ways to write a name in an address.
func normalizeName(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		text = strings.ToValidUTF8(plain, "?")
	}
	return strings.Map(func(r rune) rune {
		if r <= ' ' {
			return '_'
		}
		return r
	}, text)
}

// replaceWord puts "*" wherever a name stands between the delimiters of an address.
func replaceWord(uri, name string) string {
	if name == "" {
		return uri
	}
	var kind strings.Builder
	for {
		before, after, found := strings.Cut(uri, name)
		kind.WriteString(before)
		switch {
		case !found:
			return kind.String()
		case before != "" && strings.ContainsAny(before[len(before)-1:], "/=:") && (after == "" || strings.ContainsAny(after[:1], "/?&")):
			kind.WriteByte('*')
		default:
			kind.WriteString(name)
		}
		uri = after
	}
}
