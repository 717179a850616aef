package shoutrrr

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/googlechat"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/matrix"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/mattermost"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/signal"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/teams"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/gotify"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/pushover"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"

	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/problem"
)

// Service holds what Freshet must know of a service beside the library: its markup, its limits and its refusals.
type Service struct {
	// Name is that of the channel.
	Name   string
	create func() library
	style  message.Style
	// maxUnits bounds a message's text, and maxLines its lines where each has a cost of its own.
	maxUnits, maxLines int
	// titled says that the title has a field of its own.
	titled, signsIn bool
	// gone has the statuses that every later message would get too, and goneText finds such answers among those with 400.
	gone     []int
	goneText *regexp.Regexp
	remedy   *problem.Problem
	// vague says that the service answers 400 to its own troubles too, so that it is no verdict on the message.
	vague bool
}

// The services.
var (
	Matrix = &Service{
		Name: "matrix", create: func() library { return new(matrix.Service) }, style: unparsed(message.Inert), maxUnits: 8000, signsIn: true,
		gone: []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, remedy: checkRoom,
	}
	Teams = &Service{
		Name: "teams", create: func() library { return new(teams.Service) }, style: teamsStyle(), maxUnits: 3000, maxLines: 60,
		gone: []int{http.StatusUnauthorized, http.StatusNotFound}, goneText: regexp.MustCompile(`WorkflowTriggerIsNotEnabled`),
		remedy: checkWorkflow,
	}
	Gotify = &Service{
		Name: "gotify", create: func() library { return new(gotify.Service) }, style: message.Plain(), maxUnits: 8000, titled: true,
		gone: []int{http.StatusUnauthorized, http.StatusForbidden}, remedy: giveToken,
	}
	Pushover = &Service{
		Name: "pushover", create: func() library { return new(pushover.Service) }, style: message.Plain(), maxUnits: 1024, titled: true,
		goneText: regexp.MustCompile(`"(user|token|device)"\s*:\s*"invalid"`), remedy: checkKeys,
	}
	Mattermost = &Service{
		Name: "mattermost", create: func() library { return new(mattermost.Service) }, style: message.Markdown(), maxUnits: 4000,
		gone: []int{http.StatusForbidden, http.StatusNotFound}, goneText: regexp.MustCompile(`incoming_webhook\.(invalid|channel)`), vague: true,
		remedy: newChannelHook,
	}
	GoogleChat = &Service{
		Name: "googlechat", create: func() library { return new(googlechat.Service) }, style: unparsed(splitMarkup), maxUnits: 4000,
		gone: []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, vague: true, remedy: newSpaceHook,
	}
	Signal = &Service{Name: "signal", create: func() library { return new(signal.Service) }, style: message.Plain(), maxUnits: 2000, vague: true}
)

// IsTeamsWebhook reports whether an https address is that of a Teams workflow.
func IsTeamsWebhook(address string) bool { return teams.ValidateWebhookURL(address) == nil }

// IsGotifyToken reports whether a text has the form of an application's token.
func IsGotifyToken(token string) bool { return new(gotify.DefaultValidator).ValidateToken(token) }

// unparsed is the style of a chat that makes links of addresses by itself.
func unparsed(text func(string) string) message.Style {
	return message.Style{Text: text, Link: func(title, address string) string { return text(title) + " " + address }}
}

// splitMarkup is for chats that have no way to escape a sign. It splits their mentions, links and functions.
func splitMarkup(text string) string {
	const j = message.Joiner
	return strings.NewReplacer("<", "<"+j, "](", "]"+j+"(", "{", "{"+j).Replace(message.Inert(text))
}

func teamsStyle() message.Style {
	// A card shows a line that starts with a plus as an item of a list, without the plus.
	text := func(text string) string {
		if strings.HasPrefix(text, "+ ") {
			text = message.Joiner + text
		}
		return splitMarkup(text)
	}
	return message.Style{Text: text, Link: func(title, address string) string { return text(title) + " [open](" + address + ")" }}
}

func (s *Service) word(m message.Message) (text string, params types.Params) {
	fits := func(m message.Message) bool {
		text := s.text(m)
		return message.Length(text) <= s.maxUnits && (s.maxLines == 0 || strings.Count(text, "\n") < s.maxLines)
	}
	if !fits(message.Message{Title: m.Title, Link: m.Link, Source: m.Source, Subscription: m.Subscription, Omitted: 1 << 20}) {
		m.Link = ""
	}
	if params = (types.Params{}); s.titled {
		params.SetTitle(m.Title)
	}
	return s.text(m.Fit(fits)), params
}

func (s *Service) text(m message.Message) string {
	heading := m.Heading(s.style)
	if s.titled && !m.Worded {
		heading = m.Link
	}
	return message.Join("\n", heading, m.Text(s.style), s.style.Text(m.Footer()))
}

// What to do about a destination that is gone.
var (
	checkRoom = problem.Phrase("matrix_check_room", problem.Text{
		EN: "check the account, and that it has joined the room and may post there",
		IT: "controlla l’account, e che sia entrato nella stanza e possa scrivervi",
		RU: "проверьте учётную запись: вошла ли она в комнату и может ли там писать",
	})
	checkWorkflow = problem.Phrase("teams_check_workflow", problem.Text{
		EN: "turn the workflow on, or make a new one that anyone may trigger",
		IT: "attiva il flusso di lavoro, o creane uno che chiunque possa avviare",
		RU: "включите рабочий процесс или создайте новый, который может запустить любой",
	})
	giveToken = problem.Phrase("gotify_give_token", problem.Text{
		EN: "give the token of an application",
		IT: "indica il token di un’applicazione",
		RU: "укажите токен приложения",
	})
	checkKeys = problem.Phrase("pushover_check_keys", problem.Text{
		EN: "check the user's key and the application's token",
		IT: "controlla la chiave dell’utente e il token dell’applicazione",
		RU: "проверьте ключ пользователя и токен приложения",
	})
	newChannelHook = problem.Phrase("mattermost_new_webhook", problem.Text{
		EN: "make a new incoming webhook for a channel that is open",
		IT: "crea un nuovo webhook in entrata per un canale aperto",
		RU: "создайте новый входящий вебхук для открытого канала",
	})
	newSpaceHook = problem.Phrase("googlechat_new_webhook", problem.Text{
		EN: "make a new webhook in the space's settings",
		IT: "crea un nuovo webhook nelle impostazioni dello spazio",
		RU: "создайте новый вебхук в настройках чат-группы",
	})
)
