package sources

import (
	"cmp"
	"context"
	"strings"

	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// NewSource is a source that is to be added.
type NewSource struct {
	Address string
	Choices source.Choices
	Paused  bool
	// CheckRobots fetches robots.txt even if the kind is given, in which case adding makes no request otherwise.
	CheckRobots bool
}

// Add adds the source at an address. Unless its kind is chosen, the address must answer, so that a typo
// leaves nothing behind.
func (svc Service) Add(ctx context.Context, wanted NewSource) (Source, error) {
	d, s, found, err := svc.prepare(ctx, wanted)
	if err != nil {
		return Source{}, err
	}
	defer svc.ScheduleChanged.Raise()
	if err := d.AddSource(ctx, s); err != nil {
		return Source{}, err
	}
	return svc.describeNew(ctx, d, s, found)
}

// Inspection is the result of a dry run of Add.
type Inspection struct {
	Source Source
	// Found is the address's current content. Problem says why it could not be read, or why runs would fail.
	Found   pages.Extraction
	Problem error
	// LeftOut counts the documents that a site's first page links and --files leaves out.
	LeftOut ingest.LeftOut
}

// Inspect does what Add does, short of saving, and reads the address once.
func (svc Service) Inspect(ctx context.Context, wanted NewSource) (result Inspection, err error) {
	wanted.CheckRobots = true
	d, s, found, err := svc.prepare(ctx, wanted)
	if err != nil {
		return result, err
	}
	if result.Source, err = svc.describeNew(ctx, d, s, found); err != nil || found.Obstacle != nil {
		return Inspection{Source: result.Source, Problem: s.Credentials().RedactError(found.Obstacle)}, err
	}
	address := s.URL.String()
	if strings.Contains(wanted.Address, "://") && strings.Contains(wanted.Address, "@") {
		address = wanted.Address // it may hold a password
	}
	result.Found, result.Problem = pages.Service{Access: svc.Access}.ExtractURL(ctx, address, pages.ExtractOptions{Request: pages.RequestIn(wanted.Choices)})
	result.Problem, result.LeftOut = s.Credentials().RedactError(result.Problem), ingest.LeftOut{}
	for _, link := range result.Found.Links {
		if address, err := weburl.Parse(link); err == nil && s.Kind == source.Site {
			result.LeftOut.Add(&s, filetype.ByExtension(address.Path()))
		}
	}
	return result, nil
}

func (svc Service) describeNew(ctx context.Context, d *service.Directory, s source.Source, found ingest.Finding) (Source, error) {
	record, err := svc.describe(ctx, d, s)
	record.Bounds = s.Scope(found.Landings).Worded()
	if record.Scope = record.Bounds.Error(); found.Obstacle != nil {
		record.Failure = s.Credentials().Redact(found.Obstacle.Error())
	}
	return record, err
}

// prepare builds and validates a new source, without saving it.
func (svc Service) prepare(ctx context.Context, wanted NewSource) (d *service.Directory, s source.Source, found ingest.Finding, err error) {
	if d, err = svc.ManagedDirectory(ctx, service.Edit); err != nil {
		return nil, s, found, err
	}
	choices, err := normalizeChoices(wanted.Choices)
	if err == nil && (choices.Org != nil || svc.Caller.Org != "") {
		var org string
		org, err = svc.Caller.OrgFor(*cmp.Or(choices.Org, new("")))
		choices.Org = &org
	}
	if err == nil {
		s, err = svc.draft(ctx, d, wanted.Address, choices)
	}
	if err != nil {
		return nil, s, found, err
	}
	s.Paused = wanted.Paused
	if choices.Kind == nil {
		s, found, err = svc.probeKind(ctx, d, s)
	} else if wanted.CheckRobots {
		found.Obstacle = ingest.CheckRobots(ctx, svc.Fetcher, &s)
	}
	if err != nil {
		return nil, s, found, errNoAnswer.With(s.Credentials().RedactError(err))
	}
	return d, s, found, cmp.Or(checkRulesApply(&s, found.FileType), checkScopeOverlap(ctx, d, &s, new(s.Scope(found.Landings))))
}

// probeKind asks a source's address, and returns the source as the kind that it turns out to be.
func (svc Service) probeKind(ctx context.Context, d *service.Directory, s source.Source) (source.Source, ingest.Finding, error) {
	found, err := svc.Runner.Try(ctx, d.Archive, &s)
	if err == nil && found.Kind != "" {
		s, err = s.OfKind(found.Kind)
	}
	return s, found, err
}

var errNoAnswer = problem.Define(problem.Unreachable, "address_not_answering", problem.Text{
	EN: "{1} (to add it all the same, give {--kind})",
	IT: "{1} (per aggiungerlo comunque, indica {--kind})",
	RU: "{1} (чтобы всё же добавить его, укажите {--kind})",
})
