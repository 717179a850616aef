// Package destination reads where a subscription sends its matches, and picks the channel.
package destination

import (
	"errors"
	"fmt"
	netmail "net/mail"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/webhook"
	"github.com/freshet/freshet/internal/weburl"
)

// The channels.
const (
	Webhook  = "webhook"
	Telegram = "telegram"
	Mail     = "mail"
	NATS     = "nats"
	Ntfy     = "ntfy"
	Slack    = "slack"
	Discord  = "discord"
)

const (
	maxLength      = 2048
	maxTopicLength = 64
	// maxShownFolder is longer than words such as "notifications", and shorter than a sound token.
	maxShownFolder = 13

	lower  = "abcdefghijklmnopqrstuvwxyz"
	inName = lower + "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
)

// labelPattern finds the "#name" by which a user tells one masked address from another. It is never sent.
var labelPattern = regexp.MustCompile(`#\pL[\pL\pN._-]{0,39}$`)

// Destination is a valid place to send to. Printing it shows no secret.
type Destination struct {
	channel            string
	text, shown, label string
	// server is where to connect, unless the operator's settings say that.
	server *url.URL
	// target is the chat, mailbox, subject or topic.
	target string
}

// Channel names the channel.
func (d Destination) Channel() string { return d.channel }

// ForPeople reports whether the destination gets messages rather than CloudEvents.
func (d Destination) ForPeople() bool { return d.channel != Webhook && d.channel != NATS }

// Hostname is the host that the destination names, or "" if the operator's settings say where to connect.
func (d Destination) Hostname() string {
	if d.server == nil {
		return ""
	}
	return d.server.Hostname()
}

// String is the destination with every secret masked. Two destinations may look alike: see Names.
func (d Destination) String() string { return d.shown }

// GoString keeps the secrets from %#v.
func (d Destination) GoString() string { return strconv.Quote(d.shown) }

// Reveal is the whole destination, for storing. Parse reads it back.
func (d Destination) Reveal() string { return d.text }

// Same reports whether two destinations differ in nothing but their labels.
func (d Destination) Same(other Destination) bool {
	return strings.TrimSuffix(d.text, d.label) == strings.TrimSuffix(other.text, other.label)
}

// NewSecret returns a random secret for signing webhooks.
func NewSecret() string { return webhook.NewSecret() }

// CheckSecret says why a secret cannot sign webhooks.
func CheckSecret(secret string) error {
	_, err := webhook.Key(secret)
	return err
}

// Parse reads a destination. Its errors show the right form and never quote the text, which may hold a secret.
func Parse(text string) (Destination, error) {
	text = strings.TrimSpace(text)
	if len(text) > maxLength {
		return Destination{}, fmt.Errorf("the destination is over the limit of %d bytes", maxLength)
	}
	scheme, rest, _ := strings.Cut(text, ":")
	scheme = strings.ToLower(scheme)
	var (
		parse func(scheme, rest string) (Destination, bool)
		form  string
	)
	switch scheme {
	case "http", "https":
		parse, form = parseWebhook, "a webhook is https://HOST/PATH"
	case "telegram":
		parse, form = parseTelegram, "a Telegram chat is telegram:CHAT_ID, as in telegram:123456789 or telegram:-1001234567890, or telegram:@CHANNEL"
	case "mailto":
		parse, form = parseMail, "a mailbox is mailto:ADDRESS with one address, as in mailto:me@example.org"
	case "nats", "nats+tls":
		parse, form = parseNATS, "a NATS subject is nats://HOST/SUBJECT with no wildcard, as in nats://localhost:4222/freshet.events"
	case "ntfy", "ntfy+http", "ntfy+https":
		parse, form = parseNtfy, "an ntfy topic is ntfy://HOST/TOPIC, as in ntfy://ntfy.sh/my-topic, with up to 64 of A-Z, a-z, 0-9, _ and - in the topic"
	case "slack", "slack+http", "slack+https":
		parse, form = parseChat, "a Slack destination is the webhook's address with slack:// for https://, as in slack://hooks.slack.com/services/T…/B…/TOKEN"
	case "discord", "discord+http", "discord+https":
		parse, form = parseChat, "a Discord destination is the webhook's address with discord:// for https://, as in discord://discord.com/api/webhooks/ID/TOKEN"
	default:
		return Destination{}, errors.New("a destination starts with https://, http://, telegram:, mailto:, nats://, ntfy://, slack:// or discord://")
	}
	var label string
	if strings.HasPrefix(rest, "//") {
		label = labelPattern.FindString(rest)
	}
	d, ok := parse(scheme, strings.TrimSuffix(rest, label))
	d.shown, d.label = d.shown+label, label
	if !ok || strings.ContainsFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		return Destination{}, errors.New("the destination is not valid: " + form)
	}
	if service := chatService(d); service != "" {
		return Destination{}, fmt.Errorf("%s takes messages, not CloudEvents: write %s:// in place of %s://", d.server.Hostname(), service, scheme)
	}
	if d.text == "" {
		d.text = scheme + ":" + rest
	}
	return d, nil
}

// chatService recognises the address of a chat's webhook that was given as a plain one.
func chatService(d Destination) string {
	if d.channel != Webhook {
		return ""
	}
	switch host := strings.ToLower(d.server.Hostname()); {
	case host == "hooks.slack.com" && strings.HasPrefix(d.server.Path, "/services/"):
		return Slack
	case host == "discord.com", host == "discordapp.com":
		return Discord
	default:
		return ""
	}
}

func parseWebhook(scheme, rest string) (Destination, bool) {
	u, ok := parseServer(scheme, rest)
	if !ok {
		return Destination{}, false
	}
	// No rule tells a token from a name, so only a first folder that is a short word is shown.
	shown := origin(scheme, u)
	first, deeper, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	switch {
	case len(first) > maxShownFolder || !only(first, lower):
		shown += "/" + channel.Mask
	case deeper != "":
		shown += "/" + first + "/" + channel.Mask
	default:
		shown += u.Path
	}
	if u.RawQuery != "" {
		shown += "?" + channel.Mask
	}
	return Destination{channel: Webhook, server: u, shown: shown}, true
}

func parseTelegram(_, chat string) (Destination, bool) {
	name, public := strings.CutPrefix(chat, "@")
	id, err := strconv.ParseInt(chat, 10, 64)
	if !public {
		chat = strconv.FormatInt(id, 10)
	}
	text := "telegram:" + chat
	return Destination{channel: Telegram, target: chat, text: text, shown: text},
		err == nil && id != 0 || public && name != "" && only(name, inName)
}

func parseMail(_, address string) (Destination, bool) {
	parsed, err := netmail.ParseAddress(address)
	return Destination{channel: Mail, target: address, shown: "mailto:" + address},
		err == nil && parsed.Address == address && !strings.ContainsAny(address, "?/")
}

func parseNATS(scheme, rest string) (Destination, bool) {
	u, ok := parseServer(strings.TrimPrefix(scheme, "nats+"), rest)
	// The library would read a comma as the start of another server's address.
	if !ok || u.RawQuery != "" || strings.Contains(u.Host+u.User.String(), ",") {
		return Destination{}, false
	}
	subject := strings.TrimPrefix(u.Path, "/")
	for token := range strings.SplitSeq(subject, ".") {
		// Subjects that start with $ command the server.
		if token == "" || token[0] == '$' || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' || r == '*' || r == '>' }) {
			return Destination{}, false
		}
	}
	u.Path, u.RawPath = "", ""
	return Destination{channel: NATS, server: u, target: subject, shown: origin(scheme, u) + "/" + subject}, true
}

func parseNtfy(scheme, rest string) (Destination, bool) {
	u, ok := parseService(scheme, rest)
	if !ok {
		return Destination{}, false
	}
	root, topic := path.Split(u.Path)
	u.Path, u.RawPath = root, ""
	// Without an account, whoever knows a topic can read it.
	shown := channel.Mask
	if u.User != nil {
		shown = topic
	}
	return Destination{channel: Ntfy, server: u, target: topic, shown: origin(scheme, u) + "/" + shown},
		topic != "" && len(topic) <= maxTopicLength && only(topic, inName+"-") && u.RawQuery == ""
}

func parseChat(scheme, rest string) (Destination, bool) {
	u, ok := parseService(scheme, rest)
	if !ok {
		return Destination{}, false
	}
	// A bare word for a host is most likely a piece of the token, as other tools write these addresses.
	isHost := strings.ContainsAny(u.Host, ".:") || channel.IsLoopback(u.Hostname())
	service, _, _ := strings.Cut(scheme, "+")
	return Destination{channel: service, server: u, shown: origin(scheme, u) + "/" + channel.Mask}, isHost && len(u.Path) > 1
}

// parseService reads the address of a service that speaks HTTP: with TLS, except on loopback, unless the scheme says which.
func parseService(scheme, rest string) (*url.URL, bool) {
	if _, transport, stated := strings.Cut(scheme, "+"); stated {
		return parseServer(transport, rest)
	}
	u, ok := parseServer("https", rest)
	if ok && channel.IsLoopback(u.Hostname()) {
		u.Scheme = "http"
	}
	return u, ok
}

func parseServer(scheme, rest string) (*url.URL, bool) {
	u, err := url.Parse(scheme + ":" + rest)
	if err != nil || u.Hostname() == "" || strings.Contains(rest, "#") || u.Port() == "0" {
		return nil, false
	}
	_, err = weburl.Parse("http://" + u.Host + "/")
	return u, err == nil
}

func origin(scheme string, u *url.URL) string {
	if u.User != nil {
		return scheme + "://" + channel.Mask + "@" + u.Host
	}
	return scheme + "://" + u.Host
}

func only(text, allowed string) bool { return strings.Trim(text, allowed) == "" }
