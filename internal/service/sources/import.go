package sources

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/transfer/watchlist"
)

// maxProbes bounds the hosts that an import asks at once whether they have HTTPS.
const maxProbes = 16

// What became of an entry of an imported file.
const (
	ImportAdded   = "added"
	ImportExists  = "exists"
	ImportSkipped = "skipped"
)

// ImportRequest is a file of addresses, with the settings for those that do not state their own.
type ImportRequest struct {
	File    io.Reader
	Name    string
	Choices source.Choices
}

// Imported says what became of one entry.
type Imported struct {
	Line   int    `json:"line,omitempty"`
	URL    string `json:"url,omitempty"`
	Status string `json:"status"`
	// Name is that of the source which was added, or which exists.
	Name string `json:"name,omitempty"`
	// Reason says why the entry was skipped, and Notes what of it could not be carried over.
	Reason string   `json:"reason,omitempty"`
	Notes  []string `json:"notes,omitempty"`
	// Subscription is the one that was made for its triggers and notifications.
	Subscription string `json:"subscription,omitempty"`
}

// ImportReport is the outcome of an import. After an error it holds what was done until then.
type ImportReport struct {
	Entries       []Imported
	Subscriptions []subscriptions.Subscription
	Notes         []string
}

// Import adds the sources in a file, with subscriptions for what they told. It reads none of them, and changes no source that exists.
func (svc Service) Import(ctx context.Context, request ImportRequest) (report ImportReport, err error) {
	choices, err := normalizeChoices(request.Choices)
	if err != nil {
		return report, err
	}
	if choices.Name != nil {
		return report, source.Invalidf("--name is for one source at a time: give a table a column name")
	}
	list, err := watchlist.Read(request.File, request.Name)
	if err != nil {
		return report, source.Invalidf("cannot import %s: %w", request.Name, err)
	}
	d, err := svc.ManagedDirectory(ctx, service.Operate)
	if err != nil {
		return report, err
	}
	defer svc.ScheduleChanged.Raise()
	report.Notes = list.Notes
	wanted := alerts{open: map[string]*alert{}, entries: map[string]int{}}
	for i := range d.All {
		wanted.entries[d.All[i].URL.Key()]++
	}
	// The sources that were added before an interruption get theirs too, as a second import passes them over.
	defer func() { err = cmp.Or(err, svc.subscribe(context.WithoutCancel(ctx), &wanted, &report)) }()
	typed, added, taken := svc.withSchemes(ctx, d, list.Entries, choices), map[string]bool{}, map[string]bool{}
	for _, address := range typed {
		if spellings, err := service.AddressVariants(address); err == nil {
			wanted.entries[spellings[0].Key()]++
		}
	}
	for i := range list.Entries {
		e := &list.Entries[i]
		outcome := Imported{Line: e.Line, URL: service.WithoutCredentials(e.Address), Status: ImportSkipped, Reason: e.Problem}
		if e.Address = typed[i]; e.Problem == "" {
			err = svc.importEntry(ctx, d, e, choices, taken, &outcome)
		}
		if taken[outcome.Name] = true; outcome.Status == ImportAdded {
			added[outcome.Name] = true
		} else if added[outcome.Name] && !e.Choices.IsZero() {
			outcome.Notes = []string{"an earlier entry has the same address, so the settings of this one were left out"}
		}
		if problem.Is(err, problem.Invalid) {
			outcome.Reason, err = err.Error(), nil
		}
		if err != nil {
			return report, err
		}
		if s := d.ByName(outcome.Name); e.Alert != nil && added[outcome.Name] {
			wanted.add(len(report.Entries), s, e.Alert)
		} else if e.Alert != nil && s != nil {
			outcome.Notes = []string{"the source was there before, so no subscription was made for it"}
		}
		if report.Entries = append(report.Entries, outcome); ctx.Err() != nil {
			return report, ctx.Err()
		}
	}
	return report, nil
}

// withSchemes returns the entries' addresses, adding https:// or http:// to new ones that have no scheme. Hosts are
// probed concurrently, as one that is down takes the whole timeout.
func (svc Service) withSchemes(ctx context.Context, d *service.Directory, entries []watchlist.Entry, given source.Choices) []string {
	var probes errgroup.Group
	probes.SetLimit(maxProbes)
	typed := make([]string, len(entries))
	for i := range entries {
		typed[i] = entries[i].Address
		addresses, err := service.AddressVariants(typed[i])
		if _, isHandle := source.ProfileOf(typed[i]); err != nil || isHandle || entries[i].Problem != "" ||
			strings.Contains(typed[i], "://") || addresses[0].Scheme() != "https" {
			continue
		}
		_, unknown := d.Find(ctx, addresses[0].String())
		if s, err := source.New(addresses[0], given); unknown != nil && err == nil {
			probes.Go(func() error {
				if typed[i] = addresses[0].String(); svc.refusesConnections(ctx, &s) {
					typed[i] = "http" + strings.TrimPrefix(typed[i], "https")
				}
				return nil
			})
		}
	}
	_ = probes.Wait() // none fails
	return typed
}

func (svc Service) importEntry(ctx context.Context, d *service.Directory, e *watchlist.Entry, given source.Choices, taken map[string]bool, outcome *Imported) error {
	addresses, err := service.AddressVariants(e.Address)
	if err != nil {
		return err
	}
	watches, err := d.ByAddress(ctx, addresses[0].String())
	if err != nil {
		return err
	}
	e.Title = addresses[0].Credentials().Redact(e.Title) // some programs take the address for a title
	if strings.Contains(e.Title, "://") {
		e.Title = ""
	}
	if s := sameWatch(watches, e, given, taken); s != nil {
		outcome.Status, outcome.Name = ImportExists, s.Name
		return nil
	}
	if e.Choices.Tags != nil {
		e.Choices.Tags = append(e.Choices.Tags, given.Tags...)
	}
	choices, err := normalizeChoices(given.Merge(e.Choices))
	if err != nil {
		return err
	}
	if kind := cmp.Or(e.Kind, source.GuessKind(addresses[0])); choices.Kind == nil && kind != "" {
		choices.Kind = &kind
	} else if choices.Kind == nil && extract.Reads(filetype.ByExtension(addresses[0].Path())) && !strings.Contains(strings.ToLower(addresses[0].Path()), "sitemap") {
		choices.Kind = new(source.SinglePage)
	}
	if choices.Kind == nil && len(watches) > 0 {
		choices.Kind = new(source.SinglePage)
	}
	if choices.Org != nil {
		if _, err := svc.Caller.OrgFor(*choices.Org); err != nil {
			return err
		}
	}
	switch name := source.NameOf(e.Title); {
	case e.Title == "":
	case name == "":
		e.Notes = append(e.Notes, fmt.Sprintf("%q makes no name, so the source is named after its address", e.Title))
	case d.ByName(name) != nil:
		e.Notes = append(e.Notes, fmt.Sprintf("another source is named %s, so this one is named after its address", name))
	default:
		choices.Name = &name
	}
	s, err := svc.draft(ctx, d, e.Address, choices)
	if err == nil {
		err = cmp.Or(checkOverlap(ctx, d, &s), checkRulesApply(&s, ""))
	}
	if s.Paused = e.Paused; err == nil {
		err = d.AddSource(ctx, s)
	}
	if err == nil {
		d.Include(s)
		outcome.Status, outcome.Name, outcome.Notes = ImportAdded, s.Name, e.Notes
	}
	return err
}
