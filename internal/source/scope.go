package source

import (
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// Scope says which addresses belong to a source. It ignores the scheme, since sites link
// themselves under both.
type Scope struct {
	entrances        []weburl.URL
	hosts, folders   []string
	include, exclude []weburl.Pattern
	single           bool
}

// Scope returns the source's scope, which takes in the addresses that its own has redirected to.
func (s *Source) Scope(landings []weburl.URL) Scope {
	scope := Scope{
		entrances: append([]weburl.URL{s.URL}, landings...),
		hosts:     []string{s.URL.Host()},
		folders:   []string{s.URL.Folder()},
		include:   s.Include,
		exclude:   s.Exclude,
		single:    s.Kind != Site,
	}
	for _, landing := range landings {
		if !scope.OnHost(landing) {
			scope.hosts = append(scope.hosts, landing.Host())
		}
		switch {
		case landing.Path() == s.URL.Path()+"/": // the address given was a folder without its slash
			scope.folders[0] = landing.Path()
		case !scope.inFolder(landing):
			scope.folders = append(scope.folders, landing.Folder())
		}
	}
	return scope
}

// Contains reports whether a page belongs to the source.
func (s *Scope) Contains(page weburl.URL) bool {
	if s.IsEntrance(page.Key()) {
		return true
	}
	if s.single || !s.OnHost(page) || s.Excludes(page) {
		return false
	}
	if len(s.include) > 0 {
		return matchesAny(s.include, page)
	}
	return s.inFolder(page)
}

// IsEntrance reports whether key is the address given, or one that it has redirected to.
func (s *Scope) IsEntrance(key string) bool {
	return slices.ContainsFunc(s.entrances, func(u weburl.URL) bool { return u.Key() == key })
}

// Home returns the address that the source was last found at.
func (s *Scope) Home() weburl.URL { return s.entrances[len(s.entrances)-1] }

// Folder returns the folder of the address given.
func (s *Scope) Folder() string { return s.folders[0] }

// Hosts returns the source's own host, and those that it has redirected to.
func (s *Scope) Hosts() []string { return s.hosts }

// OnHost reports whether an address is on one of the source's hosts.
func (s *Scope) OnHost(page weburl.URL) bool { return slices.Contains(s.hosts, page.Host()) }

// Excludes reports whether an --exclude pattern names the address.
func (s *Scope) Excludes(page weburl.URL) bool { return matchesAny(s.exclude, page) }

// Overlaps reports whether two sites would both read some part of one host.
func (s *Scope) Overlaps(other *Scope) bool {
	return slices.ContainsFunc(s.roots(), other.Contains) || slices.ContainsFunc(other.roots(), s.Contains)
}

// roots returns an address at the top of each part of the scope.
func (s *Scope) roots() []weburl.URL {
	paths := s.folders
	if len(s.include) > 0 {
		paths = nil
		for _, pattern := range s.include {
			paths = append(paths, strings.NewReplacer("*", "", "$", "").Replace(pattern.String()))
		}
	}
	var roots []weburl.URL
	for _, host := range s.hosts {
		for _, path := range paths {
			if root, err := weburl.Parse(s.Home().Scheme() + "://" + host + "/" + strings.TrimPrefix(path, "/")); err == nil {
				roots = append(roots, root)
			}
		}
	}
	return roots
}

// String describes the scope for people.
func (s Scope) String() string { return s.Worded().Error() }

// Worded is String in a form that can be translated.
func (s Scope) Worded() *problem.Problem {
	if s.single {
		return scopeSingle
	}
	paths := s.folders
	if len(s.include) > 0 {
		paths = weburl.PatternTexts(s.include)
	}
	var hosts *problem.Problem
	for i, host := range s.hosts {
		if i == 0 {
			hosts = problem.Plain(host)
		} else {
			hosts = scopeAnd.With(hosts, host)
		}
	}
	text := scopePaths.With(strings.Join(paths, ", "), hosts)
	if len(s.exclude) > 0 {
		text = scopeExcept.With(text, strings.Join(weburl.PatternTexts(s.exclude), ", "))
	}
	return text
}

func (s *Scope) inFolder(page weburl.URL) bool {
	return slices.ContainsFunc(s.folders, func(folder string) bool {
		return strings.HasPrefix(page.Path(), folder) || page.Path() == folder[:len(folder)-1]
	})
}

func matchesAny(patterns []weburl.Pattern, page weburl.URL) bool {
	return slices.ContainsFunc(patterns, func(p weburl.Pattern) bool { return p.Match(page.RequestURI()) })
}

// Single reports whether the scope is one address, with those that it redirects to.
func (s *Scope) Single() bool { return s.single }

var (
	scopeSingle = problem.Phrase("scope_single", problem.Text{
		EN: "this address alone",
		IT: "solo questo indirizzo",
		RU: "только этот адрес",
	})
	scopePaths = problem.Phrase("scope_paths", problem.Text{
		EN: "{1} on {2}",
		IT: "{1} su {2}",
		RU: "{1} на {2}",
	})
	scopeAnd = problem.Phrase("scope_and", problem.Text{
		EN: "{1} and {2}",
		IT: "{1} e {2}",
		RU: "{1} и {2}",
	})
	scopeExcept = problem.Phrase("scope_except", problem.Text{
		EN: "{1}, except {2}",
		IT: "{1}, tranne {2}",
		RU: "{1}, кроме {2}",
	})
)
