package app

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/fetch/robots"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/crawl"
	"github.com/freshet/freshet/internal/weburl"
)

// NewSource is a source that is to be added.
type NewSource struct {
	Address string
	Choices source.Choices
	Paused  bool
}

// AddSource adds the source at an address. Unless its kind is chosen, the address is asked first,
// so that a typo leaves nothing behind.
func (a *App) AddSource(ctx context.Context, wanted NewSource) (Source, error) {
	d, s, scope, err := a.prepareSource(ctx, wanted)
	if err != nil {
		return Source{}, err
	}
	defer a.scheduleChanged.raise()
	if err := d.add(ctx, s); err != nil {
		return Source{}, err
	}
	record, err := a.describe(ctx, d, s)
	record.Scope = scope.String()
	return record, err
}

// prepareSource makes the source that is wanted, and finds whatever speaks against saving it.
func (a *App) prepareSource(ctx context.Context, wanted NewSource) (d *directory, s source.Source, scope source.Scope, err error) {
	choices, err := checked(wanted.Choices)
	if err = cmp.Or(a.caller.mayEdit(), err); err != nil {
		return nil, s, scope, err
	}
	if choices.Org != nil || a.caller.Org != "" {
		org, err := a.caller.orgFor(*cmp.Or(choices.Org, new("")))
		if choices.Org = &org; err != nil {
			return nil, s, scope, err
		}
	}
	if d, err = a.managedDirectory(ctx); err != nil {
		return nil, s, scope, err
	}
	if s, err = a.draft(ctx, d, wanted.Address, choices); err != nil {
		return nil, s, scope, err
	}
	s.Paused = wanted.Paused
	var landings []weburl.URL
	if choices.Kind == nil {
		var isFeed bool
		if landings, isFeed, err = a.locate(ctx, d.archive, &s); err != nil {
			return nil, s, scope, problem.Errorf(problem.Unreachable, "%w (to add it all the same, give --kind)", s.Credentials().RedactError(err))
		}
		if isFeed {
			if s, err = s.With(s.Chosen.Merge(source.Choices{Kind: new(source.Feed)})); err != nil {
				return nil, s, scope, err
			}
		}
	}
	scope = s.Scope(landings)
	return d, s, scope, d.refuseOverlapWith(ctx, &s, &scope)
}

// checked returns the choices in their usual spelling, once the stages that use them agree to them.
func checked(choices source.Choices) (source.Choices, error) {
	if _, err := extract.NewRules(choices.Select, choices.Ignore, choices.IgnoreText); err != nil {
		return choices, source.Invalidf("%w", err)
	}
	if choices.RobotsTxt != nil && len(*choices.RobotsTxt) > robots.MaxBytes {
		return choices, source.Invalidf("--robots-file is over the limit of %s", source.Size(robots.MaxBytes))
	}
	lists := choices.Files
	choices.Files = lists[:0:0] // nil only if none is chosen
	for _, list := range lists {
		for name := range strings.SplitSeq(list, ",") {
			usual, err := filetype.Normalize(strings.TrimSpace(name))
			if err != nil {
				return choices, source.Invalidf("--files: %w", err)
			}
			choices.Files = append(choices.Files, usual)
		}
	}
	return choices, nil
}

// draft makes a source that is not saved yet, with a name that no other has. Whether it overlaps
// another is left to the caller, who may yet find that it is no site.
func (a *App) draft(ctx context.Context, d *directory, typed string, choices source.Choices) (source.Source, error) {
	addresses, err := spellings(typed)
	if err != nil {
		return source.Source{}, err
	}
	if addresses[0].IsMasked() {
		return source.Source{}, source.ErrMaskedAddress.With(addresses[0].Redacted())
	}
	address, choices, err := moveCredentials(addresses[0], choices)
	if err == nil { // a new source has no secret that a mask could stand for
		choices, err = (&source.Source{URL: address}).Unmask(choices)
	}
	if err == nil {
		choices, err = a.withSocialKind(typed, address, choices)
	}
	if err != nil {
		return source.Source{}, err
	}
	s, err := source.New(address, choices)
	if err != nil {
		return s, err
	}
	if err := a.refusePrivate(ctx, address); err != nil {
		return s, err
	}
	s.Guarded = a.guarded()
	if !strings.Contains(typed, "://") && address.Scheme() == "https" && a.refusesConnections(ctx, &s) {
		if address, err = weburl.Parse("http" + strings.TrimPrefix(address.String(), "https")); err != nil {
			return s, err
		}
	}
	if choices.Name == nil {
		name := source.NameFor(address)
		for n := 2; ; n++ {
			if _, taken := positionByName(d.all, name); !taken {
				break
			}
			name = fmt.Sprintf("%s-%d", source.NameFor(address), n)
		}
		choices.Name = &name
	}
	if s, err = source.New(address, choices); err != nil {
		return s, err
	}
	s.Guarded = a.guarded()
	for i := range d.all {
		switch other := &d.all[i]; {
		case other.ID != s.ID:
		case d.named(other.Name) == nil:
			return s, watchedElsewhere(&s)
		case s.Kind == source.Feed && other.Kind != source.Feed:
			return s, source.Invalidf("%s is already the source %s: to watch its feed too, give the feed's own address", s.URL.Redacted(), other.Name)
		default:
			return s, source.Invalidf("%s is already the source %s: change it with `freshet source set %[2]s`", s.URL.Redacted(), other.Name)
		}
	}
	return s, nil
}

// refusesConnections finds the sites that have no HTTPS at all. A bad certificate is not among
// them: that is reported, not worked round.
func (a *App) refusesConnections(ctx context.Context, s *source.Source) bool {
	session := a.fetcher.Session(crawl.Profile(s))
	defer session.Close()
	address, err := s.URL.Resolve("/robots.txt")
	if err != nil {
		return false
	}
	_, err = session.Get(ctx, fetch.Request{URL: address, MaxBytes: 1, Truncate: true, Follow: func(fetch.Hop) bool { return false }})
	var failure *fetch.Error
	return errors.As(err, &failure) && failure.Kind == fetch.Connect
}

// moveCredentials turns a user name and password in an address into a header, which keeps them out
// of every listing and event.
func moveCredentials(address weburl.URL, choices source.Choices) (weburl.URL, source.Choices, error) {
	if parsed, err := url.Parse(address.String()); err == nil && parsed.User != nil {
		password, _ := parsed.User.Password()
		token := base64.StdEncoding.EncodeToString([]byte(parsed.User.Username() + ":" + password))
		choices.Headers = append(slices.Clone(choices.Headers), "Authorization: Basic "+token)
	}
	bare := address.Origin() + address.RequestURI()
	if address.IsRoute() && choices.Kind != nil && *choices.Kind == source.SinglePage {
		bare += "#" + address.Fragment() // the view to watch
	}
	address, err := weburl.Parse(bare)
	return address, choices, err
}

func (d *directory) refuseOverlap(ctx context.Context, s *source.Source) error {
	scope, err := d.scope(ctx, s)
	if err != nil {
		return err
	}
	return d.refuseOverlapWith(ctx, s, &scope)
}

// refuseOverlapWith keeps two sites from reading, and reporting, the same pages.
func (d *directory) refuseOverlapWith(ctx context.Context, s *source.Source, scope *source.Scope) error {
	if s.Kind != source.Site {
		return nil
	}
	near, err := d.onHosts(ctx, d.all, scope.Hosts())
	if err != nil {
		return err
	}
	for _, other := range near {
		if other.ID == s.ID || other.Kind != source.Site {
			continue
		}
		if theirs := other.scope(); scope.Overlaps(&theirs) {
			if d.named(other.Name) == nil {
				return watchedElsewhere(s)
			}
			return source.Invalidf("%s overlaps the site %s (%s): part them with --include or --exclude, or watch one page with --kind page",
				s.URL.Redacted(), other.Name, theirs)
		}
	}
	return nil
}

func watchedElsewhere(s *source.Source) error {
	return source.Invalidf("%s is not available to this organisation: ask the operator", s.URL.Redacted())
}

func (d *directory) add(ctx context.Context, s source.Source) error {
	if d.down != nil {
		return d.down
	}
	if _, err := d.catalog.AddSource(ctx, s); err != nil {
		return err
	}
	return d.archive.SaveSnapshot(ctx, s)
}
