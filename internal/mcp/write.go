package mcp

import (
	"cmp"
	"context"
	"strings"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
)

type sourceInput struct {
	URL  string `json:"url" jsonschema:"The address of a site, a page or a feed."`
	Name string `json:"name,omitempty" jsonschema:"Default: from the address."`
	Kind string `json:"kind,omitempty" jsonschema:"page to watch this one page alone. Default: the whole site, or the feed that the address is."`
}

func addSource(ctx context.Context, a *app.App, in sourceInput, out *answer) error {
	wanted := sources.NewSource{Address: in.URL, CheckRobots: true}
	if in.Name != "" {
		wanted.Choices.Name = &in.Name
	}
	if in.Kind != "" {
		wanted.Choices.Kind = new(source.Kind(in.Kind))
	}
	s, err := a.Sources.Add(ctx, wanted)
	out.note("Added the %s %s at %s. A running `freshet serve` reads it now, and otherwise the next `freshet crawl` does.", s.Kind, s.Name, s.URL)
	if s.Failure != "" {
		out.quote("Its runs are going to fail: %s", s.Failure)
	}
	return err
}

type subscriptionInput struct {
	Name  string   `json:"name" jsonschema:"A short name for it, in any script."`
	Query string   `json:"query" jsonschema:"Words, added:word for a word that is new, or conditions such as source = town AND offersprice < 20. * matches everything."`
	To    []string `json:"to,omitempty" jsonschema:"Destinations that the user gave, such as mailto:ADDRESS or a webhook's address. Without one, matches show in the dashboard and an Atom feed."`
}

func addSubscription(ctx context.Context, a *app.App, in subscriptionInput, out *answer) error {
	s, err := a.Subscriptions.Add(ctx, subscriptions.Settings{Name: &in.Name, Query: &in.Query, To: &in.To})
	out.note("Added the subscription %s for %s. Destinations: %s.", s.Name, s.Query, cmp.Or(strings.Join(s.To, ", "), "none"))
	for _, warning := range s.Warnings {
		out.note("Warning: %s.", warning)
	}
	return err
}
