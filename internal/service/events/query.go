package events

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/notify/query"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
)

// A survey looks at this many things, so that it answers within a second or two.
const (
	surveyedItems  = 20_000
	surveyedPages  = 2_000
	surveyedEvents = 2_000
)

const (
	previewSamples   = 10
	attributeSamples = 5
	maxSampleRunes   = 80
)

// QueryNode is a query's syntax tree, or a part of it.
type QueryNode = query.Node

// QueryOp says what a QueryNode tests.
type QueryOp = query.Op

// QuerySyntaxError is wrapped by the error for a wrong query, and gives its column.
type QuerySyntaxError = query.SyntaxError

// Query is a valid query in both its forms.
type Query struct {
	// Text is canonical: it shows every AND and bracket.
	Text string    `json:"query"`
	Tree QueryNode `json:"tree"`
}

// Preview is what a query finds in the archive.
type Preview struct {
	Query
	// Warnings are the Problems in English.
	Warnings []string `json:"warnings,omitempty"`
	Problems []error  `json:"-"`
	// Now counts the items and pages that match as they stand, and Samples are the first of them.
	Now     int     `json:"matches_now"`
	Samples []Match `json:"samples"`
	// Recent counts the matches among the latest events that were no baseline, and RecentSamples are the newest.
	Recent        int     `json:"matches_recent"`
	RecentSamples []Match `json:"recent_samples"`
	// Partial is true if there were too many items or pages to look at all.
	Partial bool `json:"partial,omitempty"`
}

// Attribute is a name that queries can use.
type Attribute struct {
	Name string `json:"name"`
	// Count is how many of the items, pages and events that were looked at have it.
	Count   int      `json:"count"`
	Samples []string `json:"samples"`
}

// ParseQuery reads a query's text.
func ParseQuery(text string) (Query, error) {
	q, err := service.ParseQuery(text)
	if err != nil {
		return Query{}, err
	}
	return Query{q.String(), q.Tree()}, nil
}

// BuildQuery writes a query's tree as text.
func BuildQuery(tree QueryNode) (Query, error) {
	q, err := query.Build(tree)
	if err != nil {
		return Query{}, source.Invalidf("%w", err)
	}
	return Query{q.String(), q.Tree()}, nil
}

// Preview tries a query on what an organisation has; for "", on all that the caller sees.
func (svc Service) Preview(ctx context.Context, text, org string) (Preview, error) {
	q, err := service.ParseQuery(text)
	if err != nil {
		return Preview{}, err
	}
	p := Preview{Query: Query{q.String(), q.Tree()}, Samples: []Match{}, RecentSamples: []Match{}}
	seen := map[string]bool{}
	known := query.Known{Sources: map[string]bool{}, Kinds: map[string]bool{}, Formats: map[string]bool{}}
	p.Partial, err = svc.survey(ctx, org, func(e *event.Event) {
		for name := range e.Data.Attributes {
			seen[name], seen[cmp.Or(query.ShortName(name), name)] = true, true
		}
		known.Sources[e.Source], known.Sources[e.SourceName], known.Kinds[e.Kind], known.Formats[e.Format] = true, true, true, true
		known.Tags = append(known.Tags, e.Data.Attributes["tags"]...)
		count, samples := &p.Now, &p.Samples
		if e.Sequence != 0 {
			count, samples = &p.Recent, &p.RecentSamples
		}
		if why := q.Explain(query.NewDocument(e)); why != nil {
			if *count++; len(*samples) < previewSamples {
				*samples = append(*samples, NewMatch(e, e.Time, why))
			}
		}
	})
	for _, name := range q.Attributes() {
		if seen[name] || query.Builtin(name) {
			continue
		}
		if nearest := query.Nearest(name, slices.Collect(maps.Keys(seen))); nearest != "" {
			p.Problems = append(p.Problems, errMisspeltAttribute.With(name, nearest))
		} else {
			p.Problems = append(p.Problems, errUnseenAttribute.With(name))
		}
	}
	if err != nil {
		return p, err
	}
	watched, err := svc.SourcesOf(ctx, org)
	for i := range watched {
		origin := watched[i].Origin()
		known.Sources[origin.Address], known.Sources[origin.Name] = true, true
		known.Tags = append(known.Tags, origin.Tags...)
	}
	p.Problems = append(p.Problems, p.Tree.Warnings(known)...)
	p.Warnings = problem.Lines(p.Problems)
	return p, err
}

// Attributes lists the attributes that an organisation's items, pages and latest events have, the
// commonest first; for "", those of all that the caller sees. The envelope's kind, format and source are among them.
func (svc Service) Attributes(ctx context.Context, org string) ([]Attribute, error) {
	seen := map[string]Attribute{}
	note := func(name, value string) {
		if value == "" {
			return
		}
		attribute := seen[name]
		attribute.Name, attribute.Count = name, attribute.Count+1
		if len(attribute.Samples) < attributeSamples {
			if value = message.OneLine(value, maxSampleRunes); !slices.Contains(attribute.Samples, value) {
				attribute.Samples = append(attribute.Samples, value)
			}
		}
		seen[name] = attribute
	}
	_, err := svc.survey(ctx, org, func(e *event.Event) {
		for name := range e.Data.Attributes {
			note(name, e.Data.Attributes.First(name))
		}
		note("kind", e.Kind)
		note("format", e.Format)
		note("source", cmp.Or(e.SourceName, e.Source))
		for tag := range strings.SplitSeq(e.Tags, ",") {
			note("tags", tag)
		}
	})
	attributes := slices.AppendSeq([]Attribute{}, maps.Values(seen))
	slices.SortFunc(attributes, func(x, y Attribute) int { return cmp.Or(y.Count-x.Count, cmp.Compare(x.Name, y.Name)) })
	return attributes, err
}

// survey calls look for a sample of current items and pages, as events without a sequence. It then calls look for the
// latest deliverable events, newest first.
func (svc Service) survey(ctx context.Context, org string, look func(*event.Event)) (partial bool, err error) {
	if org, err = svc.Caller.OrgFor(org); err != nil {
		return false, err
	}
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return false, err
	}
	sources, err := svc.SourcesOf(ctx, org)
	if err != nil {
		return false, err
	}
	moreItems, itemsErr := sampleEvenly(ctx, sources, surveyedItems, arc.Content.SampleItems, func(s *source.Source, r *source.ItemRecord) error {
		look(new(ItemState(s, r, svc.Clock.Now())))
		return nil
	})
	morePages, pagesErr := sampleEvenly(ctx, sources, surveyedPages, arc.Content.SamplePages, func(s *source.Source, c *source.Copy) error {
		e, err := PageState(ctx, arc.Content, s, c, svc.Clock.Now())
		look(&e)
		return err
	})
	if err := cmp.Or(itemsErr, pagesErr); err != nil {
		return false, err
	}
	read := func(before event.Sequence, limit int) ([]event.Event, error) {
		return arc.Log.EventsIn(ctx, archive.EventRange{Before: before}, limit)
	}
	left := surveyedEvents
	for e, err := range paging.All(math.MaxInt64, read, func(e *event.Event) event.Sequence { return e.Sequence }) {
		if err != nil {
			return false, err
		}
		if !e.Baseline && !e.Type.Silent() && (org == "" || e.Org == org) {
			look(e)
		}
		if left--; left == 0 {
			break
		}
	}
	return moreItems || morePages, nil
}

var (
	errMisspeltAttribute = problem.Define(problem.Invalid, "misspelt_attribute",
		problem.Text{
			EN: "the attribute {1} has not been seen",
			IT: "l’attributo {1} non è mai comparso",
			RU: "атрибут {1} не встречался",
		},
		problem.Remedy{
			EN: "did you mean {2}?",
			IT: "intendevi {2}?",
			RU: "может быть, {2}?",
		})
	errUnseenAttribute = problem.Define(problem.Invalid, "unseen_attribute", problem.Text{
		EN: "the attribute {1} has not been seen yet, and a condition on a missing attribute is false",
		IT: "l’attributo {1} non è ancora comparso, e una condizione su un attributo assente è falsa",
		RU: "атрибут {1} пока не встречался, а условие на отсутствующий атрибут ложно",
	})
)
