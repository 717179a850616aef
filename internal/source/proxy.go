package source

import (
	"net/url"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// ProxyOff is the proxy of what is reached directly, whatever the installation's proxy is.
const ProxyOff = "off"

// ParseProxy reads the address of a proxy. As with curl, one without a scheme speaks HTTP.
func ParseProxy(text string) (*url.URL, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		if !strings.ContainsAny(text, ".:") {
			return nil, errProxy // a word such as "none" is no host
		}
		text = "http://" + text
	}
	// The text is not quoted back, as it may hold a password.
	proxy, err := url.Parse(text)
	if err != nil || proxy.Hostname() == "" || strings.Trim(proxy.Path, "/")+proxy.RawQuery+proxy.Fragment != "" {
		return nil, errProxy
	}
	if !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		return nil, errProxyScheme.With(proxy.Scheme)
	}
	return proxy, nil
}

// redactProxy masks a proxy's password, or its user name if that stands alone, as a key does.
func redactProxy(text string) string {
	proxy, err := ParseProxy(text)
	if err != nil || proxy.User == nil {
		return text
	}
	user := weburl.Mask
	if password, _ := proxy.User.Password(); password != "" {
		user = url.User(proxy.User.Username()).String() + ":" + weburl.Mask
	}
	return proxy.Scheme + "://" + user + "@" + proxy.Host
}

// unmaskProxy gives a stored password back only to the proxy that it was given for.
func unmaskProxy(given *string, stored string) (*string, error) {
	switch {
	case given == nil || !strings.Contains(*given, weburl.Mask+"@"):
		return given, nil
	case *given == redactProxy(stored):
		return &stored, nil
	}
	return nil, ErrMaskedAddress.With(problem.Field("proxy"))
}

var (
	errProxy = problem.Define(problem.Invalid, "bad_proxy",
		problem.Text{EN: "it is not the address of a proxy", IT: "non è l’indirizzo di un proxy", RU: "это не адрес прокси"},
		problem.Remedy{
			EN: "write http://USER:PASSWORD@HOST:PORT, with any / ? # or % in the password percent-encoded, or off",
			IT: "scrivi http://UTENTE:PASSWORD@HOST:PORTA, codificando con % i caratteri / ? # e % della password, oppure off",
			RU: "напишите http://ИМЯ:ПАРОЛЬ@ХОСТ:ПОРТ, закодировав через % знаки / ? # и % в пароле, либо off",
		})
	errProxyScheme = problem.Define(problem.Invalid, "bad_proxy_scheme",
		problem.Text{EN: "a proxy cannot be of the kind {1:q}", IT: "un proxy non può essere di tipo {1:q}", RU: "прокси не может быть вида {1:q}"},
		problem.Remedy{EN: "use http, https or socks5", IT: "usa http, https o socks5", RU: "допустимо http, https или socks5"})
)
