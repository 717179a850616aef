package sources

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/html"

	"github.com/freshet/freshet/internal/charset"
	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/extract/pick"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/browser"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/reach"
	"github.com/freshet/freshet/internal/ingest/render"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// The style sheets that are fetched for a preview.
const (
	maxSheets     = 20
	maxSheetBytes = 2 << 20
	sheetsTimeout = 5 * time.Second
)

// PreviewRequest asks how a source's own page reads under settings that are not saved yet.
type PreviewRequest struct {
	// Ref names a source. Without it, Address is that of one to be added.
	Ref, Address string
	Change
	// Stored takes the archive's copy, if there is one, so that no step is taken.
	Stored bool
}

// Preview is a page shown in the element picker. It is safe for concurrent use.
type Preview struct {
	// Problem says why there is no page. Picture is then a JPEG of where a step stopped, or nil.
	Problem  error
	Picture  []byte
	Warnings []*problem.Problem
	// Inert is the page with nothing that runs or loads. Each element has its number in data-freshet.
	Inert []byte

	input      extract.Input
	ignoreText []string
}

// Preview reads a source's own page, and keeps nothing. It takes the sign-in steps even if the site has refused them before.
func (svc Service) Preview(ctx context.Context, request PreviewRequest) (*Preview, error) {
	d, s, err := svc.sourceToPreview(ctx, request)
	if err != nil {
		return nil, err
	}
	var memory source.Memory
	if request.Ref != "" {
		if memory, err = d.Archive.Content.Memory(ctx, s.ID); err != nil {
			return nil, err
		}
	}
	profile := ingest.Profile(&s)
	profile.WasPublic = memory.Public
	session := svc.Fetcher.Session(profile)
	defer session.Close()

	p := &Preview{ignoreText: s.IgnoreText}
	if request.Stored {
		scope := s.Scope(memory.Landings)
		version, _, err := d.Archive.Content.Version(ctx, s.ID, scope.Home().Key(), 0)
		if err != nil || version.FileType != source.HTMLType {
			return p, err
		}
		p.input = extract.Input{URL: scope.Home(), Body: version.Body, ContentType: version.ContentType}
	} else if err := svc.fetchPreview(ctx, &s, session, memory.SignIn, p); err != nil {
		p.Problem = s.Credentials().RedactError(err)
		return p, ctx.Err()
	}
	page := pick.Parse(p.input.Body, p.input.ContentType)
	sheets := stylesheets(ctx, session, p.input.URL, page)
	if credentials := s.Credentials(); credentials != nil {
		p.input.Body = []byte(credentials.Redact(string(p.input.Body)))
		page = pick.Parse(p.input.Body, p.input.ContentType)
	}
	p.Inert = page.Inert(sheets)
	return p, nil
}

func (svc Service) sourceToPreview(ctx context.Context, request PreviewRequest) (d *service.Directory, s source.Source, err error) {
	choices, err := normalizeChoices(request.Choices)
	if err != nil {
		return nil, s, err
	}
	if request.Ref != "" {
		if d, s, err = svc.Source(ctx, service.Edit, request.Ref); err == nil {
			s, err = svc.withinRights(applyChoices(choices, request.Unset))(s)
		}
		return d, s, err
	}
	if d, err = svc.Directory(ctx, service.Edit); err == nil {
		choices.Kind, choices.Name = new(source.SinglePage), new("preview")
		s, err = svc.draft(ctx, d, request.Address, choices)
	}
	return d, s, err
}

// fetchPreview reads the page as a run would, with its scripts if they are needed.
func (svc Service) fetchPreview(ctx context.Context, s *source.Source, session *fetch.Session, signIn *source.SignInState, p *Preview) error {
	if signIn != nil && signIn.Refusal != nil {
		signIn = nil
	}
	warnings := new(ingest.Warnings)
	navigator, err := reach.Open(ctx, reach.Config{Source: s, Session: session, Browser: svc.Engine.Browser, Warnings: warnings, Stored: signIn})
	defer func() { p.Picture, p.Warnings = navigator.Picture(), source.Redact(s, warnings.Problems()) }()
	if err != nil {
		return err
	}
	response, err := session.Get(ctx, fetch.Request{URL: s.URL, MaxBytes: int64(s.MaxSize)})
	if err != nil {
		return err
	} else if response.Status >= http.StatusMultipleChoices {
		return ingest.ResponseFailure(response).Problem(s.URL.Key(), response.Status)
	}
	in := extract.Input{URL: response.URL, Body: response.Body, ContentType: response.Header.Get("Content-Type"), Shape: true}
	if filetype.Sniff(in.Body[:min(len(in.Body), filetype.SniffBytes)], in.ContentType, "") != source.HTMLType {
		return errNoPageToPoint
	}
	plain := extract.HTML(in)
	if p.input = in; detect.ErrorPage(plain) != nil {
		return nil // a bot check is never run
	}
	renderer := svc.Engine.Start(render.Config{Source: s, Session: session, Warnings: warnings, Started: svc.Clock.Now(), Reaches: func(weburl.URL) bool { return true }})
	defer renderer.Close()
	reading, err := renderer.Read(ctx, &render.Page{Input: in, Response: response, Plain: plain, Copy: new(source.Copy)})
	if err == nil && reading.Class.Browser {
		p.input.Body, p.input.ContentType = reading.HTML, browser.ContentType
	}
	return err
}

// stylesheets fetches those of a page, as far as they come in time. The page can be pointed at without.
func stylesheets(ctx context.Context, session *fetch.Session, address weburl.URL, page *pick.Page) map[string]string {
	ctx, cancel := context.WithTimeout(ctx, sheetsTimeout)
	defer cancel()
	base, links := page.Stylesheets()
	if resolved, err := address.Resolve(base); err == nil {
		address = resolved
	}
	var (
		fetches sync.WaitGroup
		texts   = make([]string, min(len(links), maxSheets))
	)
	for i := range texts {
		if sheet, err := address.Resolve(links[i]); err == nil {
			fetches.Go(func() {
				response, err := session.GetDirect(ctx, fetch.Request{URL: sheet, MaxBytes: maxSheetBytes})
				if err == nil && response.Status == http.StatusOK && strings.Contains(response.Header.Get("Content-Type"), "css") {
					texts[i] = string(charset.Decode(response.Body, ""))
				}
			})
		}
	}
	fetches.Wait()
	sheets := map[string]string{}
	for i, text := range texts {
		sheets[links[i]] = text
	}
	return sheets
}

// Point returns the selector of the element with a number, and the step that would use the element.
func (p *Preview) Point(number int) (selector string, step source.Step, err error) {
	page := pick.Parse(p.input.Body, p.input.ContentType)
	element := page.Node(number)
	if element == nil {
		return "", step, errNoPageToPoint
	}
	step = source.Step{Verb: source.Click, Target: page.Selector(element, true)}
	pressed := slices.ContainsFunc(element.Attr, func(a html.Attribute) bool {
		return a.Key == "type" && slices.Contains([]string{"submit", "button", "checkbox", "radio", "image"}, strings.ToLower(a.Val))
	})
	if element.Data == "select" {
		step.Verb = source.Choose
	} else if element.Data == "textarea" || element.Data == "input" && !pressed {
		step.Verb = source.Fill
	}
	return page.Selector(element, false), step, nil
}

// Compared is what a source would compare of a page.
type Compared struct {
	Text string
	// Selected and Ignored have, for each selector, the numbers of the nodes that it matches.
	Selected, Ignored [][]int
}

// Compare applies selectors to the page.
func (p *Preview) Compare(selects, ignores []string) (c Compared, err error) {
	in := p.input
	if in.Rules, err = extract.NewRules(selects, ignores, p.ignoreText); err != nil {
		return c, err
	}
	c.Text = maintext.RenderMain(extract.HTML(in).Blocks)
	c.Selected, c.Ignored = extract.Matches(in, selects), extract.Matches(in, ignores)
	return c, nil
}

var errNoPageToPoint = problem.Define(problem.Invalid, "no_page_to_point", problem.Text{
	EN: "there is no web page here to point at", IT: "qui non c’è una pagina web da indicare", RU: "здесь нет веб-страницы, на которой можно выбрать",
})
