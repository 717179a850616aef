package weburl_test

import (
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/weburl"
)

func TestActsForMember(t *testing.T) {
	for link, acts := range map[string]bool{
		"/minutes/2027 Minutes": false, "/news/how-to-cancel-a-booking How": false, "/doku.php?id=hours Hours": false,
		"/files?action=download&id=3 Get": false, "/editorial Выход новой книги": false, "/blog-outline Outline": false,
		"/users/sign_out x": true, "/account/logout/all x": true, "/Account/LogOff x": true, "/index.php?route=account/logout x": true,
		"/posts/7/delete x": true, "/p?id=7&_csrf=ab x": true, "/p?ajax_nonce=1 x": true, "/doku.php?do=profile x": true,
		"/cerrar-sesion x": true, "/bye Sign out": true, "/bye Log out (clerk)": true, "/u?x=1 Выйти": true, "/u?x=1 » Esci": true,
	} {
		path, text, _ := strings.Cut(link, " ")
		if address, err := weburl.Parse("https://example.org" + path); err != nil || address.ActsForMember(text) != acts {
			t.Errorf("%s: want %t (%v)", link, acts, err)
		}
	}
}

func TestWithoutNonces(t *testing.T) {
	for query, want := range map[string]string{"": "", "?id=7&_wpnonce=a1&b": "?id=7&b", "?sectok=a1": "", "?annonce=7": "?annonce=7"} {
		if address, err := weburl.Parse("https://example.org/" + query); err != nil || address.WithoutNonces() != "https://example.org/"+want {
			t.Errorf("%s gave %s (%v)", query, address.WithoutNonces(), err)
		}
	}
}
