package sources

import (
	"cmp"
	"context"
	"math"
	"net/netip"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/ingest/push"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
)

// Limit is a learned pace, as users see it.
type Limit struct {
	Concurrency int `json:"concurrency"`
	// Rate is in requests a second, and 0 if the server has refused none.
	Rate float64 `json:"rate,omitempty"`
	// LatencyMS is the usual wait for the first byte of an answer.
	LatencyMS float64 `json:"latency_ms,omitempty"`
}

// Pace is what has been learned about a source's host.
type Pace struct {
	Host string `json:"host"`
	Limit
	Learned   time.Time    `json:"learned"`
	Addresses []netip.Addr `json:"addresses,omitempty"`
	// Cluster is nil for a host that shares its pace with no other.
	Cluster *Cluster `json:"cluster,omitempty"`
}

// Cluster is the hosts that share addresses, and the limit that they share.
type Cluster struct {
	Hosts []string `json:"hosts"`
	Limit
}

func limitOf(p source.Pace, ceiling int) Limit {
	return Limit{Concurrency: min(p.Concurrency, ceiling), Rate: math.Round(p.Rate*100) / 100, LatencyMS: math.Round(p.Latency*1e4) / 10}
}

// pace returns what is saved about the host where a source is now found, or nil.
func (svc Service) pace(ctx context.Context, d *service.Directory, s *source.Source) (*Pace, error) {
	memory, err := d.Archive.Content.Memory(ctx, s.ID)
	if err != nil {
		return nil, err
	}
	scope := s.Scope(memory.Landings)
	host := scope.Home().Host()
	hosts, err := d.Catalog.Cluster(ctx, host, nil, svc.Clock.Now())
	if err != nil || len(hosts) == 0 {
		return nil, err
	}
	own := hosts[0]
	p := &Pace{Host: host, Limit: limitOf(own.Own, s.MaxConcurrency), Learned: clock.WholeSeconds(own.Saved)}
	for _, address := range own.Addresses {
		p.Addresses = append(p.Addresses, address.Addr)
	}
	if len(hosts) == 1 || s.Cluster == source.ClusterAlone {
		return p, nil
	}
	p.Cluster = &Cluster{Limit: limitOf(source.SharedPace(hosts), math.MaxInt)}
	for _, h := range hosts {
		// What other organisations watch is not the caller's to know.
		if own, err := d.OnHosts(ctx, d.Sources, []string{h.Host}); err != nil {
			return nil, err
		} else if len(own) > 0 || svc.Caller.Org == "" {
			p.Cluster.Hosts = append(p.Cluster.Hosts, h.Host)
		}
	}
	if len(p.Cluster.Hosts) < 2 {
		p.Cluster = nil
		return p, nil
	}
	p.Cluster.Concurrency = cmp.Or(p.Cluster.Concurrency, 1)
	slices.Sort(p.Cluster.Hosts)
	return p, nil
}

// Push says whether a source's news is pushed or polled for, and why.
type Push struct {
	// InForce is "push" or "polling".
	InForce string `json:"in_force"`
	// Reason is Why in English.
	Reason string           `json:"reason"`
	Why    *problem.Problem `json:"-"`
	// Protocol is empty if the source offers none.
	Protocol source.Protocol `json:"protocol,omitempty"`
	// Hub is the hub or the inbox that is asked, and Topic the feed or the account.
	Hub        string    `json:"hub,omitempty"`
	Topic      string    `json:"topic,omitempty"`
	LeaseUntil time.Time `json:"lease_until,omitzero"`
	LastPush   time.Time `json:"last_push,omitzero"`
}

// pushState is nil for a site, which is crawled.
func (svc Service) pushState(ctx context.Context, arc *archive.Archive, s *source.Source) (*Push, error) {
	if s.Kind == source.Site {
		return nil, nil
	}
	state := &Push{InForce: "polling", Why: noHub}
	switch s.Kind {
	case source.Telegram:
		state.Why = pushedByBot
	case source.Fediverse:
		state.Why = notFollowedYet
	default:
	}
	defer func() { state.Reason = state.Why.Error() }()
	p, err := arc.Schedules.PushOf(ctx, s.ID)
	if p == nil {
		return state, err
	}
	now := svc.Clock.Now()
	state.Why, state.Protocol, state.Topic, state.Hub = push.Explain(p, now), p.Protocol, p.Topic, p.Endpoint.Origin()+p.Endpoint.Path()
	state.LeaseUntil, state.LastPush = clock.WholeSeconds(p.Until), clock.WholeSeconds(p.Last)
	if !push.Wanted(s) {
		state.Why = pushesUnwanted
	} else if now.Before(p.TrustedUntil()) {
		state.InForce = "push"
	}
	return state, err
}

// Why a source is polled.
var (
	noHub = problem.Phrase("push_no_hub", problem.Text{
		EN: "it has named no hub",
		IT: "non ha indicato alcun hub",
		RU: "он не назвал ни одного хаба",
	})
	pushedByBot = problem.Phrase("push_by_bot", problem.Text{
		EN: "a channel's posts are also pushed if Freshet's bot belongs to it",
		IT: "i post di un canale arrivano anche in push se il bot di Freshet ne fa parte",
		RU: "посты канала также приходят сразу, если в нём состоит бот Freshet",
	})
	notFollowedYet = problem.Phrase("push_not_followed_yet", problem.Text{
		EN: "the account is followed once a poll has found that it may be",
		IT: "l’account viene seguito appena un controllo accerta che è consentito",
		RU: "подписка на аккаунт оформляется, когда опрос покажет, что это разрешено",
	})
	pushesUnwanted = problem.Phrase("push_unwanted", problem.Text{
		EN: "pushes are passed over while the source is paused or its schedule is off",
		IT: "i push sono ignorati finché la fonte è in pausa o la sua pianificazione è disattivata",
		RU: "push-уведомления пропускаются, пока источник на паузе или его расписание выключено",
	})
)
