// Package httpsig signs and verifies HTTP requests as the Fediverse does, with RSA and SHA-256. It signs
// by draft-cavage-http-signatures, which every server takes, and also verifies RFC 9421.
package httpsig

import (
	"cmp"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// A signature counts from maxAhead before its time to maxAge after it, as at Mastodon.
	maxAhead = time.Hour
	maxAge   = 65 * time.Minute

	minKeyBits, maxKeyBits = 2048, 8192
	maxComponents          = 32
)

// Sign adds a Date, a Signature and, if there is a body, a Digest to a request.
func Sign(r *http.Request, body []byte, keyID string, key *rsa.PrivateKey, now time.Time) {
	names := []string{"(request-target)", "host", "date"}
	r.Header.Set("Date", now.UTC().Format(http.TimeFormat))
	if body != nil {
		r.Header.Set("Digest", "SHA-256="+digest(body))
		names = append(names, "digest")
	}
	request := Request{Method: r.Method, Host: cmp.Or(r.Host, r.URL.Host), Target: r.URL.RequestURI(), Header: r.Header}
	sum := sha256.Sum256([]byte(request.cavageBase(names, nil)))
	signature, _ := rsa.SignPKCS1v15(nil, key, crypto.SHA256, sum[:]) // fails only for a key too short for the hash
	r.Header.Set("Signature", fmt.Sprintf(`keyId="%s",algorithm="rsa-sha256",headers="%s",signature="%s"`,
		keyID, strings.Join(names, " "), base64.StdEncoding.EncodeToString(signature)))
}

func digest(body []byte) string {
	sum := sha256.Sum256(body)
	return base64.StdEncoding.EncodeToString(sum[:])
}

// Request is a request as its sender addressed it, before any proxy.
type Request struct {
	Method, Scheme, Host string
	// Target is the path and the query.
	Target string
	Header http.Header
	Body   []byte
}

// Signature is one that is fresh and covers a request's target and body. Whose it is remains to be shown.
type Signature struct {
	base  string
	value []byte
}

// Read returns a request's signature.
func Read(r *Request, now time.Time) (Signature, error) {
	read := r.readCavage
	switch {
	case r.Header.Get("Signature") == "":
		return Signature{}, errors.New("the request has no Signature")
	case r.Header.Get("Signature-Input") != "":
		read = r.readRFC9421
	}
	signature, created, expires, err := read()
	switch {
	case err != nil:
		return Signature{}, err
	case created.Before(now.Add(-maxAge)), created.After(now.Add(maxAhead)), !expires.IsZero() && expires.Before(now):
		return Signature{}, errors.New("the signature is stale: check both servers' clocks")
	}
	return signature, nil
}

// MadeWith reports whether the signature is that of a public key.
func (s Signature) MadeWith(keyPEM string) bool {
	block, _ := pem.Decode([]byte(keyPEM))
	if block == nil {
		return false
	}
	key, err := x509.ParsePKCS1PublicKey(block.Bytes)
	if err != nil {
		parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
		key, _ = parsed.(*rsa.PublicKey)
	}
	sum := sha256.Sum256([]byte(s.base))
	return key != nil && key.N.BitLen() >= minKeyBits && key.N.BitLen() <= maxKeyBits && rsa.VerifyPKCS1v15(key, crypto.SHA256, sum[:], s.value) == nil
}

func (r *Request) readCavage() (s Signature, created, expires time.Time, err error) {
	given := parameters(strings.TrimPrefix(r.Header.Get("Signature"), "Signature "), ',')
	names := strings.Fields(strings.ToLower(given["headers"]))
	covers := func(name string) bool { return slices.Contains(names, name) }
	if !covers("(request-target)") || !covers("digest") || !covers("date") && !covers("(created)") || len(names) > maxComponents {
		return s, created, expires, errors.New("the signature must cover (request-target), date and digest")
	}
	if !r.hasDigest("Digest", digest(r.Body)) {
		return s, created, expires, errors.New("the Digest is not the SHA-256 of the body")
	}
	if created, _ = http.ParseTime(r.Header.Get("Date")); covers("(created)") {
		created = unix(given["created"])
	}
	s = Signature{base: r.cavageBase(names, given)}
	s.value, _ = base64.StdEncoding.DecodeString(given["signature"]) // what is not base64 fits no key
	return s, created, unix(given["expires"]), nil
}

func (r *Request) cavageBase(names []string, given map[string]string) string {
	lines := make([]string, len(names))
	for i, name := range names {
		value := r.field(name)
		switch name {
		case "(request-target)":
			value = strings.ToLower(r.Method) + " " + r.Target
		case "(created)", "(expires)":
			value = given[strings.Trim(name, "()")]
		}
		lines[i] = name + ": " + value
	}
	return strings.Join(lines, "\n")
}

// readRFC9421 reads the first signature.
func (r *Request) readRFC9421() (s Signature, created, expires time.Time, err error) {
	label, input, _ := strings.Cut(split(r.Header.Get("Signature-Input"), ',')[0], "=")
	list, rest, _ := strings.Cut(strings.TrimPrefix(input, "("), ")")
	names, given := strings.Fields(strings.ReplaceAll(list, `"`, "")), parameters(rest, ';')
	covers := func(name string) bool { return slices.Contains(names, name) }
	if !covers("@method") || !covers("@target-uri") || !covers("content-digest") || len(names) > maxComponents {
		return s, created, expires, errors.New("the signature must cover @method, @target-uri and content-digest")
	}
	if !r.hasDigest("Content-Digest", ":"+digest(r.Body)+":") {
		return s, created, expires, errors.New("the Content-Digest is not the SHA-256 of the body")
	}
	path, query, _ := strings.Cut(r.Target, "?")
	derived := map[string]string{
		"@method": r.Method, "@target-uri": r.Scheme + "://" + r.Host + r.Target, "@authority": r.Host, "@scheme": r.Scheme,
		"@request-target": r.Target, "@path": path, "@query": "?" + query,
	}
	var base strings.Builder
	for _, name := range names {
		fmt.Fprintf(&base, "\"%s\": %s\n", name, cmp.Or(derived[name], r.field(name)))
	}
	s = Signature{base: base.String() + `"@signature-params": ` + input}
	s.value, _ = base64.StdEncoding.DecodeString(strings.Trim(parameters(r.Header.Get("Signature"), ',')[strings.ToLower(label)], ":"))
	return s, unix(given["created"]), unix(given["expires"]), nil
}

func (r *Request) field(name string) string {
	if name == "host" {
		return r.Host
	}
	return strings.Join(r.Header.Values(name), ", ")
}

func (r *Request) hasDigest(header, want string) bool {
	return parameters(r.field(header), ',')["sha-256"] == want
}

// parameters reads name=value pairs, with the names in lower case and the values unquoted.
func parameters(text string, separator rune) map[string]string {
	pairs := map[string]string{}
	for _, pair := range split(text, separator) {
		name, value, _ := strings.Cut(pair, "=")
		pairs[strings.ToLower(name)] = strings.Trim(value, `"`)
	}
	return pairs
}

// split cuts at the separators that stand outside quotes, and returns at least one part.
func split(text string, separator rune) (parts []string) {
	start, quoted := 0, false
	for i, r := range text {
		if r == '"' {
			quoted = !quoted
		} else if r == separator && !quoted {
			parts, start = append(parts, strings.TrimSpace(text[start:i])), i+1
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}

func unix(seconds string) time.Time {
	n, err := strconv.ParseUint(seconds, 10, 40)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(int64(n), 0)
}
