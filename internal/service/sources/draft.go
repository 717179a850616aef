package sources

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/charset"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/fetch/robots"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/telegram"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// normalizeChoices validates the settings that other packages interpret (selectors, robots.txt, file types), and
// normalises their spelling.
func normalizeChoices(choices source.Choices) (source.Choices, error) {
	if _, err := extract.RulesOf(&source.Settings{Select: choices.Select, Ignore: choices.Ignore, IgnoreText: choices.IgnoreText, JQ: *cmp.Or(choices.JQ, new(""))}); err != nil {
		return choices, source.Invalidf("%w", err)
	}
	if choices.RobotsTxt != nil && len(*choices.RobotsTxt) > robots.MaxBytes {
		return choices, errRobotsSize.With(source.Size(robots.MaxBytes))
	}
	if own := choices.RobotsTxt; own != nil && strings.TrimSpace(*own) != "" {
		choices.RobotsTxt = new(string(charset.Decode([]byte(*own), "")))
		if rules := robots.ParseOwn(*choices.RobotsTxt, fetch.Token); rules.Silent() {
			return choices, errRobotsSilent
		} else if err := rules.Skipped(); err != nil {
			return choices, problem.In("robots-file", err)
		}
	}
	for _, steps := range []**string{&choices.SignIn, &choices.Steps} {
		if *steps != nil {
			*steps = new(string(charset.Decode([]byte(**steps), "")))
		}
	}
	lists := choices.Files
	choices.Files = lists[:0:0] // nil only if none is chosen
	for _, list := range lists {
		for name := range strings.SplitSeq(list, ",") {
			usual, err := filetype.Normalize(strings.TrimSpace(name))
			if err != nil {
				return choices, problem.In("files", err)
			}
			choices.Files = append(choices.Files, usual)
		}
	}
	return choices, nil
}

// draft builds an unsaved source with a unique name. The caller checks for overlaps, because only sites can overlap
// and the kind may not be known yet.
func (svc Service) draft(ctx context.Context, d *service.Directory, typed string, choices source.Choices) (source.Source, error) {
	addresses, err := service.AddressVariants(typed)
	if err != nil {
		return source.Source{}, err
	}
	if addresses[0].IsMasked() {
		return source.Source{}, source.ErrMaskedAddress.With(addresses[0].Redacted())
	}
	if err := svc.Caller.MayChoose(&choices); err != nil {
		return source.Source{}, err
	}
	if choices.Kind == nil && choices.Posts() {
		choices.Kind = new(source.SinglePage)
	}
	address, choices, err := moveCredentials(addresses[0], choices)
	if err == nil { // a new source has no secret that a mask could stand for
		choices, err = (&source.Source{URL: address}).Unmask(choices)
	}
	if err == nil {
		choices, err = svc.withSocialKind(typed, address, choices)
	}
	if err != nil {
		return source.Source{}, err
	}
	s, err := source.New(address, choices)
	if err != nil {
		return s, err
	}
	if err := svc.RefusePrivate(ctx, address); err != nil {
		return s, err
	}
	s.Guarded = svc.Guarded()
	if !strings.Contains(typed, "://") && address.Scheme() == "https" && svc.refusesConnections(ctx, &s) {
		if address, err = weburl.Parse("http" + strings.TrimPrefix(address.String(), "https")); err != nil {
			return s, err
		}
	}
	named := choices.Name != nil
	if !named {
		name := source.NameFor(address)
		for n := 2; ; n++ {
			if _, taken := service.IndexByName(d.All, name); !taken {
				break
			}
			name = fmt.Sprintf("%s-%d", source.NameFor(address), n)
		}
		choices.Name = &name
	}
	if s, err = source.New(address, choices); err != nil {
		return s, err
	}
	s.Guarded = svc.Guarded()
	return asAnotherWatch(d, s, named)
}

// refusesConnections finds the sites that have no HTTPS at all. A bad certificate is not among
// them: that is reported, not worked round.
func (svc Service) refusesConnections(ctx context.Context, s *source.Source) bool {
	session := svc.Fetcher.Session(ingest.Profile(s))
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

func checkOverlap(ctx context.Context, d *service.Directory, s *source.Source) error {
	scope, err := d.Scope(ctx, s)
	if err != nil {
		return err
	}
	return checkScopeOverlap(ctx, d, s, &scope)
}

// checkScopeOverlap keeps two sites from reading, and reporting, the same pages.
func checkScopeOverlap(ctx context.Context, d *service.Directory, s *source.Source, scope *source.Scope) error {
	if s.Kind != source.Site {
		return nil
	}
	near, err := d.OnHosts(ctx, d.All, scope.Hosts())
	if err != nil {
		return err
	}
	for _, other := range near {
		if other.ID == s.ID || other.Kind != source.Site {
			continue
		}
		if theirs := other.CurrentScope(); scope.Overlaps(&theirs) {
			if d.ByName(other.Name) == nil {
				return watchedElsewhere(s)
			}
			return errOverlap.With(s.URL.Redacted(), other.Name, theirs.Worded())
		}
	}
	return nil
}

func watchedElsewhere(s *source.Source) error {
	return errWatchedElsewhere.With(s.URL.Redacted())
}

// withSocialKind chooses the kind of a handle, and of a link to Telegram.
func (svc Service) withSocialKind(typed string, address weburl.URL, choices source.Choices) (source.Choices, error) {
	switch _, isHandle := source.ProfileOf(typed); {
	case choices.Kind != nil:
	case isHandle:
		choices.Kind = new(source.Fediverse)
	case source.OnTelegram(address):
		choices.Kind = new(source.Telegram)
	}
	if telegram.Private(address) { // the bot that reads it is every organisation's
		return choices, svc.Caller.May(service.Administer)
	}
	return choices, nil
}

var errRobotsSilent = problem.Define(problem.Invalid, "robots_silent",
	problem.Text{
		EN: "{--robots-file} has no rule for Freshet",
		IT: "{--robots-file} non ha regole per Freshet",
		RU: "в {--robots-file} нет правил для Freshet",
	},
	problem.Remedy{
		EN: "write lines such as \"Disallow: /private\", under \"User-agent: *\" or under none",
		IT: "scrivi righe come \"Disallow: /private\", sotto \"User-agent: *\" o senza",
		RU: "напишите строки вида \"Disallow: /private\" под \"User-agent: *\" или без неё",
	})

var (
	errRobotsSize = problem.Define(problem.Invalid, "robots_size", problem.Text{
		EN: "{--robots-file} is over the limit of {1}",
		IT: "{--robots-file} supera il limite di {1}",
		RU: "{--robots-file} больше предела в {1}",
	})
	errHasPageNotFeed = problem.Define(problem.Invalid, "has_page_not_feed",
		problem.Text{EN: "{1} is already the source {2}", IT: "{1} è già la fonte {2}", RU: "{1} — это уже источник {2}"},
		problem.Remedy{
			EN: "to watch its feed too, give the feed's own address",
			IT: "per seguirne anche il feed, indica l’indirizzo del feed",
			RU: "чтобы следить и за лентой, укажите её собственный адрес",
		})
	errSourceExists = problem.Define(problem.Invalid, "source_exists",
		problem.Text{EN: "{1} is already the source {2}", IT: "{1} è già la fonte {2}", RU: "{1} — это уже источник {2}"},
		problem.Remedy{
			EN:  "change its settings, or choose another part of the page to watch",
			IT:  "cambia le sue impostazioni, o scegli un’altra parte della pagina da seguire",
			RU:  "измените его настройки или выберите другую часть страницы",
			CLI: "change it with `freshet source set {2}`, or add another watch of it with --kind page and --name",
		})
	errOverlap = problem.Define(problem.Invalid, "overlap",
		problem.Text{EN: "{1} overlaps the site {2} ({3})", IT: "{1} si sovrappone al sito {2} ({3})", RU: "{1} пересекается с сайтом {2} ({3})"},
		problem.Remedy{
			EN: "part them with {--include} or {--exclude}, or watch one page with {--kind page}",
			IT: "separali con {--include} o {--exclude}, o segui una sola pagina con {--kind page}",
			RU: "разделите их через {--include} или {--exclude} либо следите за одной страницей: {--kind page}",
		})
	errWatchedElsewhere = problem.Define(problem.Invalid, "watched_elsewhere",
		problem.Text{
			EN: "{1} is not available to this organisation",
			IT: "{1} non è disponibile per questa organizzazione",
			RU: "{1} недоступен этой организации",
		},
		problem.Remedy{EN: "ask the operator", IT: "chiedi all’operatore", RU: "обратитесь к оператору"})
)
