package mirror

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// The kinds of search server.
const (
	OpenSearch  = "opensearch"
	Meilisearch = "meilisearch"
)

const maxAddressBytes = 2048

const maxIndexName = 255

// indexNames are the names that need no escaping, and that each kind of server takes.
var indexNames = map[string]*regexp.Regexp{
	OpenSearch:  regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`),
	Meilisearch: regexp.MustCompile(`^[A-Za-z0-9_-]+$`),
}

// Address says where an index is, as in opensearch+http://USER:PASSWORD@HOST/INDEX.
type Address struct {
	Engine string
	// Server has no credentials, and no slash at its end.
	Server, Index string
	// Secret is User's password, or without one an API key.
	user, secret string
	shown        string
}

// ParseAddress reads an address. Its errors never quote it, as it may hold a secret.
func ParseAddress(text string) (Address, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || len(text) > maxAddressBytes || u.Hostname() == "" || strings.ContainsAny(text, "?#") || strings.Contains(u.Path, "@") {
		return Address{}, errAddress
	}
	engine, transport, _ := strings.Cut(u.Scheme, "+")
	if engine == "elasticsearch" {
		engine = OpenSearch
	}
	if indexNames[engine] == nil || !slices.Contains([]string{"", "http", "https"}, transport) {
		return Address{}, errAddress
	}
	whole := strings.TrimRight(u.EscapedPath(), "/")
	prefix, index := path.Split(whole)
	if !indexNames[engine].MatchString(index) || len(index) > maxIndexName {
		return Address{}, errIndexName.With(index)
	}
	a := Address{Engine: engine, Server: cmp.Or(transport, "https") + "://" + u.Host + strings.TrimSuffix(prefix, "/"), Index: index}
	if password, _ := u.User.Password(); password != "" {
		a.user, a.secret = u.User.Username(), password
	} else {
		a.secret = u.User.Username()
	}
	switch a.shown = u.Scheme + "://"; {
	case a.secret == weburl.Mask:
		return Address{}, source.ErrMaskedAddress.With(a.shown + weburl.Mask + "@" + u.Host + whole)
	case strings.ContainsFunc(a.secret, unicode.IsControl):
		return Address{}, errAddress
	case a.secret != "":
		a.shown += weburl.Mask + "@"
	}
	a.shown += u.Host + whole
	return a, nil
}

// String returns the address with its credentials masked.
func (a Address) String() string { return a.shown }

// Open returns the index at the address, which it reaches through a transport.
func (a Address) Open(transport http.RoundTripper, userAgent string) Index {
	s := server{address: a, userAgent: userAgent, client: &http.Client{
		Transport: transport, Timeout: requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	switch {
	case a.secret == "":
	case a.Engine == Meilisearch:
		s.authorization = "Bearer " + a.secret
	case a.user == "":
		s.authorization = "ApiKey " + a.secret
	default:
		s.authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(a.user+":"+a.secret))
	}
	if a.Engine == Meilisearch {
		return meilisearch{s, "/indexes/" + a.Index}
	}
	return openSearch{s, "/" + a.Index}
}

var (
	errAddress = problem.Define(problem.Invalid, "mirror_address",
		problem.Text{EN: "this is not the address of an index", IT: "questo non è l’indirizzo di un indice", RU: "это не адрес индекса"},
		problem.Remedy{
			EN: "write opensearch://USER:PASSWORD@HOST/INDEX or meilisearch://KEY@HOST/INDEX, with +http after the scheme for a server without TLS, and signs in a password percent-encoded",
			IT: "scrivi opensearch://UTENTE:PASSWORD@HOST/INDICE o meilisearch://CHIAVE@HOST/INDICE, con +http dopo lo schema per un server senza TLS, e i segni nella password in codifica percentuale",
			RU: "напишите opensearch://ИМЯ:ПАРОЛЬ@ХОСТ/ИНДЕКС или meilisearch://КЛЮЧ@ХОСТ/ИНДЕКС, с +http после схемы для сервера без TLS; знаки в пароле кодируйте через %",
		})
	errIndexName = problem.Define(problem.Invalid, "mirror_index_name",
		problem.Text{EN: "{1:q} is not the name of an index", IT: "{1:q} non è il nome di un indice", RU: "{1:q} — не имя индекса"},
		problem.Remedy{
			EN: "end the address with one of small letters, digits and dashes, such as /pages",
			IT: "termina l’indirizzo con un nome di minuscole, cifre e trattini, come /pages",
			RU: "закончите адрес именем из строчных латинских букв, цифр и дефисов, например /pages",
		})
)
