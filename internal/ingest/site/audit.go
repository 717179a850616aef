package site

import (
	"slices"

	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/schedule/revisit"
	"github.com/freshet/freshet/internal/source"
)

// auditedPages is how many pages a run downloads only to test the site's validators.
const auditedPages = 2

// audit finds out a server that answers 304 for pages that have changed.
type audit struct {
	run   *ingest.Run
	pages int
}

// prepare has a page downloaded whatever its validators say, if they are not to be trusted or are to be tested.
func (a *audit) prepare(t *visit.Task) {
	switch {
	case t.Offline || !t.Copy.Stored():
	case revisit.Distrusts(a.run.Memory.ValidatorsLied, a.run.Started) && t.Copy.FileType == source.HTMLType:
		t.Lead.Download = true
	case t.Home && slices.ContainsFunc(a.run.Memory.Hints, func(h source.Hint) bool { return h.Kind == source.MediaWikiHint }):
		t.Lead.Download = true // no validator of a wiki's covers its sidebar
	case a.pages < auditedPages && revisit.WorthAudit(&t.Page, &t.Copy, a.run.Started):
		t.Lead.Download = true
		a.pages++
	}
}

// judge notes a page that has changed while its validators have not.
func (a *audit) judge(v *candidate) {
	old, now := &v.Copy, &v.Fetched
	changed := v.Change != nil || len(v.Shared) > 0
	if changed && now.FileType == source.HTMLType && old.ETag+old.LastModified != "" && now.ETag == old.ETag && now.LastModified == old.LastModified {
		a.run.Memory.ValidatorsLied = a.run.Started.UTC()
	}
}
