package source

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// Method is the HTTP method with which a source's own address is asked.
type Method string

// The methods.
const (
	Get  Method = http.MethodGet
	Post Method = http.MethodPost
)

const maxBodyBytes = 1 << 20

// UnmarshalText takes any letter case.
func (m *Method) UnmarshalText(text []byte) error {
	*m = Method(strings.ToUpper(strings.TrimSpace(string(text))))
	return nil
}

// Posts reports whether the choices ask for a POST. As with curl, a body alone does.
func (c *Choices) Posts() bool {
	if c.Method != nil {
		return *c.Method == Post
	}
	return c.Body != nil && *c.Body != ""
}

// validateRequest checks the settings that say how the source is reached.
func (s *Source) validateRequest() error {
	if s.Proxy != "" && s.Proxy != ProxyOff {
		if _, err := ParseProxy(s.Proxy); err != nil {
			return problem.In("proxy", err)
		}
	}
	if _, err := ParseSteps(s.SignIn); err != nil {
		return problem.In("sign-in", err)
	}
	steps, err := ParseSteps(s.Steps)
	isWeb := s.Kind == Site || s.Kind == SinglePage
	switch {
	case err != nil:
		return problem.In("steps", err)
	case len(s.Body) > maxBodyBytes:
		return errBodySize.With(maxBodyBytes >> 20)
	case s.Body != "" && s.Method != Post:
		return errBodyWithGet
	case s.Method == Post && s.Kind != SinglePage && s.Kind != Feed:
		return errNotForKind.With(problem.Field("method"), s.Kind)
	case len(steps) > 0 && !isWeb:
		return errNotForKind.With(problem.Field("steps"), s.Kind)
	case s.SignIn != "" && !isWeb && s.Kind != Feed:
		return errNotForKind.With(problem.Field("sign-in"), s.Kind)
	case len(steps) > 0 && s.Render == RenderNever:
		return errStepsUnrendered
	}
	return nil
}

// holdsCredential reports whether a field of a form, of JSON or of XML gives access.
func holdsCredential(body string) bool {
	for _, field := range slices.Concat(jsonField.FindAllStringSubmatch(body, -1),
		xmlElement.FindAllStringSubmatch(body, -1), xmlAttribute.FindAllStringSubmatch(body, -1)) {
		if weburl.CredentialsIn("?"+field[1]+"="+url.QueryEscape(field[2])) != nil {
			return true
		}
	}
	return weburl.CredentialsIn("?"+body) != nil
}

var (
	jsonField    = regexp.MustCompile(`"([^"]+)"\s*:\s*"?([^"\s][^"]*?)\s*(?:"|,|\}|$)`)
	xmlElement   = regexp.MustCompile(`<(?:\w+:)?([\w-]+)(?:\s[^<>]*)?>\s*(?:<!\[CDATA\[)?([^<]+)`)
	xmlAttribute = regexp.MustCompile(`([\w-]+)=["']([^"']+)`)
)

// redactBody hides a body that holds a credential.
func redactBody(body string) string {
	if holdsCredential(body) {
		return weburl.Mask
	}
	return body
}

var (
	errBodySize = problem.Define(problem.Invalid, "body_size", problem.Text{
		EN: "{--body} is over the limit of {1} MiB", IT: "{--body} supera il limite di {1} MiB", RU: "{--body} больше предела в {1} МиБ",
	})
	errBodyWithGet = problem.Define(problem.Invalid, "body_with_get",
		problem.Text{EN: "a GET has no {--body}", IT: "una GET non ha {--body}", RU: "у запроса GET не бывает {--body}"},
		problem.Remedy{EN: "give {--method POST}", IT: "indica {--method POST}", RU: "укажите {--method POST}"})
	errNotForKind = problem.Define(problem.Invalid, "not_for_kind",
		problem.Text{
			EN: "{1} does not apply to a source of the kind {2}",
			IT: "{1} non si applica a una fonte di tipo {2}",
			RU: "{1} не относится к источникам вида {2}",
		},
		problem.Remedy{EN: "leave it out, or give {--kind page}", IT: "omettilo, o indica {--kind page}", RU: "уберите это или укажите {--kind page}"})
	errStepsUnrendered = problem.Define(problem.Invalid, "steps_unrendered", problem.Text{
		EN: "{--steps} are taken in a browser, which {--render never} forbids",
		IT: "{--steps} richiede un browser, che {--render never} vieta",
		RU: "{--steps} выполняются в браузере, а {--render never} это запрещает",
	})
)

// StepAddresses returns the source's address, and those that its steps of either kind go to.
func (s *Source) StepAddresses() []weburl.URL {
	signIn, _ := ParseSteps(s.SignIn)
	steps, _ := ParseSteps(s.Steps)
	return append(signIn, steps...).Addresses(s.URL)
}
