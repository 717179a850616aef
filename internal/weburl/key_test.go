package weburl

import "testing"

func TestKeyDropsWhatSelectsNothing(t *testing.T) {
	for uri, want := range map[string]string{
		"/news;jsessionid=9F3A71C2.node2?p=4":   "/news?p=4",
		"/a;JSESSIONID=1;v=2/b":                 "/a;v=2/b",
		"/(S(lit3py55t21z5v55vlm25s55))/a.aspx": "/a.aspx",
		"/a?id=7&utm_source=mail":               "/a?id=7",
		"/a?PHPSESSID=1&fbclid=2":               "/a",
		"/a?CFID=1&CFTOKEN=2&p=3":               "/a?p=3",
		"/a?":                                   "/a",
		"/fees#rates":                           "/fees",
		"/%7eteam/a%2fb":                        "/~team/a%2Fb",
		"/a?x[y]=90%":                           "/a?x%5By%5D=90%25",
	} {
		if got := mustParse(t, "https://me:secret@example.org:443"+uri).Key(); got != "https://example.org"+want {
			t.Errorf("the key of %s is %s, want %s", uri, got, want)
		}
	}
}

func TestKeyKeepsWhatMaySelect(t *testing.T) {
	for _, uri := range []string{
		"/a?id=8", "/lot%2312", "/offices/", "/offices", "/A//b", "/index.html", "/a?b=1&a=2", "/a?q=a+b%2Bc%26d",
		"/a?sid=12&sessionid=4&ref=x", "/a?cfid=3", "/map?utm_x=5&utm_zone=32", "/a?utm_source=x;id=7", "/a/..;jsessionid=1/b",
	} {
		if got := mustParse(t, "https://example.org"+uri).Key(); got != "https://example.org"+uri {
			t.Errorf("the key of %s is %s", uri, got)
		}
	}
}

func TestIDIsHalfOfSHA256(t *testing.T) {
	if got := ID("abc"); got != "ba7816bf8f01cfea414140de5dae2223" {
		t.Errorf("ID = %s", got)
	}
}
