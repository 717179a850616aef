package weburl

import (
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/problem"
)

// Mask is shown in place of a secret.
const Mask = "***"

var (
	credentialName = regexp.MustCompile(`(?i)(^|[-_.[])(auth|key|pass|pwd|pw|pin|otp|sig|jwt|hmac)$|` +
		`(token|secret|password|passwd|passphrase|signature|credentials?|authorization|sessid|session[-_]?id|` +
		`(api|app|access|auth|pass|secret|private|feed|rss|user|client|subscription|license|invite|invitation|share|security|login|verification)[-_]?(key|code))$`)
	// doubtfulName is for parameters that hold a secret on one site, and a postcode or a product's code on the next.
	doubtfulName = regexp.MustCompile(`(?i)^(code|k|hash|access|invite|share|ticket|tok|session|sid|app_?id)$`)
	// identifierName is for parameters whose values are public even if they look random, such as YouTube's channel_id and list.
	identifierName = regexp.MustCompile(`(?i)(ids?|list|url|^q|sku|mpn|slug)$|^utm_`)
	// listingKey is for parameters that say what to show.
	listingKey = regexp.MustCompile(`(?i)^(sort|order|group|filter|search|category|lang|product|item|article|model|variant)([-_]?(key|code))?$`)
	// plainCode matches a code in capitals, words and numbers that are set apart, and postcodes that mix letters with digits.
	plainCode = regexp.MustCompile(`^([^a-z]*|(([A-Z]?[a-z]+|[A-Z]+|\d+)([-_.+ /,]|$))+|([A-Z]?[a-z]{3,})+|[a-z]{1,2}\d[a-z\d]?[+ ]?\d[a-z]{2}|[a-z]\d[a-z][+ ]?\d[a-z]\d|\d{4}[a-z]{2})$`)
	// longCode is too long for a barcode, a postcode or a model's number.
	longCode  = regexp.MustCompile(`^[A-Z\d]{15,}$`)
	randomRun = regexp.MustCompile(`[A-Za-z0-9]{16,}|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`)
)

// Credentials are the parameters of a query that give access, each as "name=value".
type Credentials []string

// Credentials returns the parameters that are named like a credential, or whose value looks like a random key.
func (u URL) Credentials() Credentials { return CredentialsIn(u.href) }

// CredentialsIn is Credentials for a text that need not be a valid address.
func CredentialsIn(text string) (found Credentials) {
	_, query, _ := strings.Cut(text, "?")
	for parameter := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' || r == ';' || r == '#' }) {
		if isCredential(splitParameter(parameter)) {
			found = append(found, parameter)
		}
	}
	return found
}

func isCredential(name, value string) bool {
	const shortest = 6
	switch name, plain := strings.TrimRight(unescapeQuery(name), "[]"), unescapeQuery(value); {
	case value == "" || value == Mask:
		return false
	case doubtfulName.MatchString(name):
		return looksRandom(value) || longCode.MatchString(plain) || len(plain) >= shortest && !plainCode.MatchString(plain) && !strings.ContainsFunc(plain, isNoPartOfKey)
	case listingKey.MatchString(name):
		return false
	default:
		return credentialName.MatchString(name) || looksRandom(value) && !identifierName.MatchString(name)
	}
}

func isNoPartOfKey(r rune) bool { return r <= ' ' || r > '~' }

// splitParameter takes a parameter without "=" for a value.
func splitParameter(parameter string) (name, value string) {
	if name, value, found := strings.Cut(parameter, "="); found {
		return name, value
	}
	return "", parameter
}

func looksRandom(value string) bool {
	return slices.ContainsFunc(randomRun.FindAllString(unescapeQuery(value), -1), func(run string) bool {
		return strings.ContainsAny(run, "0123456789") && strings.Trim(run, "0123456789") != ""
	})
}

func unescapeQuery(value string) string {
	if plain, err := url.PathUnescape(value); err == nil {
		return plain
	}
	return value
}

// Redacted returns the address as it may be shown: without a user name or password, and with its credentials masked.
func (u URL) Redacted() string {
	return u.Credentials().Redact(u.Origin() + u.String()[u.path:])
}

// IsMasked reports whether a parameter has Mask for its value.
func (u URL) IsMasked() bool { return u.WithoutMasked() != u }

// WithoutMasked returns the address without the parameters that have Mask for their value.
func (u URL) WithoutMasked() URL {
	if !strings.Contains(u.Query(), Mask) {
		return u
	}
	kept := slices.DeleteFunc(strings.Split(u.Query(), "&"), func(parameter string) bool {
		_, value := splitParameter(parameter)
		return value == Mask
	})
	u.href = strings.TrimSuffix(u.href[:u.query]+"?"+strings.Join(kept, "&"), "?")
	return u
}

// Redact masks the credentials in a text, also inside an address that is itself a parameter.
// A value that could be an ordinary word is masked only after its name.
func (c Credentials) Redact(text string) string {
	for _, parameter := range c {
		name, value := splitParameter(parameter)
		names, isRandom := spellings(name), looksRandom(value)
		for _, form := range spellings(value) {
			if isRandom {
				text = strings.ReplaceAll(text, form, Mask)
				continue
			}
			for _, spelled := range names {
				text = maskAfter(maskAfter(text, spelled+"=", form), spelled+"%3D", form)
			}
		}
	}
	return text
}

// spellings returns the ways in which a part of a query may come to be escaped.
func spellings(part string) []string {
	plain := unescapeQuery(part)
	return slices.Compact([]string{part, respell(part, ""), respell(part, "[]"), plain, url.QueryEscape(plain), url.QueryEscape(part)})
}

// maskAfter masks value where it follows prefix and is not just the start of a longer word.
func maskAfter(text, prefix, value string) string {
	parts := strings.Split(text, prefix+value)
	for i, rest := range parts[1:] {
		if rest != "" && (isLetter(rest[0]) || isDigit(rest[0])) {
			parts[i] += prefix + value
		} else {
			parts[i] += prefix + Mask
		}
	}
	return strings.Join(parts, "")
}

// Restore undoes Redact in the query of an address.
func (c Credentials) Restore(address string) string {
	base, query, found := strings.Cut(address, "?")
	if !found {
		return address
	}
	for _, parameter := range c {
		_, value := splitParameter(parameter)
		query = strings.Replace(query, strings.TrimSuffix(parameter, value)+Mask, parameter, 1)
	}
	return base + "?" + query
}

// RedactError masks the credentials in an error's message. The result wraps err.
func (c Credentials) RedactError(err error) error {
	if err == nil || len(c) == 0 {
		return err
	}
	return redactedError{err, c}
}

type redactedError struct {
	error
	credentials Credentials
}

func (e redactedError) Error() string { return e.credentials.Redact(e.error.Error()) }
func (e redactedError) Unwrap() error { return e.error }

// RedactAll returns a copy of a record with the credentials masked in all its exported text. It uses
// reflection so that a field which is added later cannot leak.
func RedactAll[T any](c Credentials, record T) T {
	if len(c) > 0 {
		c.redactValue(reflect.ValueOf(&record).Elem())
	}
	return record
}

// redactValue copies whatever v refers to before it changes that.
func (c Credentials) redactValue(v reflect.Value) {
	if !v.CanSet() || v.IsZero() {
		return
	}
	redactedCopy := func(of reflect.Value) reflect.Value {
		clone := reflect.New(of.Type()).Elem()
		clone.Set(of)
		c.redactValue(clone)
		return clone
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(c.Redact(v.String()))
	case reflect.Pointer:
		if p, ok := reflect.TypeAssert[*problem.Problem](v); ok { // its text is not exported
			v.Set(reflect.ValueOf(p.Rewritten(c.Redact)))
		} else {
			v.Set(redactedCopy(v.Elem()).Addr())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			c.redactValue(v.Field(i))
		}
	case reflect.Map:
		clone := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			clone.SetMapIndex(key, redactedCopy(value))
		}
		v.Set(clone)
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			// A file with a NUL is binary, and a change of its length would break it.
			if body := v.Bytes(); !slices.Contains(body, 0) {
				v.SetBytes([]byte(c.Redact(string(body))))
			}
			return
		}
		clone := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range v.Len() {
			clone.Index(i).Set(redactedCopy(v.Index(i)))
		}
		v.Set(clone)
	default:
	}
}
