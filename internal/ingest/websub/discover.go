package websub

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// maxAddressBytes bounds a topic and the address of a hub.
const maxAddressBytes = 2000

// Document is what a feed or a page says about its hubs.
type Document struct {
	Address weburl.URL
	// Links are the values of its Link headers.
	Links []string
	Hubs  []string
	Self  string
}

// Discover returns the first hub of a document: from its headers, or else from its body (WebSub §4).
func Discover(doc Document) *source.PushOffer {
	hubs, self := doc.Hubs, doc.Self
	if linked := targets(doc.Links, "hub"); len(linked) > 0 {
		hubs = linked
	}
	if linked := targets(doc.Links, "self"); len(linked) > 0 {
		self = linked[0]
	}
	// The feeds of YouTube name no hub, and are pushed under another address than they are read at.
	if query, _ := url.ParseQuery(doc.Address.Query()); strings.TrimPrefix(doc.Address.Hostname(), "www.") == "youtube.com" && query.Has("channel_id") {
		self = "https://www.youtube.com/xml/feeds/videos.xml?channel_id=" + url.QueryEscape(query.Get("channel_id"))
		hubs = append(slices.Clip(hubs), "https://pubsubhubbub.appspot.com/subscribe")
	}
	topic, err := doc.Address.Resolve(cmp.Or(self, doc.Address.String()))
	if err != nil {
		topic = doc.Address
	}
	// The topic is sent to the hub, so one with a credential goes to no other host.
	public := len(topic.Credentials()) == 0
	for _, hub := range hubs {
		endpoint, err := doc.Address.Resolve(hub)
		if err == nil && (public || endpoint.Origin() == topic.Origin()) && max(len(endpoint.String()), len(topic.String())) <= maxAddressBytes {
			return &source.PushOffer{Protocol: source.ByWebSub, Endpoint: endpoint, Topic: topic.Origin() + topic.RequestURI()}
		}
	}
	return &source.PushOffer{}
}

// targets returns the addresses that Link headers give a relation (RFC 8288 §3).
func targets(headers []string, relation string) (found []string) {
	for _, rest := range headers {
		for {
			_, link, _ := strings.Cut(rest, "<")
			target, parameters, complete := strings.Cut(link, ">")
			if !complete {
				break
			}
			var rel string
			if rel, rest = relOf(parameters); slices.Contains(strings.Fields(strings.ToLower(rel)), relation) {
				found = append(found, target)
			}
		}
	}
	return found
}

// relOf reads one link's parameters, and returns its first rel and what follows them.
func relOf(text string) (rel, rest string) {
	start, quoted := 0, false
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text), !quoted && (text[i] == ';' || text[i] == ','):
			if name, value, _ := strings.Cut(text[start:i], "="); rel == "" && strings.EqualFold(strings.TrimSpace(name), "rel") {
				rel = strings.Trim(value, `" `)
			}
			if start = i + 1; i < len(text) && text[i] == ',' {
				return rel, text[start:]
			}
		case text[i] == '"':
			quoted = !quoted
		case text[i] == '\\' && quoted && i+1 < len(text):
			i++
		}
	}
	return rel, ""
}
