// Package dashboard is Freshet's front end for a browser: pages drawn on the server, which htmx keeps live.
//
// A handler reads a request, calls the App of whoever is signed in, and shows a template. Whatever was
// crawled reaches the browser as escaped text alone.
package dashboard

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/clock"
)

// maxFormBytes has room for a robots.txt of the largest size, percent-encoded.
const maxFormBytes = 2 << 20

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Options say where a dashboard stands.
type Options struct {
	// PublicURL is where browsers reach it through a proxy; "" if there is none.
	PublicURL string
	Log       *slog.Logger
	// Clock is the machine's unless a test gives another.
	Clock clock.Clock
}

type dashboard struct {
	Options
	app       *app.App
	public    url.URL
	assets    *assets
	languages *languages
	previews  previews
}

// LinkPath returns the path of the one-time link with a code.
func LinkPath(code string) string { return "/welcome/" + code }

// Handler returns the dashboard, which takes the root of its host.
func Handler(a *app.App, options Options) http.Handler {
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	if options.Clock == nil {
		options.Clock = clock.System{}
	}
	d := &dashboard{Options: options, app: a, assets: newAssets()}
	d.languages = newLanguages(d.parse)
	// A form that another origin submits is refused, even from another port of this host.
	forgery := http.NewCrossOriginProtection()
	if public, err := url.Parse(options.PublicURL); err == nil && public.Host != "" {
		d.public = *public
		_ = forgery.AddTrustedOrigin(public.Scheme + "://" + public.Host) // it is an origin by construction
	}
	routes := forgery.Handler(d.routes())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		routes.ServeHTTP(w, r)
	})
}

func (d *dashboard) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /static/{file}", d.assets)
	for pattern, handle := range map[string]handler{
		"GET /sign-in":              showSignIn,
		"POST /sign-in":             signIn,
		"POST /sign-out":            signOut,
		"GET " + LinkPath("{code}"): useLink,
		"/":                         showNotFound,
	} {
		mux.Handle(pattern, d.serve(handle))
	}
	for pattern, handle := range map[string]handler{
		"GET /{$}": showOverview,

		"GET /sources":                          showSources,
		"GET /new-source":                       forEditors(showNewSource),
		"POST /new-source":                      addSource,
		"GET /sources/{name}":                   showSource,
		"GET /sources/{name}/progress":          showProgress,
		"POST /sources/{name}/start":            startRun,
		"POST /sources/{name}/stop":             stopRun,
		"POST /sources/{name}/pause":            pauseSource,
		"POST /sources/{name}/remove":           removeSource,
		"GET /sources/{name}/settings":          showSettings,
		"POST /sources/{name}/settings":         saveSettings,
		"GET /sources/{name}/picker":            forEditors(showPicker),
		"POST /sources/{name}/picker":           submitPicker,
		"GET /sources/{name}/picture":           showSourcePicture,
		"POST /new-source/picker":               submitPicker,
		"GET /previews/{id}":                    showPreviewPage,
		"POST /previews/{id}":                   answerPointing,
		"GET /previews/{id}/picture":            showPreviewPicture,
		"GET /sources/{name}/overrides":         showOverrides,
		"POST /sources/{name}/overrides":        addOverride,
		"GET /sources/{name}/rules":             showRules,
		"POST /sources/{name}/rules":            addRule,
		"POST /sources/{name}/rules/remove":     removeRule,
		"POST /sources/{name}/overrides/remove": removeOverride,
		"GET /sources/{name}/pages":             showPages,

		"GET /page":                      showPage,
		"GET /sources/{name}/items/{id}": showItem,
		"GET /page/raw":                  downloadPage,
		"POST /page/visit":               visitPage,
		"POST /page/forget":              forgetPage,
		"POST /page/force":               forcePage,
		"POST /page/revisit":             setRevisit,

		"GET /search":                 showSearch,
		"GET /mirrors":                showMirrors,
		"POST /mirrors":               addMirror,
		"POST /mirrors/{name}/remove": removeMirror,
		"GET /events":                 showEvents,
		"GET /events/new":             showNewEvents,

		"GET /subscriptions":               showSubscriptions,
		"GET /new-subscription":            forEditors(showNewSubscription),
		"POST /new-subscription":           saveSubscription,
		"GET /subscriptions/{ref}":         showSubscription,
		"GET /subscriptions/{ref}/edit":    forEditors(showEditSubscription),
		"POST /subscriptions/{ref}/edit":   saveSubscription,
		"POST /subscriptions/{ref}/test":   testSubscription,
		"POST /subscriptions/{ref}/retry":  retrySubscription,
		"POST /subscriptions/{ref}/pause":  pauseSubscription,
		"POST /subscriptions/{ref}/rotate": rotateSecrets,
		"POST /subscriptions/{ref}/remove": removeSubscription,
		"POST /query/builder":              syncBuilder,
		"POST /tag/pause":                  pauseTagged,
		"POST /template/preview":           previewTemplate,
		"GET /query/preview":               showPreview,
		"GET /query/attributes":            showAttributes,
	} {
		mux.Handle(pattern, d.serve(signedIn(handle)))
	}
	return mux
}
