package destination

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/shoutrrr"
)

// looks are Apprise's options for what Freshet decides itself: how a message looks, and how it is sent.
var looks = strings.Fields(`format overflow emojis image avatar avatar_url botname footer footer_logo fields thumbnail color icon_url
	preview silent mdv wrap sound tts blocks timestamp status batch msgtype cto rto store qos version client_id session`)

var (
	discordID  = regexp.MustCompile(`^\d{15,20}$`)
	slackTeam  = regexp.MustCompile(`^T[A-Z0-9]+$`)
	optionName = regexp.MustCompile(`^[a-z_]{1,20}$`)
)

// apprise is an address as Apprise spells it, which need not be a URL: a token may stand for the host, and # is no fragment.
type apprise struct {
	scheme, account, host string
	parts                 []string
	options               []string
	// dropped names the options that were left out.
	dropped []string
}

func splitApprise(text string) (a apprise, ok bool) {
	scheme, rest, ok := strings.Cut(text, "://")
	rest, query, _ := strings.Cut(rest, "?")
	authority, path, _ := strings.Cut(rest, "/")
	at := strings.LastIndexByte(authority, '@')
	a = apprise{scheme: strings.ToLower(scheme), account: authority[:at+1], host: authority[at+1:]}
	a.parts = strings.FieldsFunc(strings.ReplaceAll(path, "#", "%23"), func(r rune) bool { return r == '/' })
	for option := range strings.FieldsFuncSeq(strings.ReplaceAll(query, "#", "%23"), func(r rune) bool { return r == '&' }) {
		if name, _, _ := strings.Cut(option, "="); slices.Contains(looks, strings.ToLower(name)) {
			a.dropped = append(a.dropped, name)
		} else {
			a.options = append(a.options, option)
		}
	}
	return a, ok
}

// take removes an option, and returns its value as it is written.
func (a *apprise) take(name string) (value string) {
	a.options = slices.DeleteFunc(a.options, func(option string) bool {
		text, found := strings.CutPrefix(option, name+"=")
		if found {
			value = text
		}
		return found
	})
	return value
}

// dropOptions is for the services of which Freshet has no option.
func (a *apprise) dropOptions() {
	for _, option := range a.options {
		if name, _, _ := strings.Cut(option, "="); optionName.MatchString(name) {
			a.dropped = append(a.dropped, name)
		} else {
			a.dropped = append(a.dropped, "a header or a field")
		}
	}
	a.options = nil
}

// targets returns the parts from the first on, with those of the option "to".
func (a *apprise) targets(first int) []string {
	to, _ := url.QueryUnescape(strings.ReplaceAll(a.take("to"), "+", "%2B"))
	return slices.Concat(a.parts[min(first, len(a.parts)):], strings.FieldsFunc(strings.ReplaceAll(to, "#", "%23"), func(r rune) bool { return r == ',' || r == ' ' }))
}

func (a *apprise) write(scheme, authority string, parts ...string) string {
	return strings.TrimSuffix(scheme+"://"+strings.Join(append([]string{authority}, parts...), "/")+"?"+strings.Join(a.options, "&"), "?")
}

// transport names a service with what the scheme says of TLS. Without an s, Apprise means none; but such a
// scheme is also Freshet's own, so that holds only where the address is known to be Apprise's.
func (a *apprise) transport(service string, known bool) string {
	switch {
	case strings.HasSuffix(a.scheme, "s"):
		return service + "+https"
	case known || a.scheme != service:
		return service + "+http"
	}
	return service
}

// respell returns the destinations that an address of Apprise's stands for, or none if it is not one.
func (a *apprise) respell(known bool) []string {
	server := a.account + a.host
	switch a.scheme {
	case "tgram":
		chats := a.targets(0)
		topic := cmp.Or(a.take("topic"), a.take("thread"))
		for i, chat := range chats {
			if topic != "" && !strings.Contains(chat, ":") {
				chat += ":" + topic
			}
			chats[i] = a.write("tgram", strings.TrimPrefix(a.host, "bot"), strings.Replace(chat, "%40", "@", 1))
		}
		return chats
	case "discord", "slack", "gchat", "workflow", "workflows":
		return a.respellWebhook()
	case "ntfy", "ntfys":
		return a.respellNtfy(known)
	case "matrix", "matrixs", "gotify", "gotifys", "signal", "signals":
		parts := a.targets(0)
		return []string{a.write(a.transport(strings.TrimSuffix(a.scheme, "s"), known), server, parts...)}
	case "mmost", "mmosts":
		if to := cmp.Or(a.take("channels"), a.take("to")); to != "" {
			a.options = append(a.options, "channel="+to)
		}
		return []string{a.write(a.transport("mattermost", known), server, slices.Insert(a.parts, max(len(a.parts)-1, 0), "hooks")...)}
	case "pover":
		devices := a.targets(0)
		return []string{a.write("pushover", server, devices...)}
	case "mqtt", "mqtts":
		return []string{a.write(a.scheme, server, a.parts...)}
	}
	return nil
}

// respellWebhook puts together the webhooks of which Apprise keeps only the tokens.
func (a *apprise) respellWebhook() []string {
	switch {
	case a.scheme == "discord" && discordID.MatchString(a.host) && len(a.parts) == 1:
		if thread := a.take("thread"); thread != "" {
			a.options = append(a.options, "thread_id="+thread)
		}
		return []string{a.write("discord", "discord.com/api/webhooks", a.host, a.parts[0])}
	case a.scheme == "slack" && slackTeam.MatchString(a.host) && len(a.parts) >= 2:
		if len(a.targets(2)) > 0 { // a webhook has its own channel
			a.dropped = append(a.dropped, "the channel")
		}
		return []string{a.write("slack", "hooks.slack.com/services", a.host, a.parts[0], a.parts[1])}
	case a.scheme == "gchat" && len(a.parts) == 2:
		a.options = append(a.options, "key="+a.parts[0], "token="+a.parts[1])
		return []string{a.write("googlechat", "chat.googleapis.com/v1/spaces", a.host, "messages")}
	case strings.HasPrefix(a.scheme, "workflow") && len(a.parts) == 2:
		folder, version := "workflows", "2016-06-01"
		if isYes(cmp.Or(a.take("pa"), a.take("powerautomate"))) || strings.Contains(a.host, ".powerplatform.com") {
			folder, version = "powerautomate/automations/direct/workflows", "1"
		}
		version = cmp.Or(a.take("ver"), a.take("api-version"), version)
		a.dropOptions()
		a.options = []string{"api-version=" + version, "sp=%2Ftriggers%2Fmanual%2Frun", "sv=1.0", "sig=" + a.parts[1]}
		return []string{a.write("teams", a.host, folder, a.parts[0], "triggers/manual/paths/invoke")}
	}
	return nil
}

func (a *apprise) respellNtfy(known bool) []string {
	if a.scheme == "ntfy" && !known { // a lone word may as well be a host without its topic
		if len(a.parts) > 0 || strings.ContainsAny(a.host, ".:") || channel.IsLoopback(a.host) || a.account != "" {
			return nil
		}
	}
	topics, scheme, host := a.targets(0), a.transport("ntfy", true), a.host
	if mode := a.take("mode"); len(topics) == 0 || mode == "cloud" && host != "ntfy.sh" {
		topics, host = append(topics, host), "ntfy.sh"
	}
	if token := a.take("token"); token != "" {
		a.account = token + "@"
	}
	if a.take("auth"); host == "ntfy.sh" {
		scheme = "ntfy"
	}
	a.dropOptions()
	for i, topic := range topics {
		topics[i] = a.write(scheme, a.account+host, topic)
	}
	return topics
}

// FromApprise reads an address that is known to be Apprise's, as those in an imported file are. Its notes say what
// differs from here on. Like the error, they hold no secret.
func FromApprise(text string) (found []Destination, notes []string, err error) {
	text = strings.TrimSpace(text)
	a, ok := splitApprise(text)
	if !ok || !optionName.MatchString(a.scheme) {
		return nil, nil, errors.New("it is not an address of Apprise's")
	}
	texts := a.respell(true)
	if texts == nil {
		if texts, notes = a.substitute(text); texts == nil {
			return nil, nil, fmt.Errorf("no destination corresponds to this form of %s://", a.scheme)
		}
	}
	if a.dropped != nil {
		notes = append(notes, fmt.Sprintf("of a %s:// address, these were left out: %s", a.scheme, strings.Join(a.dropped, ", ")))
	}
	for _, text := range texts {
		d, err := parse(text, "")
		if err != nil {
			return nil, nil, err
		}
		found = append(found, d)
	}
	return found, notes, nil
}

// substitute finds the nearest destination for the addresses that do not mean quite the same here.
func (a *apprise) substitute(text string) (texts, notes []string) {
	switch a.scheme {
	case "https":
		rest := text[len("https"):]
		chat := map[string]string{"hooks.slack.com": Slack, "discord.com": Discord, "discordapp.com": Discord, "chat.googleapis.com": "googlechat", "ntfy.sh": Ntfy}[a.host]
		if shoutrrr.IsTeamsWebhook(text) {
			chat = "teams"
		}
		if chat != "" {
			texts = []string{chat + rest}
		}
	case "json", "jsons", "form", "forms", "xml", "xmls", "post", "posts":
		scheme := "http"
		if strings.HasSuffix(a.scheme, "s") {
			scheme = "https"
		}
		if !strings.HasPrefix(a.scheme, "post") || slices.ContainsFunc(a.options, func(option string) bool { return strings.ContainsAny(option[:1], "+-:") }) {
			a.dropOptions()
		}
		texts = []string{a.write(scheme, a.account+a.host, a.parts...)}
		notes = []string{fmt.Sprintf("a %s:// address is now a webhook, which gets a CloudEvent unless its subscription has a template", a.scheme)}
	case "mailto", "mailtos":
		recipients := a.targets(0)
		if user, _, _ := strings.Cut(strings.TrimSuffix(a.account, "@"), ":"); len(recipients) == 0 {
			if user = cmp.Or(a.take("user"), user); !strings.Contains(user, "@") && !strings.Contains(user, "%40") {
				domain, _, _ := strings.Cut(a.host, ":")
				user += "@" + domain
			}
			recipients = []string{user}
		}
		for _, recipient := range recipients {
			texts = append(texts, "mailto:"+strings.ReplaceAll(recipient, "%40", "@"))
		}
		a.dropOptions()
		notes = []string{"mail goes through the server in FRESHET_SMTP, so the account of a mailto:// address was left out"}
	}
	return texts, notes
}
