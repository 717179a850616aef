package weburl

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

// Key returns the form in which addresses are compared. It is an address whose key is itself.
// It drops only what cannot select another resource: userinfo, session ids, tracking parameters,
// an empty query and the spelling of escapes. Case, a final "/" and the order of parameters can,
// so they stay.
func (u URL) Key() string {
	if u.routed {
		u.routed = false
		return u.Key() + "#" + u.fragment
	}
	path := withoutPathSessions(respell(u.Path(), ""))
	query := withoutIdleParameters(respell(u.Query(), ""))
	switch {
	case !u.hasUserinfo() && path == u.Path() && query == u.Query() && (query != "" || path == u.RequestURI()):
		return u.href
	case query == "":
		return u.Origin() + path
	}
	return u.Origin() + path + "?" + query
}

// ID returns the identifier of the page with the given key: the first 16 bytes of its SHA-256,
// in hexadecimal.
func ID(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:16])
}

// withoutPathSessions drops a servlet's ";jsessionid=…" and ASP.NET's "/(S(…))" from a path.
func withoutPathSessions(path string) string {
	if !strings.Contains(path, ";") && !strings.Contains(path, "/(S(") {
		return path
	}
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		parts := strings.Split(segment, ";")
		kept := slices.DeleteFunc(parts[1:], func(parameter string) bool {
			name, _, _ := strings.Cut(parameter, "=")
			return isSessionName(strings.ToLower(name))
		})
		// Baring a dot segment would make the key name another path.
		if bare := strings.Join(parts[:1+len(kept)], ";"); bare != "." && bare != ".." {
			segments[i] = bare
		}
	}
	last := len(segments) - 1
	folders := slices.DeleteFunc(segments[:last], isCookielessSession)
	return strings.Join(folders, "/") + "/" + segments[last]
}

func isCookielessSession(segment string) bool {
	const idLength = 24
	return len(segment) == len("(S())")+idLength && strings.HasPrefix(segment, "(S(") && strings.HasSuffix(segment, "))")
}

// withoutIdleParameters drops session ids and tracking parameters from a query.
func withoutIdleParameters(query string) string {
	isIdle := func(parameter string) bool { return isIdleParameter(parameter, query) }
	for parameter := range strings.SplitSeq(query, "&") {
		if isIdle(parameter) {
			return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), isIdle), "&")
		}
	}
	return query
}

func isIdleParameter(parameter, query string) bool {
	name, value, _ := strings.Cut(parameter, "=")
	// Some servers also separate parameters with ";", and the next one may matter.
	if _, next, _ := strings.Cut(value, ";"); strings.Contains(next, "=") {
		return false
	}
	// Lower case on the stack: strings.ToLower would allocate for every camel-case name.
	var buffer [32]byte
	lower := buffer[:copy(buffer[:], name)]
	for i, c := range lower {
		if isLetter(c) {
			lower[i] = c | 0x20
		}
	}
	if string(lower) == "cfid" { // ColdFusion's session, but only beside its token
		return strings.Contains(query, "&CFTOKEN=") || strings.Contains(query, "&cftoken=")
	}
	return isSessionName(string(lower)) || isTrackingName(string(lower))
}

// isSessionName knows the names that platforms reserve. "sid" and "sessionid" are not among
// them: they also number stories and the sittings of a council.
func isSessionName(name string) bool {
	switch name {
	case "jsessionid", "phpsessid", "cftoken", "oscsid", "zenid", "cgisessid":
		return true
	}
	return strings.HasPrefix(name, "aspsessionid")
}

func isTrackingName(name string) bool {
	switch name {
	case "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "gad_source", "gad_campaignid", "srsltid", "_ga", "_gl",
		"fbclid", "igshid", "msclkid", "twclid", "ttclid", "yclid", "li_fat_id",
		"mc_cid", "mc_eid", "mkt_tok", "_hsenc", "_hsmi", "__hstc", "__hssc", "__hsfp",
		"pk_campaign", "pk_kwd", "pk_source", "pk_medium":
		return true
	}
	return strings.HasPrefix(name, "utm_") && !isGridCoordinate(name) || strings.HasPrefix(name, "mtm_")
}

// isGridCoordinate knows the "utm_" names of maps, where UTM is a projection.
func isGridCoordinate(name string) bool {
	switch name {
	case "utm_x", "utm_y", "utm_e", "utm_n", "utm_zone", "utm_easting", "utm_northing":
		return true
	}
	return false
}
