package weburl_test

import (
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/weburl"
)

func TestRedactedMasksCredentialsAlone(t *testing.T) {
	for query, want := range map[string]string{
		"auth=KEY":                                  "auth=***",
		"page=2&API_KEY=a%2Fb&lang=en":              "page=2&API_KEY=***&lang=en",
		"user=7;private_token=x":                    "user=7;private_token=***",
		"key=a&keyword=ab":                          "key=***&keyword=ab",
		"X-Amz-Signature=abc":                       "X-Amz-Signature=***",
		"k=9f86d081884c7d659a2f":                    "k=***",
		"9f86d081884c7d659a2f":                      "***",
		"u=123e4567-e89b-12d3-a456-426614174000":    "u=***",
		"channel_id=UC4QobU6STFB0P71PMvOGN5A":       "",
		"feed=rss2&author=ann&monkey=1&token=":      "",
		"code=Xk39fP&k=s3cret99&sid=qWeRtyUi":       "code=***&k=***&sid=***",
		"code=abc123&pin=4821&invite-code=TEA":      "code=***&pin=***&invite-code=***",
		"appid=9f86d081884c7d659a2f&user%5Bpw%5D=a": "appid=***&user%5Bpw%5D=***",
		"code=38122&code=SW1A+1AA&code=sw1a1aa&code=1012ab&postcode=k1a0b1&code=it": "",
		"code=84629173550182736450&k=QWJDKSLAPZMXNCBVHF&code=08001234567890":        "code=***&k=***&code=08001234567890",
		"code=B08N5WRWNW&product_code=ab12cd34&code=blue-kettle-2":                  "",
		"sku=KT2000BLUE1700ML01&sort_key=price&appid=730&code=BlueKettle&k=tea+pot": "",
		"title=annual-report-2026-of-the-town":                                      "",
	} {
		if want == "" {
			want = query
		}
		u, err := weburl.Parse("https://me:pw@example.org/feed?" + query)
		if got := u.Redacted(); err != nil || got != "https://example.org/feed?"+want {
			t.Errorf("%s is shown as %s: %v", query, got, err)
		}
		if back := u.Credentials().Restore(u.Redacted()); back != "https://example.org/feed?"+query {
			t.Errorf("%s came back as %s", query, back)
		}
	}
}

func TestRedactFindsACredentialInOtherAddressesAndSparesWords(t *testing.T) {
	credentials := weburl.CredentialsIn("/feed?key=news&auth=9f86d081884c7d659a2f")
	got := credentials.Redact("The news: /login?next=%2Ffeed%3Fkey%3Dnews, /a?key=newsletter and /9f86d081884c7d659a2f/1.mp3")
	if want := "The news: /login?next=%2Ffeed%3Fkey%3D***, /a?key=newsletter and /***/1.mp3"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestRedactFindsACredentialHoweverItsNameIsEscaped(t *testing.T) {
	for _, name := range []string{"user[token]", "user%5Btoken%5D", "user%5btoken%5d"} {
		got := weburl.CredentialsIn("/feed?" + name + "=a/[b]").Redact("?user[token]=a/[b] ?user%5Btoken%5D=a/%5Bb%5D")
		if got != "?user[token]=*** ?user%5Btoken%5D=***" {
			t.Errorf("with %s, got %s", name, got)
		}
	}
}

func TestRedactAllChangesOnlyItsCopy(t *testing.T) {
	type record struct {
		Next       *record
		Values     map[string][]string
		Text, File []byte
	}
	original := record{Next: &record{Values: map[string][]string{"url": {"?auth=KEY"}}}, Text: []byte("?auth=KEY"), File: []byte("\x00?auth=KEY")}
	got := weburl.RedactAll(weburl.Credentials{"auth=KEY"}, original)
	if got.Next.Values["url"][0] != "?auth=***" || string(got.Text) != "?auth=***" || string(got.File) != "\x00?auth=KEY" {
		t.Errorf("got %q, %q and %q", got.Next.Values, got.Text, got.File)
	}
	if original.Next.Values["url"][0] != "?auth=KEY" || string(original.Text) != "?auth=KEY" {
		t.Errorf("the original became %q and %q", original.Next.Values, original.Text)
	}
}

func FuzzRedacted(f *testing.F) {
	f.Add("a=1&auth=b;9f86d081884c7d659a2f")
	f.Fuzz(func(t *testing.T, query string) {
		if u, err := weburl.Parse("https://example.org/?token=hunter2&" + query); err == nil && strings.HasPrefix(u.Redacted(), "https://example.org/?token=hunter2") {
			t.Errorf("%q is shown as %s", query, u.Redacted())
		}
	})
}
