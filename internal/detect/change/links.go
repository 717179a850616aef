package change

import (
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/weburl"
)

// markRetargeted marks the entries of a hunk whose links now lead elsewhere.
//
// A link that only appears or disappears is news in the content's own lines, as when "Book a seat" starts to
// lead somewhere. In a heading or a menu it is a matter of design, unless it offers a document or a contact.
func markRetargeted(was, is []*entry) {
	if len(was) == 0 || len(is) == 0 {
		return
	}
	old, now := linksOf(was), linksOf(is)
	hunks := diff(mapped(old, linkAt.key), mapped(now, linkAt.key))
	sides := map[string]int{} // bit 1 is set for a target that was lost, bit 2 for one gained
	for _, h := range hunks {
		for _, l := range old[h.Start:h.End] {
			sides[l.key()] |= 1
		}
		for _, l := range now[h.ReplStart:h.ReplEnd] {
			sides[l.key()] |= 2
		}
	}
	var differing []linkAt
	for _, h := range hunks {
		replaced := h.Start < h.End && h.ReplStart < h.ReplEnd
		for _, l := range slices.Concat(old[h.Start:h.End], now[h.ReplStart:h.ReplEnd]) {
			if swapped := sides[l.key()] == 1|2; replaced || swapped || l.inContent() || weburl.NamesDocument(l.key()) || isContact(l.key()) {
				differing = append(differing, l)
			}
		}
	}
	for _, l := range differing {
		l.owner.changed = true
		l.owner.movedLinks = append(l.owner.movedLinks, l.owner.Links[l.index])
	}
	if len(differing) > 0 && len(was) == 1 && len(is) == 1 {
		was[0].changed, is[0].changed = true, true
	}
}

// linkAt is one link of an entry.
type linkAt struct {
	owner *entry
	index int
}

func (l linkAt) key() string { return l.owner.targets[l.index] }

func (l linkAt) inContent() bool {
	return l.owner.Main && l.owner.Kind != maintext.Heading
}

// linksOf lists the entries' links. One link around several blocks counts once.
func linksOf(entries []*entry) []linkAt {
	var links []linkAt
	for _, e := range entries {
		for i := range e.targets {
			links = append(links, linkAt{e, i})
		}
	}
	return slices.CompactFunc(links, func(a, b linkAt) bool { return a.key() == b.key() })
}

func isContact(target string) bool {
	return strings.HasPrefix(target, "mailto:") || strings.HasPrefix(target, "tel:")
}

// targetKey identifies what a link leads to, without the parts that differ at each load.
func targetKey(link string) string {
	if parsed, err := weburl.Parse(link); err == nil {
		link = parsed.Key()
	}
	// A site that moves to HTTPS rewrites every link and changes none.
	link = strings.TrimPrefix(strings.TrimPrefix(link, "https:"), "http:")
	if host, file, _ := strings.Cut(strings.TrimPrefix(link, "//"), "/"); weburl.NamesDocument(file) {
		// A document is the same on any of a domain's servers.
		if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil && strings.HasPrefix(link, "//") {
			link = "//" + domain + "/" + file
		}
	}
	address, query, found := strings.Cut(link, "?")
	if address = strings.TrimSuffix(address, "/"); !found {
		return address
	}
	parameters := strings.Split(query, "&")
	signed := slices.ContainsFunc(parameters, isSignature)
	parameters = slices.DeleteFunc(parameters, func(p string) bool {
		return isPerLoad(p) || signed && (isSignature(p) || isSigningTerm(p))
	})
	if len(parameters) == 0 {
		return address
	}
	slices.Sort(parameters)
	return address + "?" + strings.Join(parameters, "&")
}

// isPerLoad recognises cache busters and form tokens. It leaves out "v" and "version", which
// change when the file does.
func isPerLoad(parameter string) bool {
	name, value, _ := strings.Cut(strings.ToLower(parameter), "=")
	switch name {
	case "_", "cb", "cachebust", "cachebuster", "cache_bust", "nocache", "rnd", "rand", "random",
		"nonce", "_wpnonce", "csrf", "csrf_token", "csrftoken", "_csrf", "_token", "authenticity_token", "p_auth", "sesskey", "form_key":
		return true
	case "sid", "sessionid", "session_id": // a short one numbers a story, or a council's sitting
		const minSessionBytes = 24
		return len(value) >= minSessionBytes
	case "t", "ts", "_t", "_ts", "timestamp":
		return isUnixTime(value)
	}
	return isUnixTime(parameter)
}

func isUnixTime(value string) bool {
	return (len(value) == 10 || len(value) == 13) && (value[0] == '1' || value[0] == '2') && strings.Trim(value, "0123456789") == ""
}

// isSignature recognises the proof that an address was issued by the server, and lately.
func isSignature(parameter string) bool {
	const minSignatureBytes = 8
	name, value, _ := strings.Cut(strings.ToLower(parameter), "=")
	switch name {
	case "signature", "sig", "hmac", "token", "access_token", "jwt", "hdnts", "__token__", "x-amz-signature", "x-goog-signature":
		return len(value) >= minSignatureBytes
	}
	return false
}

// isSigningTerm recognises what goes with a signature: who signed, and until when it holds.
func isSigningTerm(parameter string) bool {
	name, _, _ := strings.Cut(strings.ToLower(parameter), "=")
	switch name {
	case "expires", "expiry", "exp", "policy", "key-pair-id", "awsaccesskeyid", "googleaccessid", "se", "st", "skt", "ske":
		return true
	}
	return strings.HasPrefix(name, "x-amz-") || strings.HasPrefix(name, "x-goog-")
}
