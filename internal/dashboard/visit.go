package dashboard

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/accounts"
	"github.com/freshet/freshet/internal/source"
)

const (
	healthPatience = time.Second
	noticeCookie   = "freshet_notice"
	maxNoticeRunes = 600
)

// visit is one request, and the means to answer it.
type visit struct {
	*dashboard
	*language
	ctx context.Context
	w   http.ResponseWriter
	r   *http.Request
	// user acts with the rights of the visitor's token. It is nil before signing in.
	user   *app.App
	status int
	notice notice
}

// handler answers a visit. An error that it returns is shown in the answer's place.
type handler func(*visit) error

// notice is what a page says about the action that led to it.
type notice struct {
	Text string
	Tone mood
}

// mood is the colour of a notice. Only what was done in full is good.
type mood string

const (
	plainly mood = "plain"
	good    mood = "good"
	warn    mood = "warn"
	bad     mood = "bad"
)

// frame is what surrounds every screen.
type frame struct {
	Title, Section, Language string
	Caller                   *service.Caller
	CatalogDown              bool
	Notice                   notice
	Body                     template.HTML
}

func (d *dashboard) serve(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{dashboard: d, language: d.languages.of(r), ctx: r.Context(), w: w, r: r, status: http.StatusOK}
		var err error
		if r.ParseForm() != nil {
			err = source.Invalidf("%s", v.t("The request is malformed or too large."))
		} else {
			err = handle(v)
		}
		if err != nil && v.ctx.Err() == nil {
			v.fail(err)
		}
	})
}

// value returns a field of the form or the query.
func (v *visit) value(name string) string { return strings.TrimSpace(v.r.Form.Get(name)) }

func (v *visit) fromHTMX() bool { return v.r.Header.Get("HX-Request") != "" }

func (v *visit) draw(name string, data any) ([]byte, error) {
	templates, err := v.viewer()
	if v.user != nil && v.user.Caller.Role != service.Viewer {
		templates, err = v.admin()
	}
	var out bytes.Buffer
	if err == nil {
		err = templates.ExecuteTemplate(&out, name, data)
	}
	return out.Bytes(), err
}

// part answers with one template alone.
func (v *visit) part(name string, data any) error {
	html, err := v.draw(name, data)
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(v.status)
	_, _ = v.w.Write(html) // the browser has gone
	return nil
}

// show answers with a screen, under one section of the menu.
func (v *visit) show(screen, section, title string, data any) error {
	body, err := v.draw(screen, data)
	if err != nil {
		return err
	}
	f := frame{Title: title, Section: section, Language: v.code, Notice: v.notice, Body: template.HTML(body)}
	if v.user != nil {
		f.Caller, f.CatalogDown = new(v.user.Caller), v.user.Status.Health(v.ctx, healthPatience).Catalog != nil
	}
	if f.Notice.Text == "" && !v.fromHTMX() {
		f.Notice = v.takeNotice()
	}
	return v.part("frame", f)
}

// refuse has the next screen say what went wrong, so that a form can come back as it was filled in.
func (v *visit) refuse(err error) {
	v.notice = notice{v.problem(err), bad}
}

// problem is refuse for a filter, whose error stands in the place of the results: above, it would move the field that is typed in.
func (v *visit) problem(err error) (text string) {
	if v.status, text = v.explain(err); v.fromHTMX() {
		v.status = http.StatusOK // or htmx would not show it
	}
	return text
}

// explain sorts an error of app. The cause of an unforeseen one may name the machine's files and
// servers, so it goes to the log alone.
func (v *visit) explain(err error) (status int, text string) {
	switch {
	case errors.Is(err, accounts.ErrUnknownToken):
		return http.StatusUnauthorized, v.t("This token is not known. It may have been revoked.")
	case errors.Is(err, accounts.ErrTooManySignIns):
		return http.StatusTooManyRequests, v.t("Too many failed sign-ins. Try again in a minute.")
	case errors.Is(err, source.ErrRunning):
		return http.StatusConflict, v.t("The source is being read. Wait for that run, or stop it.")
	case isDown(err):
		return http.StatusServiceUnavailable, v.t("This needs the catalog, which is down. Try again later.")
	}
	status = problem.ClassOf(err).HTTPStatus()
	if status != http.StatusInternalServerError {
		return status, sentence(v.wording().Text(err))
	}
	if v.ctx.Err() == nil {
		v.Log.Error("a dashboard request failed", "route", v.r.Pattern, "error", err)
	}
	return status, v.t("That did not work. The server's log has the cause.")
}

func isDown(err error) bool { return problem.Is(err, problem.Unavailable) }

// unlessDown lets a screen do without what the catalog holds: its banner says why that is missing.
func unlessDown(err error) error {
	if isDown(err) {
		return nil
	}
	return err
}

// fail sends a button's error back to the page with the button, and gives any other a page of its own.
func (v *visit) fail(err error) {
	status, text := v.explain(err)
	if back := v.referrer(); v.r.Method == http.MethodPost && back != "" && !v.fromHTMX() {
		_ = v.redirect(back, notice{text, bad})
		return
	}
	v.status = status
	title := v.t("Something is in the way")
	if status == http.StatusNotFound {
		title = v.t("Not found")
	}
	if err := v.show("error", "", title, struct{ Title, Text string }{title, text}); err != nil {
		v.Log.Error("a dashboard page could not be drawn", "error", err)
		http.Error(v.w, text, status)
	}
}

func showNotFound(v *visit) error {
	v.status = http.StatusNotFound
	_ = v.resume() // only to show the menu to whoever has one
	return v.show("error", "", v.t("Not found"), struct{ Title, Text string }{v.t("Not found"), v.t("There is no page at this address.")})
}

// referrer returns the page of this dashboard that the request came from, or "".
func (v *visit) referrer() string {
	from, err := url.Parse(v.r.Referer())
	if err != nil || from.Host == "" || from.Host != v.r.Host && from.Host != v.public.Host {
		return ""
	}
	return localPath(from.RequestURI())
}

// localPath returns "" for whatever could take a browser to another host.
func localPath(path string) string {
	if _, err := url.Parse(path); err != nil || !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) {
		return ""
	}
	return path
}

// done ends an action by going to a page, which says what was done.
func (v *visit) done(path, text string) error { return v.redirect(path, notice{text, good}) }

// back is done for the page that had the button.
func (v *visit) back(otherwise, text string) error {
	return v.done(cmp.Or(v.referrer(), otherwise), text)
}

func (v *visit) redirect(path string, n notice) error {
	if n.Text != "" {
		v.setCookie(noticeCookie, base64.RawURLEncoding.EncodeToString([]byte(string(n.Tone)+" "+shorten(maxNoticeRunes, n.Text))), time.Minute)
	}
	http.Redirect(v.w, v.r, path, http.StatusSeeOther)
	return nil
}

func (v *visit) takeNotice() notice {
	text, err := base64.RawURLEncoding.DecodeString(v.cookie(noticeCookie))
	if err != nil || len(text) == 0 {
		return notice{}
	}
	v.setCookie(noticeCookie, "", 0)
	tone, words, _ := strings.Cut(string(text), " ")
	return notice{words, mood(tone)}
}

// with returns the address of this page with some fields replaced, given as names and values.
func (v *visit) with(pairs ...string) string {
	fields := v.r.URL.Query()
	for i := 0; i < len(pairs); i += 2 {
		fields.Set(pairs[i], pairs[i+1])
	}
	for name := range fields {
		if fields.Get(name) == "" {
			fields.Del(name)
		}
	}
	return (&url.URL{Path: v.r.URL.Path, RawQuery: fields.Encode()}).String()
}

// pager holds the addresses of a list's first and next parts; "" where there is none to go to.
type pager struct{ First, Next string }

func (v *visit) pager(next string) (p pager) {
	if v.value("cursor") != "" {
		p.First = v.with("cursor", "")
	}
	if next != "" {
		p.Next = v.with("cursor", next)
	}
	return p
}
