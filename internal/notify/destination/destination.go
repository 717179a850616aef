// Package destination reads where a subscription sends its matches, and picks the channel.
package destination

import (
	"cmp"
	"fmt"
	netmail "net/mail"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/shoutrrr"
	"github.com/freshet/freshet/internal/notify/channel/webhook"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// The channels, besides the services of package shoutrrr.
const (
	Webhook  = "webhook"
	Telegram = "telegram"
	Mail     = "mail"
	NATS     = "nats"
	Ntfy     = "ntfy"
	Slack    = "slack"
	Discord  = "discord"
	MQTT     = "mqtt"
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
	// bot is the token of a Telegram chat that has a bot of its own, and topic its forum topic.
	bot     string
	topic   int64
	retain  bool
	service shoutrrr.Target
}

// Channel names the channel.
func (d Destination) Channel() string { return d.channel }

// ForPeople reports whether the destination gets messages rather than CloudEvents.
func (d Destination) ForPeople() bool {
	return d.channel != Webhook && d.channel != NATS && d.channel != MQTT
}

// Chat is the id or the @name of the chat to which the operator's Telegram bot would send, or "".
func (d Destination) Chat() string {
	if d.channel != Telegram || d.bot != "" {
		return ""
	}
	return d.target
}

// Topic is the forum topic of a Telegram chat, or 0.
func (d Destination) Topic() int64 { return d.topic }

// TelegramChat spells the destination of a chat, or of one of its topics.
func TelegramChat(chat, topic int64) string {
	return strings.TrimSuffix(fmt.Sprintf("telegram:%d:%d", chat, topic), ":0")
}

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

// Parse reads a destination, also as Apprise spells it. Its errors show the right form and never quote the
// text, which may hold a secret.
func Parse(text string) (Destination, error) {
	text = weburl.Unquoted(text)
	if len(text) > maxLength {
		return Destination{}, errTooLong.With(maxLength)
	}
	var label string
	if scheme, rest, _ := strings.Cut(text, ":"); strings.HasPrefix(rest, "//") {
		label = labelPattern.FindString(rest)
		if before := strings.TrimSuffix(rest, label); namesRooms(strings.ToLower(scheme), before) {
			label = ""
		}
	}
	text = strings.TrimSuffix(text, label)
	if a, ok := splitApprise(text); ok {
		switch texts := a.respell(false); len(texts) {
		case 0:
		case 1:
			text = texts[0]
		default:
			return Destination{}, errSeveral
		}
	}
	return parse(text, label)
}

// namesRooms reports whether a # after this much of an address starts the name of a room, and not a label.
func namesRooms(scheme, before string) bool {
	a, _ := splitApprise(scheme + ":" + before)
	chat := strings.HasPrefix(scheme, "matrix") || strings.HasPrefix(scheme, "mmost") || scheme == "mattermost" || scheme == "slack" && slackTeam.MatchString(a.host)
	return chat && strings.ContainsAny(before[len(before)-1:], "/=,")
}

func parse(text, label string) (Destination, error) {
	scheme, rest, _ := strings.Cut(text, ":")
	scheme = strings.ToLower(scheme)
	read, form := readerOf(scheme)
	if read == nil {
		return Destination{}, form
	}
	if strings.HasPrefix(scheme, "matrix") {
		rest = strings.ReplaceAll(rest, "#", "%23")
	}
	d, ok := read(scheme, rest)
	if !ok || strings.ContainsFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		return Destination{}, errMalformed.With(form)
	}
	if service := chatService(d); service != "" {
		return Destination{}, errChatAsWebhook.With(d.server.Hostname(), service, scheme)
	}
	d.text, d.shown, d.label = cmp.Or(d.text, scheme+":"+rest)+label, d.shown+label, label
	if len(d.text) > maxLength {
		return Destination{}, errTooLong.With(maxLength)
	}
	return d, nil
}

// readerOf returns what reads a scheme's addresses, and their form in words. Without a reader, the words say what to do.
func readerOf(scheme string) (read func(scheme, rest string) (Destination, bool), form *problem.Problem) {
	switch scheme {
	case "http", "https":
		return parseWebhook, formWebhook
	case "telegram":
		return parseTelegram, formTelegram
	case "tgram":
		return parseOwnBot, formOwnBot
	case "mailto", "mailtos":
		return parseMail, formMail
	case "nats", "nats+tls":
		return parseNATS, formNATS
	case "mqtt", "mqtts":
		return parseMQTT, formMQTT
	case "ntfy", "ntfy+http", "ntfy+https":
		return parseNtfy, formNtfy
	case "slack", "slack+http", "slack+https":
		return parseChat, formSlack
	case "discord", "discord+http", "discord+https":
		return parseChat, formDiscord
	case "matrix", "matrix+http", "matrix+https":
		return parseMatrix, formMatrix
	case "gotify", "gotify+http", "gotify+https":
		return parseGotify, formGotify
	case "mattermost", "mattermost+http", "mattermost+https":
		return parseMattermost, formMattermost
	case "signal", "signal+http", "signal+https":
		return parseSignal, formSignal
	case "googlechat", "gchat":
		return parseGoogleChat, formGoogleChat
	case "teams", "msteams", "workflow", "workflows":
		return parseTeams, formTeams
	case "pushover":
		return parsePushover, formPushover
	case "json", "jsons", "form", "forms", "xml", "xmls", "post", "posts":
		return nil, formOwnBody
	}
	return nil, errScheme.With("https://, http://, telegram:, mailto:, ntfy://, slack://, discord://, matrix://, teams://, "+
		"googlechat://, mattermost://, signal://, gotify://, pushover://, nats://", "mqtt://")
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

func parseTelegram(_, rest string) (Destination, bool) {
	chat, topic, inTopic := strings.Cut(strings.Replace(rest, "/", ":", 1), ":")
	name, public := strings.CutPrefix(chat, "@")
	id, err := strconv.ParseInt(chat, 10, 64)
	if !public {
		chat = strconv.FormatInt(id, 10)
	}
	d := Destination{channel: Telegram, target: chat, text: "telegram:" + chat}
	number, _ := strconv.ParseInt(topic, 10, 32)
	// The first topic is General, which Telegram refuses to have named.
	if number > 1 {
		d.topic, d.text = number, fmt.Sprint(d.text, ":", number)
	}
	d.shown = d.text
	return d, (err == nil && id != 0 || public && name != "" && only(name, inName)) && (!inTopic || number > 0)
}

func parseOwnBot(_, rest string) (Destination, bool) {
	token, chat, _ := strings.Cut(strings.TrimPrefix(rest, "//"), "/")
	d, ok := parseTelegram("", chat)
	chat = strings.TrimPrefix(d.text, "telegram:")
	d.bot, d.text, d.shown = token, "tgram://"+token+"/"+chat, "tgram://"+channel.Mask+"/"+chat
	return d, ok && botToken.MatchString(token)
}

var botToken = regexp.MustCompile(`^\d+:[\w-]+$`)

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
