package dashboard

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/accounts"
)

const sessionCookie = "freshet_session"

func (v *visit) secure() bool {
	return v.r.TLS != nil || v.r.Header.Get("X-Forwarded-Proto") == "https" || v.public.Scheme == "https" && v.r.Host == v.public.Host
}

// cookieName has the port in it, since browsers share cookies between the servers on one host.
func (v *visit) cookieName(name string) string {
	if _, port, err := net.SplitHostPort(v.r.Host); err == nil {
		name += "_" + port
	}
	if v.secure() {
		return "__Host-" + name // which a sibling domain cannot set
	}
	return name
}

func (v *visit) cookie(name string) string {
	if cookie, err := v.r.Cookie(v.cookieName(name)); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie deletes the cookie if its life is 0.
func (v *visit) setCookie(name, value string, life time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: v.cookieName(name), Value: value, Path: "/", MaxAge: cmp.Or(int(life.Seconds()), -1),
		HttpOnly: true, Secure: v.secure(), SameSite: http.SameSiteLaxMode,
	})
}

func (v *visit) resume() error {
	secret := v.cookie(sessionCookie)
	if secret == "" {
		return accounts.ErrNoSession
	}
	caller, err := v.app.Accounts.ResumeSession(v.ctx, secret)
	if err == nil {
		v.user = v.app.As(caller)
	}
	return err
}

// signedIn sends whoever has no session to sign in first.
func signedIn(next handler) handler {
	return func(v *visit) error {
		switch err := v.resume(); {
		case err == nil:
			return next(v)
		case !errors.Is(err, accounts.ErrNoSession):
			return err
		case v.fromHTMX():
			v.w.Header().Set("HX-Refresh", "true")
			return nil
		case v.r.Method != http.MethodGet || v.r.URL.Path == "/":
			return v.done("/sign-in", "")
		}
		return v.done("/sign-in?next="+url.QueryEscape(v.r.URL.RequestURI()), "")
	}
}

func showSignIn(v *visit) error {
	return v.show("sign-in", "", v.t("Sign in"), localPath(v.value("next")))
}

func signIn(v *visit) error {
	user, err := v.app.Accounts.SignIn(v.ctx, strings.TrimSpace(v.r.PostFormValue("token")), v.r.RemoteAddr)
	if err != nil {
		if errors.Is(err, accounts.ErrUnknownToken) {
			v.Log.Warn("failed sign-in", "client", v.r.RemoteAddr)
		}
		v.refuse(err)
		return showSignIn(v)
	}
	return v.admit(user)
}

func useLink(v *visit) error {
	if v.r.Method == http.MethodHead {
		return nil // a link checker must not use it up
	}
	user, err := v.app.Accounts.UseLink(v.ctx, v.r.PathValue("code"))
	switch {
	case err == nil:
		return v.admit(user)
	case !errors.Is(err, accounts.ErrNoSession):
		return err
	case v.resume() == nil:
		return v.done("/", "")
	}
	return v.redirect("/sign-in", notice{v.t("This link has been used, or has expired. Sign in with a token."), bad})
}

func (v *visit) admit(user service.Caller) error {
	secret, err := v.app.As(user).Accounts.OpenSession(v.ctx)
	if err != nil {
		return err
	}
	v.setCookie(sessionCookie, secret, accounts.SessionLife)
	return v.done(cmp.Or(localPath(v.value("next")), "/"), "")
}

func signOut(v *visit) error {
	if err := v.app.Accounts.CloseSession(v.ctx, v.cookie(sessionCookie)); err != nil && !errors.Is(err, accounts.ErrNoSession) {
		return err
	}
	v.setCookie(sessionCookie, "", 0)
	return v.done("/sign-in", "")
}

// forEditors keeps a form from those who could not submit it.
func forEditors(next handler) handler {
	return func(v *visit) error {
		if err := v.user.Caller.May(service.Edit); err != nil {
			return err
		}
		return next(v)
	}
}
