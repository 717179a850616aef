package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/freshet/freshet/internal/notify/query"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/subscription"
	"github.com/freshet/freshet/internal/transfer/watchlist"
)

// An imported subscription names no more sources than leave its query room for its conditions.
const maxAlertSources, maxAlertBytes = 100, 2500

// alert is a subscription that an import creates. Entries with the same destinations and conditions share one.
type alert struct {
	name, org, when string
	to              []string
	muted           bool
	// sources holds a query condition for each source, and entries their indexes in the report.
	sources []string
	size    int
	entries []int
}

type alerts struct {
	all []*alert
	// open holds the alerts that have room for more sources.
	open map[string]*alert
	// entries counts the sources, and the entries of the file, that have each address.
	entries map[string]int
}

func (as *alerts) add(entry int, s *source.Source, wanted *watchlist.Alert) {
	a := &alert{name: s.Name, org: s.Org, when: wanted.When, muted: wanted.Muted}
	for _, d := range wanted.To {
		a.to = append(a.to, d.Reveal())
	}
	// Prefer the address, which survives a rename. Use the name if the address has credentials, which events mask, or
	// if several sources share it.
	named := query.Node{Op: query.Equal, Attribute: "source", Value: s.URL.Key()}
	if len(s.URL.Credentials()) > 0 || as.entries[s.URL.Key()] > 1 || len(named.Value) > maxAlertBytes/2 {
		named.Value = s.Name
	}
	condition, _ := query.Build(named) // any text of this length is a value
	key := fmt.Sprintf("%q%q%q%t", a.org, a.when, a.to, a.muted)
	if shared := as.open[key]; shared != nil && len(shared.sources) < maxAlertSources && shared.size+len(named.Value) < maxAlertBytes {
		a, shared.name = shared, "imported"
	} else {
		as.all, as.open[key] = append(as.all, a), a
	}
	if a.entries = append(a.entries, entry); !slices.Contains(a.sources, condition.String()) {
		a.sources, a.size = append(a.sources, condition.String()), a.size+len(condition.String())+len(" OR ")
	}
}

func (a *alert) query() string {
	text := strings.Join(a.sources, " OR ")
	if a.when == "" {
		return text
	}
	// Whoever waits for a trigger must also hear that the page cannot be read.
	return "(" + text + ") AND (" + a.when + " OR type = source.failing OR type = source.recovered)"
}

// subscribe makes the subscriptions, and tells of each in the report.
func (svc Service) subscribe(ctx context.Context, as *alerts, report *ImportReport) error {
	uses := map[string]int{}
	for _, a := range as.all {
		s, err := svc.subscribeTo(ctx, a, uses)
		if err != nil && !problem.Is(err, problem.Invalid, problem.Forbidden) {
			return err
		} else if err == nil {
			report.Subscriptions = append(report.Subscriptions, s)
		}
		for _, i := range a.entries {
			switch entry := &report.Entries[i]; {
			case err != nil:
				entry.Notes = append(entry.Notes, "its notifications and triggers were left out: "+err.Error())
			case a.muted:
				entry.Subscription, entry.Notes = s.Ref, append(entry.Notes, "it was muted, so its subscription is paused")
			default:
				entry.Subscription = s.Ref
			}
		}
	}
	return nil
}

func (svc Service) subscribeTo(ctx context.Context, a *alert, uses map[string]int) (subscriptions.Subscription, error) {
	const maxRunes = 50
	words := strings.FieldsFunc(a.name, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.Nd, unicode.M) })
	runes := []rune(strings.TrimLeftFunc(strings.Join(words, "-"), unicode.IsMark))
	stem := cmp.Or(string(runes[:min(len(runes), maxRunes)]), "imported")
	for {
		name := stem
		if uses[stem]++; uses[stem] > 1 {
			name = fmt.Sprint(stem, "-", uses[stem])
		}
		s, err := subscriptions.Service{Access: svc.Access}.Add(ctx, subscriptions.Settings{
			Name: &name, Org: &a.org, Query: new(a.query()), To: &a.to, Paused: &a.muted,
		})
		if !errors.Is(err, subscription.ErrNameTaken) {
			return s, err
		}
	}
}
