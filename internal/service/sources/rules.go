package sources

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	maxRules = 500
	// maxEffects bounds the kept versions on which a rule's effect is shown.
	maxEffects = 200
)

// Rule is a rule as users see it.
type Rule struct {
	Source string `json:"source"`
	source.Rule
	// Effects are the kept differences that the rule would have told, or kept quiet, had it been there.
	Effects []Effect `json:"effects,omitempty"`
}

// Effect is a stored difference that the rule would have reported or silenced.
type Effect struct {
	URL     string `json:"url"`
	Version int    `json:"version"`
	source.Difference
}

var placeID = regexp.MustCompile(`^(?:[0-9a-f]{8}|` + source.TitlePlace + `)$`)

// RuleRequest asks for a rule. It has either Always or Never.
type RuleRequest struct {
	Always string `json:"always,omitempty" doc:"The id of a difference, whose place is always told of."`
	Never  string `json:"never,omitempty" doc:"The id of a difference, whose place is never told of."`
	Pages  string `json:"pages,omitempty" doc:"A path as in robots.txt, or the address of one page. Default: all pages."`
}

// AddRule says to always, or never, tell of the differences in a place. It replaces a rule for the same place and pages.
func (svc Service) AddRule(ctx context.Context, ref string, request RuleRequest) (Rule, error) {
	d, s, err := svc.ManagedSource(ctx, service.Edit, ref)
	if err != nil {
		return Rule{}, err
	}
	if (request.Always == "") == (request.Never == "") {
		return Rule{}, errAlwaysOrNever
	}
	id := cmp.Or(request.Always, request.Never)
	rule := source.Rule{ID: strings.ToLower(strings.TrimSpace(id)), Always: request.Always != ""}
	if rule.Pages, err = rulePages(ctx, d, &s, request.Pages); err != nil {
		return Rule{}, err
	} else if !placeID.MatchString(rule.ID) {
		return Rule{}, errNoDifference.With(s.Name, id)
	}
	kept, err := d.Archive.Content.DifferencesAt(ctx, s.ID, rule.ID, maxEffects)
	if err != nil {
		return Rule{}, err
	}
	if at := slices.IndexFunc(s.Rules, func(r source.Rule) bool { return r.ID == rule.ID }); len(kept) > 0 {
		rule.Example, _, _ = strings.Cut(cmp.Or(kept[0].Added, kept[0].Removed), "\n")
	} else if at >= 0 {
		rule.Example = s.Rules[at].Example
	} else if rule.ID != source.TitlePlace {
		return Rule{}, errNoDifference.With(s.Name, id)
	}
	_, err = d.EditSource(ctx, s.ID, func(s source.Source) (source.Source, error) {
		if s.Rules = append(slices.DeleteFunc(slices.Clone(s.Rules), sameRule(&s, rule)), rule); len(s.Rules) > maxRules {
			return s, errTooManyRules.With(s.Name, maxRules)
		}
		return s, nil
	})
	return ruleRecord(&s, rule, kept), err
}

// RemoveRule deletes the rules for a place, or with pages the one for those, and returns them.
func (svc Service) RemoveRule(ctx context.Context, ref, id, pages string) (removed []Rule, err error) {
	d, s, err := svc.ManagedSource(ctx, service.Edit, ref)
	if err != nil {
		return nil, err
	}
	wanted := source.Rule{ID: strings.ToLower(strings.TrimSpace(id))}
	if wanted.Pages, err = rulePages(ctx, d, &s, pages); err != nil {
		return nil, err
	}
	_, err = d.EditSource(ctx, s.ID, func(s source.Source) (source.Source, error) {
		removed = nil
		s.Rules = slices.DeleteFunc(slices.Clone(s.Rules), func(r source.Rule) bool {
			goes := sameRule(&s, wanted)(r) || pages == "" && r.ID == wanted.ID
			if goes {
				removed = append(removed, ruleRecord(&s, r, nil))
			}
			return goes
		})
		if len(removed) == 0 {
			return s, errNoRule.With(s.Name, id)
		}
		return s, nil
	})
	return removed, err
}

// Rules returns the rules of one source, with their effects, or without those the rules of all.
func (svc Service) Rules(ctx context.Context, ref string) (records []Rule, err error) {
	d, sources, err := svc.SourcesWithin(ctx, ref, "")
	for _, s := range sources {
		for _, rule := range s.Rules {
			var kept []archive.PageDifference
			if ref != "" && err == nil {
				kept, err = d.Archive.Content.DifferencesAt(ctx, s.ID, rule.ID, maxEffects)
			}
			records = append(records, ruleRecord(&s, rule, kept))
		}
	}
	return records, err
}

func rulePages(ctx context.Context, d *service.Directory, s *source.Source, pages string) (weburl.Pattern, error) {
	if pages == "" {
		return weburl.Pattern{}, nil
	}
	pattern, _, err := overridePattern(ctx, d, s, s.Credentials().Restore(pages))
	return pattern, cmp.Or(err, pattern.CheckTyped())
}

func sameRule(s *source.Source, rule source.Rule) func(source.Rule) bool {
	return func(r source.Rule) bool {
		return r.ID == rule.ID && source.Redact(s, r.Pages.String()) == source.Redact(s, rule.Pages.String())
	}
}

func ruleRecord(s *source.Source, rule source.Rule, kept []archive.PageDifference) Rule {
	record := Rule{Source: s.Name, Rule: rule}
	for _, d := range kept {
		if page, err := weburl.Parse(d.Key); err == nil && rule.Covers(page) && d.Told != rule.Always {
			record.Effects = append(record.Effects, Effect{d.Key, d.Version, d.Difference})
		}
	}
	record.Effects, record.Example = source.Redact(s, record.Effects), source.Redact(s, rule.Example)
	if masked, err := weburl.ParsePattern(source.Redact(s, rule.Pages.String())); err == nil {
		record.Pages = masked
	}
	return record
}

var (
	errNoDifference = problem.Define(problem.NotFound, "no_difference",
		problem.Text{
			EN: "no kept version of {1} has a difference with the id {2:q}",
			IT: "nessuna versione conservata di {1} ha una differenza con l’id {2:q}",
			RU: "ни в одной сохранённой версии {1} нет различия с id {2:q}",
		},
		problem.Remedy{
			EN: "take the id from a page's list of differences", IT: "prendi l’id dall’elenco delle differenze di una pagina",
			RU: "возьмите id из списка различий страницы", CLI: "`freshet diff URL --all` shows the ids",
		})
	errAlwaysOrNever = problem.Define(problem.Invalid, "always_or_never", problem.Text{
		EN: "give the id of a difference with either {--always} or {--never}",
		IT: "indica l’id di una differenza con {--always} oppure con {--never}",
		RU: "укажите id различия либо в {--always}, либо в {--never}",
	})
	errNoRule = problem.Define(problem.NotFound, "no_rule",
		problem.Text{EN: "{1} has no such rule for {2:q}", IT: "{1} non ha questa regola per {2:q}", RU: "у {1} нет такого правила для {2:q}"},
		problem.Remedy{EN: "see its rules", IT: "vedi le sue regole", RU: "см. список его правил", CLI: "`freshet rule list {1}` shows those it has"})
	errTooManyRules = problem.Define(problem.Invalid, "too_many_rules",
		problem.Text{EN: "{1} has reached the limit of {2} rules", IT: "{1} ha raggiunto il limite di {2} regole", RU: "у {1} достигнут предел правил: {2}"})
)
