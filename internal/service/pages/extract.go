package pages

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/reach"
	"github.com/freshet/freshet/internal/ingest/render"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// maxExtractSize bounds what Extract reads, after unpacking.
const maxExtractSize = 100 * source.MB

// Extraction is what Freshet sees in one page, file or feed.
type Extraction struct {
	Input    string   `json:"input"`
	Title    string   `json:"title,omitempty"`
	Language string   `json:"language,omitempty"`
	Text     string   `json:"text,omitempty"`
	Links    []string `json:"links,omitempty"`
	// Feeds are those that a page advertises.
	Feeds []string `json:"feeds,omitempty"`
	// Items has a page's main item first.
	Items []source.Item `json:"items,omitempty"`
	// Values are the attributes that a JSON document gives its events.
	Values   event.Attributes `json:"values,omitempty"`
	Warnings []string         `json:"warnings,omitempty"`
	// Problems are the Warnings in translatable form.
	Problems []*problem.Problem `json:"-"`
	// Rendering is set for a page that was fetched, and RenderingWhy if that was read both ways.
	Rendering    string `json:"rendering,omitempty"`
	RenderingWhy string `json:"rendering_why,omitempty"`
}

// ExtractOptions say how a page or a file is read.
type ExtractOptions struct {
	// Base is the address that relative links start from, in place of the page's own.
	Base string
	// Select, Ignore, IgnoreText and JQ are as in a source's settings.
	Select, Ignore, IgnoreText []string
	JQ                         string
	// Render applies to an address; a file's scripts are never run. Nil means auto.
	Render *source.Render
	// Request says how an address is asked for.
	Request Request
}

// Request holds the settings of a source that say how its address is asked for.
type Request struct {
	Headers []string         `json:"header,omitempty"`
	Method  *source.Method   `json:"method,omitempty"`
	Body    *string          `json:"body,omitempty"`
	SignIn  *string          `json:"sign_in,omitempty"`
	Steps   *string          `json:"steps,omitempty"`
	Proxy   *string          `json:"proxy,omitempty"`
	Timeout *source.Duration `json:"timeout,omitempty"`
}

// RequestIn picks them from a source's choices.
func RequestIn(c source.Choices) Request {
	return Request{Headers: c.Headers, Method: c.Method, Body: c.Body, SignIn: c.SignIn, Steps: c.Steps, Proxy: c.Proxy, Timeout: c.Timeout}
}

func (r Request) choices(mode *source.Render) source.Choices {
	return source.Choices{
		Kind: new(source.SinglePage), Render: mode,
		Headers: r.Headers, Method: r.Method, Body: r.Body, SignIn: r.SignIn, Steps: r.Steps, Proxy: r.Proxy, Timeout: r.Timeout,
	}
}

// Check reports what is wrong with the options, whatever they are used on.
func (o ExtractOptions) Check() error { return o.applyTo(new(extract.Input)) }

func (o ExtractOptions) applyTo(in *extract.Input) (err error) {
	if in.Rules, err = extract.RulesOf(&source.Settings{Select: o.Select, Ignore: o.Ignore, IgnoreText: o.IgnoreText, JQ: o.JQ}); err != nil {
		return source.Invalidf("%w", err)
	}
	if o.Base != "" {
		if in.URL, err = weburl.ParseTyped(o.Base); err != nil {
			return problem.In("url", err)
		}
	}
	return nil
}

// Extract reads a page or a file, which may be compressed with gzip, and touches no store. The name is for
// the record and its errors, and its extension helps to tell the type.
func (svc Service) Extract(ctx context.Context, name string, page io.Reader, options ExtractOptions) (Extraction, error) {
	body, err := readWhole(page)
	if err != nil {
		return Extraction{}, fmt.Errorf("%s: %w", name, err)
	}
	return extractBody(ctx, name, extract.Input{Body: body, FileType: typeOf(nil, body, name)}, options, func(in extract.Input) (*extract.Document, error) { return extract.HTML(in), nil })
}

// ExtractURL fetches a page and reads it. It touches no store.
func (svc Service) ExtractURL(ctx context.Context, address string, options ExtractOptions) (Extraction, error) {
	addresses, err := service.AddressVariants(address)
	if err != nil {
		return Extraction{}, err
	}
	s, err := source.New(addresses[0], options.Request.choices(options.Render))
	if err != nil {
		return Extraction{}, err
	}
	if err := cmp.Or(svc.Caller.May(service.Edit), svc.Caller.MayChoose(&s.Chosen), svc.RefusePrivate(ctx, s.URL)); err != nil {
		return Extraction{}, err
	}
	s.Guarded = svc.Guarded()
	session := svc.Fetcher.Session(ingest.Profile(&s))
	defer session.Close()
	warnings := new(ingest.Warnings)
	if _, err := reach.Open(ctx, reach.Config{Source: &s, Session: session, Browser: svc.Engine.Browser, Warnings: warnings}); err != nil {
		return Extraction{}, err
	}
	response, err := session.Get(ctx, fetch.Request{URL: s.URL, MaxBytes: int64(maxExtractSize)})
	if err != nil {
		return Extraction{}, problem.Errorf(problem.Unreachable, "%w", err)
	}
	name := service.WithoutCredentials(address)
	if response.Status >= http.StatusMultipleChoices {
		return Extraction{}, problem.Errorf(problem.Unreachable, "%w", ingest.ErrAnswered.With(name, ingest.StatusText(response.Status)))
	}
	in := extract.Input{URL: response.URL, ContentType: response.Header.Get("Content-Type")}
	if in.Body, err = readWhole(bytes.NewReader(response.Body)); err != nil {
		return Extraction{}, fmt.Errorf("%s: %w", name, err)
	}
	in.FileType = typeOf(response.Header, in.Body, response.URL.Path())
	var class source.Rendering
	terms := render.Config{Source: &s, Session: session, Warnings: warnings, Started: svc.Clock.Now()}
	record, err := extractBody(ctx, name, in, options, func(in extract.Input) (page *extract.Document, err error) {
		if page, class, err = svc.Engine.Preview(ctx, terms, response, in); err == nil && class.Browser {
			for i := range page.Links {
				page.Links[i].URL = page.Links[i].URL.AsPage()
			}
		}
		return page, err
	})
	record.Problems, record.Warnings = append(record.Problems, warnings.Problems()...), append(record.Warnings, warnings.Lines()...)
	record.Rendering, record.RenderingWhy = renderingName(class.Browser), class.Evidence
	return source.Redact(&s, record), s.Credentials().RedactError(err)
}

func readWhole(r io.Reader) ([]byte, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		r = unpacked
	}
	body, err := io.ReadAll(io.LimitReader(r, int64(maxExtractSize)+1))
	if err == nil && len(body) > int(maxExtractSize) {
		err = fmt.Errorf("it is over the limit of %s", maxExtractSize)
	}
	return body, err
}

// typeOf takes markup that nothing labels or names for HTML, as a fragment may start with anything.
func typeOf(header http.Header, body []byte, name string) string {
	head, name := body[:min(len(body), filetype.SniffBytes)], strings.TrimSuffix(name, ".gz")
	fileType := filetype.Of(header, head, name)
	if fileType == "gz" { // the body has been unpacked
		fileType = filetype.Sniff(head, "", name)
	}
	unnamed := header.Get("Content-Type") == "" && filetype.ByExtension(name) == ""
	if extension := strings.ToLower(path.Ext(name)); unnamed && strings.Contains(extension, "htm") && fileType != "pdf" ||
		unnamed && slices.Contains([]string{"txt", "csv", "tsv"}, fileType) && markup().Match(head) {
		return source.HTMLType
	}
	return fileType
}

var markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[a-zA-Z!][^<>@]*>`) })

func extractBody(ctx context.Context, name string, in extract.Input, options ExtractOptions, readPage func(extract.Input) (*extract.Document, error)) (Extraction, error) {
	if err := options.applyTo(&in); err != nil {
		return Extraction{}, err
	}
	if len(bytes.TrimSpace(in.Body)) == 0 {
		return Extraction{}, fmt.Errorf("%s is empty", name)
	}
	if options.JQ == "" && feed.Is(in.Body) {
		return extractFeed(name, in)
	}
	if err := in.Rules.Misfit(in.FileType); err != nil {
		return Extraction{}, fmt.Errorf("%s: %w", name, err)
	}
	if in.FileType != source.HTMLType {
		readPage = func(in extract.Input) (*extract.Document, error) { return extract.Read(ctx, in) }
	}
	page, err := readPage(in)
	if err != nil {
		return Extraction{}, fmt.Errorf("%s: %w", name, err)
	}
	if page.Unread != nil {
		return Extraction{}, errUnread.With(name, page.Unread)
	}
	record := Extraction{
		Input: name, Title: page.Title, Language: page.Language, Feeds: page.Feeds, Items: page.Items, Values: page.Values,
		Text: maintext.RenderMain(page.Blocks), Problems: page.Warnings, Warnings: problem.Lines(page.Warnings),
	}
	for _, link := range page.Links {
		record.Links = append(record.Links, link.URL.String())
	}
	return record, nil
}

func extractFeed(name string, in extract.Input) (Extraction, error) {
	parsed, err := feed.Parse(in.Body, in.ContentType, in.URL)
	if err != nil {
		return Extraction{}, fmt.Errorf("%s: %w", name, err)
	}
	return Extraction{Input: name, Title: parsed.Title, Language: parsed.Language, Items: parsed.Items, Problems: parsed.Warnings, Warnings: problem.Lines(parsed.Warnings)}, nil
}

// ErrSignInRefused says that a site did not take what the sign-in steps filled in.
var ErrSignInRefused = reach.ErrRefused

var errUnread = problem.Define(problem.NotFound, "unread",
	problem.Text{EN: "{1} was not read, as {2}", IT: "{1} non è stato letto: {2}", RU: "{1} не прочитан: {2}"},
	problem.Remedy{EN: "as a source it is compared by its bytes", IT: "come fonte è confrontato byte per byte", RU: "как источник он сравнивается побайтно"})
