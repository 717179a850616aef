package source

import (
	"net/http"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// ErrMaskedAddress refuses an address that was copied as it is shown.
var ErrMaskedAddress = problem.Define(problem.Invalid, "masked_address",
	problem.Text{EN: "{1} has *** in place of a secret", IT: "{1} ha *** al posto di un segreto", RU: "в {1} вместо секрета стоит ***"},
	problem.Remedy{EN: "give the address whole", IT: "indica l’indirizzo completo", RU: "укажите адрес полностью"})

var (
	errMaskedHeader = problem.Define(problem.Invalid, "masked_header",
		problem.Text{
			EN: "{--header} {1:q} has *** for its value, and no value is stored under that name",
			IT: "{--header} {1:q} ha *** come valore, e con quel nome non è salvato alcun valore",
			RU: "{--header} {1:q}: вместо значения стоит ***, а под этим именем ничего не сохранено",
		},
		problem.Remedy{EN: "give the value", IT: "indica il valore", RU: "укажите значение"})
	errAmbiguousHeader = problem.Define(problem.Invalid, "ambiguous_header",
		problem.Text{
			EN: "{--header} {1:q} has several values, which look alike while masked",
			IT: "{--header} {1:q} ha più valori, che mascherati sono indistinguibili",
			RU: "{--header} {1:q}: значений несколько, и скрытыми их не различить",
		},
		problem.Remedy{EN: "give the values to keep", IT: "indica i valori da tenere", RU: "укажите значения, которые нужно оставить"})
)

// Credentials returns those in the queries of the source's address and sitemaps. The stores keep
// them, as they are part of pages' keys, so whatever is shown of a source goes through Redact.
func (s *Source) Credentials() weburl.Credentials {
	found := s.URL.Credentials()
	for _, sitemap := range s.Sitemaps {
		if address, err := s.URL.Resolve(sitemap); err == nil {
			found = append(found, address.Credentials()...)
		}
	}
	return found
}

// Redact returns a copy of a record about a source, with the source's credentials masked.
func Redact[T any](s *Source, record T) T { return weburl.RedactAll(s.Credentials(), record) }

// Unmask puts the source's secrets back into choices that hold them masked, as they were shown.
// It refuses a mask that stands for nothing, which would otherwise be sent as it is.
func (s *Source) Unmask(choices Choices) (Choices, error) {
	choices.Sitemaps = slices.Clone(choices.Sitemaps)
	shown := Redact(s, s.Sitemaps)
	for i, sitemap := range choices.Sitemaps {
		if at := slices.Index(shown, sitemap); at >= 0 {
			choices.Sitemaps[i], shown = s.Sitemaps[at], slices.Concat(shown[:at], []string{""}, shown[at+1:])
		} else if address, err := s.URL.Resolve(sitemap); err == nil && address.IsMasked() {
			return choices, ErrMaskedAddress.With(sitemap)
		}
	}
	if choices.Body != nil && *choices.Body == weburl.Mask {
		if s.Body == "" {
			return choices, ErrMaskedAddress.With(problem.Field("body"))
		}
		choices.Body = &s.Body
	}
	var err error
	if choices.Proxy, err = unmaskProxy(choices.Proxy, s.Proxy); err != nil {
		return choices, err
	}
	if choices.SignIn, err = unmaskSteps(choices.SignIn, s.SignIn, s.URL); err != nil {
		return choices, problem.In("sign-in", err)
	}
	if choices.Steps, err = unmaskSteps(choices.Steps, s.Steps, s.URL); err != nil {
		return choices, problem.In("steps", err)
	}
	choices.Headers, err = unmaskHeaders(choices.Headers, s.Header())
	return choices, err
}

func unmaskHeaders(lines []string, stored http.Header) ([]string, error) {
	lines = slices.Clone(lines)
	given, masked := map[string]int{}, map[string]bool{}
	for i, line := range lines {
		name, value, _ := strings.Cut(line, ":")
		name = strings.TrimSpace(name)
		key := http.CanonicalHeaderKey(name)
		if value = strings.TrimSpace(value); value == weburl.Mask && given[key] < len(stored[key]) {
			lines[i], masked[key] = name+": "+stored[key][given[key]], true
		} else if slices.Contains(strings.Fields(value), weburl.Mask) {
			return nil, errMaskedHeader.With(name)
		}
		given[key]++
	}
	for key := range masked {
		if given[key] < len(stored[key]) {
			return nil, errAmbiguousHeader.With(key)
		}
	}
	return lines, nil
}
