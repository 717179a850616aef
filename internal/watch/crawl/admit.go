package crawl

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// wants reports whether the source takes bodies of this type.
func (r *run) wants(fileType string) bool {
	return fileType == filetype.HTML || slices.Contains(r.Source.Files, fileType)
}

// reaches reports whether the source has to do with an address: it is in scope, or is a wanted
// file, wherever that is.
func (r *run) reaches(address weburl.URL) bool {
	if address.IsRoutePage() && r.Source.RenderOf(address) == source.RenderNever {
		return false
	}
	if r.scope.Contains(address) {
		return true
	}
	if len(r.Source.Files) == 0 || r.Source.Kind != source.Site || r.scope.OnHost(address) && r.scope.Excludes(address) {
		return false
	}
	return slices.Contains(r.Source.Files, filetype.ByExtension(address.Path()))
}

// screen decides what can be decided about a visit without a request, and reports whether it did.
func (r *run) screen(v *visit) bool {
	if v.forced || v.home {
		return false
	}
	if !r.reaches(v.url) || r.Source.Kind == source.Feed {
		v.outcome = outOfScope
		return true
	}
	if why := r.robots.knownRefusal(v.url); why != "" {
		v.exclude(source.Robots, why)
		return true
	}
	// An extension can mislead, so what an earlier answer said counts for more.
	fileType := filetype.ByExtension(v.url.Path())
	if v.copy.Stored() {
		fileType = v.copy.FileType
	}
	if fileType != "" && !r.wants(fileType) && !r.scope.IsEntrance(v.key) {
		v.exclude(source.FormatDisabled, "")
		v.fetched.FileType = fileType
		return true
	}
	if _, listed := r.listed[xxh3.HashString(v.key)]; !listed && v.copy.Key == "" && !r.named(v.url) {
		why := r.companions.Check(v.url, v.foundOn())
		if why == "" {
			why = r.traps.Check(v.url, v.lead.Barren)
		}
		if why != "" {
			v.exclude(source.Trap, why)
			return true
		}
	}
	// A page that has moved here is about to free its room.
	if v.needsRoom() && r.full() && v.lead.Hops == 0 {
		v.exclude(source.PageLimit, "")
		return true
	}
	return false
}

// full reports whether the archive has no room for another page of the site.
func (r *run) full() bool { return r.Source.MaxPages > 0 && r.stored >= r.Source.MaxPages }

// mayFill reports whether the visits under way could take all the room that is left.
func (r *run) mayFill() bool {
	return r.Source.MaxPages > 0 && !r.full() && r.stored+r.reserved >= r.Source.MaxPages
}
