// Package render decides which pages need a browser, and reads those in one.
package render

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/browser"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/render/model"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// ErrNoBrowser is the failure of a page that needs a browser where there is none.
var ErrNoBrowser error = errNoBrowser.With(browser.ErrUnavailable)

const (
	installBrowser = "install Chromium (on Debian: apt install chromium-headless-shell), or name a browser with --browser"
)

// Engine is the browser, and the optional language model that judges comparisons. Either may be nil.
type Engine struct {
	Browser *browser.Pool
	Model   *model.Client
}

// Config holds what a Renderer needs from its run.
type Config struct {
	Source   *source.Source
	Session  *fetch.Session
	Warnings *ingest.Warnings
	Started  time.Time
	// Allow may refuse a request that a page's scripts make. It may be nil.
	Allow func(context.Context, weburl.URL) error
	// Reaches reports whether a link is one that the run would follow.
	Reaches func(weburl.URL) bool
}

// Renderer reads the pages of one run. It is safe for concurrent use once Remember has been told of the stored pages.
type Renderer struct {
	Config
	tabs    *browser.Session // nil where there is no browser
	judge   judge
	classes classes
}

// Start returns the Renderer of a run. The caller closes it.
func (e Engine) Start(config Config) *Renderer {
	r := &Renderer{Config: config}
	if e.Browser != nil {
		r.tabs, r.judge.model = e.Browser.Session(config.Session), e.Model
	}
	return r
}

// Close gives back the run's tabs.
func (r *Renderer) Close() {
	if r.tabs != nil {
		r.tabs.Close()
	}
}

// Renders reports whether a page may be read in a browser.
func (r *Renderer) Renders(address weburl.URL) bool {
	return r.tabs != nil && r.Source.RenderOf(address) != source.RenderNever
}

// Page is a page that has been downloaded.
type Page struct {
	Input    extract.Input
	Response *fetch.Response
	// Plain is the page without its scripts, extracted with its shape.
	Plain *extract.Document
	// Copy is the archive's record, and Stored reads the body that it describes.
	Copy   *source.Copy
	Stored func() (*extract.Document, error)
	// SameBody is true if the body is the stored one, and Forced if robots.txt does not bind the page.
	SameBody, Forced bool
}

// Reading says how a page is read. Its other fields are set if it was rendered, if only to compare.
type Reading struct {
	Class    source.Rendering
	Rendered *extract.Document
	HTML     []byte
	// Lost are the page's failed requests, and LostHere those of them to its own site.
	Lost, LostHere []browser.Loss
}

// Read decides how a page is read, and renders it if that is called for. An error fails the page.
func (r *Renderer) Read(ctx context.Context, p *Page) (Reading, error) {
	if p.Response.Rendered {
		return Reading{Class: source.Rendering{Browser: true, Basis: source.BySteps}, Rendered: p.Plain, HTML: p.Input.Body}, nil
	}
	if r.Source.RenderOf(p.Input.URL) == source.RenderNever {
		return Reading{}, nil
	}
	reading, err := r.classify(ctx, p)
	if class := reading.Class; err == nil && class.Browser && reading.Rendered == nil {
		reading, err = r.render(ctx, p)
		reading.Class = class
	}
	return reading, err
}

// AsStored reads a page in the way that its stored body was, so that the two can be compared. It is nil if that fails.
func (r *Renderer) AsStored(ctx context.Context, p *Page) *extract.Document {
	lost, rendered := r.classes.rendered[xxh3.HashString(p.Input.URL.Key())]
	if !rendered || p.Response.Rendered {
		return p.Plain
	}
	if reading, err := r.render(ctx, p); err == nil && len(reading.LostHere) <= lost {
		return reading.Rendered
	}
	return nil
}

// render runs a page's scripts. A shell that has lost a request and stays empty has failed.
func (r *Renderer) render(ctx context.Context, p *Page) (Reading, error) {
	if r.tabs == nil {
		return Reading{}, ErrNoBrowser
	}
	address, shell := p.Input.URL, isShell(p.Plain)
	read := func(html []byte) *extract.Document {
		return extract.HTML(extract.Input{Body: html, ContentType: browser.ContentType, URL: address, Rules: p.Input.Rules})
	}
	page := browser.Page{URL: address, Response: p.Response, Timeout: time.Duration(r.Source.Timeout), MaxBytes: int64(r.Source.MaxSize)}
	if r.watchesRoute(address) {
		page.URL = r.Source.URL
	}
	if !p.Forced {
		page.Allow = r.Allow
	}
	if shell {
		page.Blank = func(html []byte) bool { return staysBlank(p.Plain, read(html)) }
	}
	document, err := r.tabs.Render(ctx, page)
	if err != nil {
		return Reading{}, err
	}
	reading := Reading{Rendered: read(document.HTML), HTML: document.HTML, Lost: document.Lost}
	for _, loss := range document.Lost {
		if browser.SameSite(loss.URL, address) {
			reading.LostHere = append(reading.LostHere, loss)
		}
	}
	if len(reading.Lost) > 0 && shell && len(reading.Rendered.Items) <= len(p.Plain.Items) {
		if bad := slices.IndexFunc(reading.LostHere, isTransient); bad >= 0 && LooksEmpty(reading.Rendered) {
			return Reading{}, Incomplete(reading.LostHere[bad:])
		}
		if staysBlank(p.Plain, reading.Rendered) {
			return Reading{}, Incomplete(slices.Concat(reading.LostHere, reading.Lost))
		}
	}
	return reading, nil
}

// watchesRoute reports whether the source is one page, given with a route.
func (r *Renderer) watchesRoute(address weburl.URL) bool {
	return r.Source.Kind == source.SinglePage && r.Source.URL.IsRoute() && address.Key() == r.Source.URL.Key()
}

func isTransient(loss browser.Loss) bool { return loss.Passing }

// Incomplete is the failure of a page that lacks what the first of its lost requests would have brought.
func Incomplete(lost []browser.Loss) error {
	return errIncomplete.With(lost[0].Err)
}

// Preview reads one page that belongs to no run, as a first run would. It returns the reading that counts.
func (e Engine) Preview(ctx context.Context, config Config, response *fetch.Response, in extract.Input) (*extract.Document, source.Rendering, error) {
	in.Shape, config.Reaches = true, func(weburl.URL) bool { return true }
	plain := extract.HTML(in)
	if detect.ErrorPage(plain) != nil {
		return plain, source.Rendering{}, nil
	}
	r := e.Start(config)
	defer r.Close()
	reading, err := r.Read(ctx, &Page{Input: in, Response: response, Plain: plain, Copy: new(source.Copy)})
	for _, loss := range reading.LostHere {
		r.Warnings.Add("", errRequestLost.With(loss.Err))
	}
	switch always := r.Source.Render == source.RenderAlways; {
	case always && r.tabs == nil:
		return nil, reading.Class, ErrNoBrowser
	case always && err != nil, ctx.Err() != nil:
		return nil, reading.Class, cmp.Or(ctx.Err(), err)
	case err != nil:
		r.Warnings.Add("", errNotRun.With(err))
		return plain, source.Rendering{}, nil
	case reading.Class.Browser:
		return reading.Rendered, reading.Class, nil
	}
	return plain, reading.Class, nil
}

var (
	// GetBrowser is the remedy for whatever needs a browser.
	GetBrowser = problem.Remedy{
		EN: "install Chromium on the server", IT: "installa Chromium sul server", RU: "установите Chromium на сервере", CLI: installBrowser,
	}
	errNothingRenders = problem.Define(problem.Unavailable, "nothing_renders", problem.Text{
		EN: "{--render always} has no effect without a browser",
		IT: "{--render always} non ha effetto senza un browser",
		RU: "{--render always} не действует без браузера",
	}, GetBrowser)
	errLooksEmpty = problem.Define(problem.Unavailable, "looks_empty", problem.Text{
		EN: "it looks empty without its scripts, and there is no browser to run them",
		IT: "sembra vuota senza i suoi script, e non c’è un browser per eseguirli",
		RU: "без скриптов она выглядит пустой, а браузера для их запуска нет",
	}, GetBrowser)
)

var (
	errNoBrowser = problem.Phrase("browser_absent", problem.Text{
		EN: "{1}, as there is none",
		IT: "{1}, perché non ce n’è uno",
		RU: "{1}, так как его нет",
	}, GetBrowser)
	errIncomplete = problem.Phrase("scripts_incomplete", problem.Text{
		EN: "its scripts did not get what they asked for: {1}",
		IT: "i suoi script non hanno ottenuto ciò che chiedevano: {1}",
		RU: "её скрипты не получили того, что запрашивали: {1}",
	})
	errRequestLost = problem.Phrase("script_request_failed", problem.Text{
		EN: "a request of its scripts failed: {1}",
		IT: "una richiesta dei suoi script non è riuscita: {1}",
		RU: "запрос её скриптов не удался: {1}",
	})
	errNotRun = problem.Phrase("scripts_not_run", problem.Text{
		EN: "its scripts were not run: {1}",
		IT: "i suoi script non sono stati eseguiti: {1}",
		RU: "её скрипты не запускались: {1}",
	})
	errReadPlain = problem.Phrase("read_without_scripts", problem.Text{
		EN: "it was read without its scripts, as {1}",
		IT: "è stata letta senza i suoi script: {1}",
		RU: "она прочитана без скриптов: {1}",
	})
	errModelSpent = problem.Phrase("model_spent", problem.Text{
		EN: "the model had its {1} questions for this run, so word overlap decided which other pages need a browser",
		IT: "il modello ha esaurito le {1} domande di questa esecuzione, quindi per le altre pagine il browser è stato deciso confrontando le parole",
		RU: "вопросы к модели на этот запуск ({1}) исчерпаны, поэтому нужен ли браузер остальным страницам, решило сравнение слов",
	})
	errModelFailed = problem.Phrase("model_failed", problem.Text{
		EN: "the model failed ({1}), so word overlap decided which pages need a browser",
		IT: "il modello non ha funzionato ({1}), quindi il browser è stato deciso confrontando le parole",
		RU: "модель не сработала ({1}), поэтому нужен ли страницам браузер, решило сравнение слов",
	}, problem.Remedy{
		EN: "check the server's FRESHET_AI_URL, _MODEL and _KEY",
		IT: "controlla FRESHET_AI_URL, _MODEL e _KEY sul server",
		RU: "проверьте FRESHET_AI_URL, _MODEL и _KEY на сервере",
	})
)
