package destination

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/shoutrrr"
)

var (
	phoneNumber = regexp.MustCompile(`^\+?\d{5,15}$`)
	signalGroup = regexp.MustCompile(`^group\.[\w+/=-]+$`)
	pushoverKey = regexp.MustCompile(`^[A-Za-z0-9]+$`)
	matrixRoom  = regexp.MustCompile(`^[#!][^\s,/]+$`)
)

// hosted is the address of a service that people may run themselves.
type hosted struct {
	*url.URL
	scheme  string
	options url.Values
	parts   []string
}

// parseHosted reads such an address, which may have the options named. It has TLS unless its scheme or
// the option disabletls says otherwise, or its host is on the local network or at port 80.
func parseHosted(scheme, rest string, options ...string) (h hosted, ok bool) {
	_, transport, stated := strings.Cut(scheme, "+")
	if h.URL, ok = parseServer(cmp.Or(transport, "https"), rest); !ok {
		return h, false
	}
	given, err := url.ParseQuery(h.RawQuery)
	h.scheme, h.options = scheme, url.Values{}
	plain := !stated && h.Port() != "443" && (isLocal(h.Hostname()) || h.Port() == "80")
	for name, values := range given {
		if name = strings.ToLower(name); name == "disabletls" {
			plain = isYes(values[0])
		} else if h.options[name] = values; !slices.Contains(options, name) {
			return h, false
		}
	}
	if plain {
		h.Scheme = "http"
	}
	h.parts = strings.FieldsFunc(h.Path, func(r rune) bool { return r == '/' })
	return h, err == nil
}

func isLocal(hostname string) bool {
	if addr, err := netip.ParseAddr(hostname); err == nil {
		return addr.IsLoopback() || addr.IsPrivate()
	}
	return slices.Contains([]string{"", ".local", ".lan", ".internal"}, path.Ext(strings.ToLower(hostname)))
}

func isYes(value string) bool {
	return slices.Contains([]string{"yes", "y", "true", "1", "on"}, strings.ToLower(value))
}

// destination gives the library an address with these parts. What is shown after the host is no secret.
func (h hosted) destination(service *shoutrrr.Service, address url.URL, options url.Values, shown string, secrets ...string) Destination {
	if h.Scheme == "http" {
		options.Set("disabletls", "yes")
	}
	address.Scheme, address.Host, address.RawQuery = service.Name, cmp.Or(address.Host, h.Host), options.Encode()
	return Destination{
		channel: service.Name, server: h.URL, shown: origin(h.scheme, h.URL) + "/" + shown,
		service: shoutrrr.Target{Service: service, Address: &address, Secrets: append(secrets, channel.UserSecrets(h.User)...)},
	}
}

func parseMatrix(scheme, rest string) (Destination, bool) {
	h, ok := parseHosted(scheme, rest, "rooms", "room", "token")
	if !ok {
		return Destination{}, false
	}
	rooms := slices.Concat(h.parts, strings.FieldsFunc(h.options.Get("rooms")+","+h.options.Get("room"), func(r rune) bool { return r == ',' }))
	for i, room := range rooms {
		if !strings.ContainsAny(room[:1], "#!@") {
			room = "#" + room
		}
		if room[0] == '#' && !strings.Contains(room, ":") {
			room += ":" + h.Hostname()
		}
		rooms[i], ok = room, ok && matrixRoom.MatchString(room)
	}
	account := h.User
	password, hasPassword := account.Password()
	if !hasPassword {
		password = cmp.Or(h.options.Get("token"), account.Username())
		account = url.UserPassword("", password)
	}
	d := h.destination(shoutrrr.Matrix, url.URL{User: account}, url.Values{"rooms": {strings.Join(rooms, ",")}}, strings.Join(rooms, "/"), password)
	return d, ok && len(rooms) > 0 && password != ""
}

func parseGotify(scheme, rest string) (Destination, bool) {
	h, ok := parseHosted(scheme, rest, "priority")
	if !ok || len(h.parts) == 0 || h.User != nil {
		return Destination{}, false
	}
	// Below 4, the Android app makes no sound.
	priority, ok := priorityOf(h.options.Get("priority"), 0, 10, map[string]int{"": 5, "low": 0, "moderate": 3, "normal": 5, "high": 8, "emergency": 10})
	token := h.parts[len(h.parts)-1]
	options := url.Values{"priority": {priority}, "useheader": {"yes"}}
	d := h.destination(shoutrrr.Gotify, url.URL{Path: "/" + token}, options, channel.Mask, token)
	d.service.Folder = folder(h.parts[:len(h.parts)-1])
	return d, ok && shoutrrr.IsGotifyToken(token)
}

func folder(parts []string) string { return strings.TrimSuffix("/"+path.Join(parts...), "/") }

func priorityOf(text string, lowest, highest int, names map[string]int) (string, bool) {
	n, ok := names[strings.ToLower(text)]
	if number, err := strconv.Atoi(text); err == nil {
		n, ok = number, number >= lowest && number <= highest
	}
	return strconv.Itoa(n), ok
}

func parseMattermost(scheme, rest string) (Destination, bool) {
	h, ok := parseHosted(scheme, rest, "channel")
	hooks := slices.Index(h.parts, "hooks")
	own := h.parts[hooks+1:]
	if !ok || len(own) == 0 || len(own) > 2 {
		return Destination{}, false
	}
	address := url.URL{Path: path.Join("/", own[0], cmp.Or(strings.TrimPrefix(h.options.Get("channel"), "#"), strings.Join(own[1:], "")))}
	if h.User != nil {
		address.User = url.User(h.User.Username())
	}
	d := h.destination(shoutrrr.Mattermost, address, url.Values{}, channel.Mask, own[0])
	d.service.Folder = folder(h.parts[:max(hooks, 0)])
	return d, true
}

func parseSignal(scheme, rest string) (Destination, bool) {
	h, ok := parseHosted(scheme, rest, "token")
	if !ok || len(h.parts) == 0 {
		return Destination{}, false
	}
	// A group's id is in base64, and so may hold a slash.
	numbers, group, toGroup := strings.Cut(strings.Replace(h.Path, "/@group.", "/group.", 1), "/group.")
	parts := strings.FieldsFunc(numbers, func(r rune) bool { return r == '/' })
	for i, number := range parts {
		parts[i], ok = "+"+strings.TrimPrefix(number, "+"), ok && phoneNumber.MatchString(number)
	}
	switch {
	case len(parts) == 0:
		return Destination{}, false
	case toGroup:
		parts, ok = append(parts, "group."+group), ok && signalGroup.MatchString("group."+group)
	case len(parts) == 1:
		parts = append(parts, parts[0]) // a note to self
	}
	port := map[string]string{"http": "80", "https": "443"}[h.Scheme]
	address := url.URL{User: h.User, Host: net.JoinHostPort(h.Hostname(), cmp.Or(h.Port(), port)), Path: "/" + strings.Join(parts, "/")}
	return h.destination(shoutrrr.Signal, address, h.options, channel.Mask, h.options.Get("token")), ok
}

func parseGoogleChat(scheme, rest string) (Destination, bool) {
	h, ok := parseHosted("googlechat+https", rest, "key", "token")
	if !ok || h.Scheme != "https" {
		return Destination{}, false
	}
	h.scheme = scheme
	key, token := h.options.Get("key"), h.options.Get("token")
	return h.destination(shoutrrr.GoogleChat, url.URL{Path: h.Path}, h.options, channel.Mask, key, token), key != "" && token != "" && len(h.parts) > 0
}

func parseTeams(scheme, rest string) (Destination, bool) {
	if options, err := url.ParseQuery(strings.TrimPrefix(rest, "//?")); err == nil && options.Has("host") { // the library's spelling
		rest = strings.TrimPrefix(options.Get("host"), "https:")
	}
	u, ok := parseServer("https", rest)
	if !ok || !shoutrrr.IsTeamsWebhook(u.String()) {
		return Destination{}, false
	}
	return hosted{URL: u, scheme: scheme}.destination(shoutrrr.Teams, url.URL{}, url.Values{"host": {u.String()}}, channel.Mask, u.Query().Get("sig")), true
}

func parsePushover(scheme, rest string) (Destination, bool) {
	h, ok := parseHosted("pushover+https", rest, "priority", "devices")
	if !ok {
		return Destination{}, false
	}
	user, token := h.User.Username(), h.Host
	if password, librarysOrder := h.User.Password(); librarysOrder {
		user, token = h.Host, password
	}
	priority, ok := priorityOf(h.options.Get("priority"), -2, 1, map[string]int{"": 0, "low": -2, "moderate": -1, "normal": 0, "high": 1})
	options := url.Values{"priority": {priority}}
	if devices := slices.Concat(h.parts, h.options["devices"]); len(devices) > 0 {
		options.Set("devices", strings.Join(devices, ","))
	}
	h.URL = &url.URL{Scheme: "https", Host: "api.pushover.net"}
	d := h.destination(shoutrrr.Pushover, url.URL{User: url.UserPassword("", token), Host: user}, options, "", user, token)
	d.shown = scheme + "://" + channel.Mask
	return d, ok && pushoverKey.MatchString(user) && pushoverKey.MatchString(token)
}

func parseMQTT(scheme, rest string) (Destination, bool) {
	u, ok := parseServer(scheme, rest)
	if !ok {
		return Destination{}, false
	}
	topic, options := strings.TrimPrefix(u.Path, "/"), u.Query()
	d := Destination{channel: MQTT, server: u, target: topic, retain: isYes(options.Get("retain")), shown: origin(scheme, u) + "/" + topic}
	options.Del("retain")
	// Topics that start with $ belong to the broker.
	return d, topic != "" && topic[0] != '$' && utf8.ValidString(topic) && !strings.ContainsAny(topic, "+#") && !strings.ContainsFunc(topic, unicode.IsControl) && len(options) == 0
}
