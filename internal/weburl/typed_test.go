package weburl

import (
	"strings"
	"testing"
)

func TestParseTyped(t *testing.T) {
	for text, want := range map[string]string{
		"\tExample.org\n":                  "https://example.org/",
		"//example.org/a":                  "https://example.org/a",
		"HTTP://example.org":               "http://example.org/",
		"example.org:443/a":                "https://example.org/a",
		"example.org:80":                   "http://example.org/",
		"example.org:8080":                 "http://example.org:8080/",
		"example.org/?to=http://a.example": "https://example.org/?to=http://a.example",
		"localhost":                        "http://localhost/",
		"localhost:3000/a":                 "http://localhost:3000/a",
		"127.0.0.1/a":                      "http://127.0.0.1/a",
		"127.0.0.1:443":                    "https://127.0.0.1/",
		"[::1]:81":                         "http://[::1]:81/",
		"bücher.example":                   "https://xn--bcher-kva.example/",
		"httpbin.example":                  "https://httpbin.example/",
	} {
		if got, err := ParseTyped(text); err != nil || got.String() != want {
			t.Errorf("ParseTyped(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestParseTypedExplainsTypos(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "empty",
		"htp://example.org":           `starts with "htp://"`,
		"htps//example.org":           "write it as https://example.org",
		"ftp://example.org":           "must start with http:// or https://",
		"mailto:me@example.org":       `starts with "mailto:"`,
		"me@example.org":              "e-mail",
		"http//example.org":           "write it as http://example.org",
		"https:/example.org":          "write it as https://example.org",
		"http;//example.org":          "write it as http://example.org",
		"https://https://example.org": "two schemes",
		"https://":                    "no host name",
		"example .org":                "space",
		"example,org":                 "not a host name",
		"example..org":                "not a host name",
		"example.org:99999":           "port",
		"example.org:eighty":          "port",
		"./page.html":                 "is a path",
		"://example.org":              "not a web address",
	} {
		if got, err := ParseTyped(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseTyped(%q) = %q, %v; want an error with %q", text, got, err, want)
		}
	}
}
