package api

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// sourceEdit is the body that adds or changes a source.
type sourceEdit struct {
	URL string `json:"url,omitempty" doc:"Needed to add a source, and never changed."`
	source.Choices
	Paused *bool `json:"paused,omitempty"`
	// unset names the settings that were null, which restores their defaults.
	AddTags    []string `json:"add_tag,omitempty" doc:"Tags to add to those that a source has."`
	RemoveTags []string `json:"remove_tag,omitempty"`
	unset      []string
}

// UnmarshalJSON also takes a whole record as it was read, and passes over what is not a setting in it.
func (e *sourceEdit) UnmarshalJSON(data []byte) (err error) {
	type plain sourceEdit
	e.unset, err = decodeEdit[sources.Source](data, (*plain)(e))
	if i := slices.Index(e.unset, "paused"); i >= 0 {
		e.unset, e.Paused = slices.Delete(e.unset, i, i+1), new(false)
	}
	return err
}

// Rehearsal is a request that can be tried out.
type Rehearsal struct {
	DryRun bool `query:"dry_run" doc:"Save nothing. The answer's drops says how many pages would leave the index."`
}

func (e *sourceEdit) apply(ctx context.Context, a *app.App, which service.Selection, dryRun bool) (edited []sources.Source, err error) {
	if e.Paused == nil || !e.IsZero() || len(e.unset)+len(e.AddTags)+len(e.RemoveTags) > 0 || dryRun {
		if edited, err = a.Sources.Edit(ctx, which, sources.Change{Choices: e.Choices, Unset: e.unset, AddTags: e.AddTags, RemoveTags: e.RemoveTags, DryRun: dryRun}); err != nil || e.Paused == nil || dryRun {
			return edited, err
		}
		which = service.Selection{}
		for i := range edited {
			which.Refs = append(which.Refs, edited[i].Name)
		}
	}
	paused, err := a.Sources.SetPaused(ctx, which, *e.Paused)
	for i := range min(len(paused), len(edited)) {
		paused[i].Drops = edited[i].Drops
	}
	return paused, err
}

func sourceRoutes(r router) {
	handle(r, route{id: "list-sources", pattern: "GET /sources", summary: "List the sources, by name"},
		func(ctx context.Context, a *app.App, in *struct {
			Part
			OfOrg
			Tag string `query:"tag"`
		}) (*reply[service.Listing[sources.Source]], error) {
			return replying(a.Sources.List(ctx, in.Org, in.Tag, in.Cursor, in.Limit))
		})
	handle(r, route{id: "add-source", pattern: "POST /sources", summary: "Add a source, which is read at once", status: http.StatusCreated}, addSource)
	handle(r, route{id: "edit-sources", pattern: "PATCH /sources", summary: "Change all sources, or those of an organisation or with a tag"},
		func(ctx context.Context, a *app.App, in *struct {
			All    bool   `query:"all"`
			Org    string `query:"org"`
			Tagged string `query:"tagged"`
			Rehearsal
			Body sourceEdit
		}) (*reply[service.Listing[sources.Source]], error) {
			return whole(in.Body.apply(ctx, a, service.Selection{All: in.All, Org: in.Org, Tag: in.Tagged}, in.DryRun))
		})
	handle(r, route{id: "get-source", pattern: "GET /sources/{name}", summary: "Show a source"},
		func(ctx context.Context, a *app.App, in *Named) (*reply[sources.Source], error) {
			return replying(a.Sources.Get(ctx, in.Name))
		})
	handle(r, route{id: "edit-source", pattern: "PATCH /sources/{name}", summary: "Change settings; null restores a default"}, editSource)
	handle(r, route{id: "remove-source", pattern: "DELETE /sources/{name}", summary: "Remove a source and its pages"},
		func(ctx context.Context, a *app.App, in *Named) (*nothing, error) {
			return nil, a.Sources.Remove(ctx, in.Name)
		})
	handle(r, route{id: "get-activity", pattern: "GET /sources/{name}/activity", summary: "New items by minute of the week"},
		func(ctx context.Context, a *app.App, in *Named) (*reply[sources.Activity], error) {
			return replying(a.Sources.Activity(ctx, in.Name))
		})
	overrideRoutes(r)
	ruleRoutes(r)
}

type created[T any] struct {
	Location string `header:"Location"`
	Body     T
}

func addSource(ctx context.Context, a *app.App, in *reply[sourceEdit]) (*created[sources.Source], error) {
	s, err := a.Sources.Add(ctx, sources.NewSource{Address: in.Body.URL, Choices: in.Body.Choices, Paused: *cmp.Or(in.Body.Paused, new(false))})
	return &created[sources.Source]{prefix + "/sources/" + url.PathEscape(s.Name), s}, err
}

func editSource(ctx context.Context, a *app.App, in *struct {
	Named
	Rehearsal
	Body sourceEdit
}) (*reply[sources.Source], error) {
	if in.Body.URL != "" {
		s, err := a.Sources.Get(ctx, in.Name)
		if err != nil {
			return nil, err
		}
		if given, err := weburl.ParseTyped(in.Body.URL); s.URL != in.Body.URL && (err != nil || given.Redacted() != s.URL) {
			return nil, source.Invalidf("a source's url cannot be changed: add the new one as a source of its own")
		}
	}
	edited, err := in.Body.apply(ctx, a, service.Selection{Refs: []string{in.Name}}, in.DryRun)
	if err != nil {
		return nil, err
	}
	return replying(edited[0], nil)
}

// overrideEdit is the body that adds an override.
type overrideEdit struct {
	source.Override
	Pattern string `json:"pattern" doc:"A path as in robots.txt, or the address of one page."`
	Source  string `json:"source,omitempty" doc:"Ignored."`
}

func overrideRoutes(r router) {
	handle(r, route{id: "list-overrides", pattern: "GET /sources/{name}/overrides", summary: "List a source's overrides, by pattern"},
		func(ctx context.Context, a *app.App, in *struct {
			Named
			Part
		}) (*reply[service.Listing[sources.Override]], error) {
			overrides, err := a.Sources.Overrides(ctx, in.Name)
			return partOf(in.Part, overrides, err, func(o sources.Override) string { return o.Pattern.String() })
		})
	handle(r, route{id: "add-override", pattern: "POST /sources/{name}/overrides", summary: "Add an override", status: http.StatusCreated},
		func(ctx context.Context, a *app.App, in *struct {
			Named
			Body overrideEdit
		}) (*reply[sources.Override], error) {
			return replying(a.Sources.AddOverride(ctx, in.Name, in.Body.Pattern, in.Body.Override))
		})
	handle(r, route{id: "remove-override", pattern: "DELETE /sources/{name}/overrides", summary: "Remove an override"},
		func(ctx context.Context, a *app.App, in *struct {
			Named
			Pattern string `query:"pattern" required:"true"`
		}) (*nothing, error) {
			_, err := a.Sources.RemoveOverride(ctx, in.Name, in.Pattern)
			return nil, err
		})
}
