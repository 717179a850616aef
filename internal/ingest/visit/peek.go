package visit

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"sync"

	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/ingest/render"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// SampledPages is how many stored pages are asked about the state of the whole site.
const SampledPages = 3

// Stored returns a page as the archive has it, under today's rules.
func (v *Visitor) Stored(ctx context.Context, address weburl.URL) (*extract.Document, error) {
	_, document, err := v.extractStored(ctx, address)
	return document, err
}

func (v *Visitor) extractStored(ctx context.Context, address weburl.URL) (source.Version, *extract.Document, error) {
	version, found, err := v.job.Archive.Version(ctx, v.job.Source.ID, address.Key(), 0)
	if !found { // it has just given way to a duplicate
		return version, &extract.Document{}, err
	}
	in := extract.Input{Body: version.Body, ContentType: version.ContentType, FileType: version.FileType, URL: address, Rules: v.rules}
	document, err := extract.Read(ctx, in)
	return version, document, err
}

// Fetch reads a page without visiting it: nothing is saved. It returns nil unless the address itself answers with a body.
func (v *Visitor) Fetch(ctx context.Context, address weburl.URL) *extract.Document {
	return v.documentIn(ctx, address, v.ask(ctx, address))
}

func (v *Visitor) documentIn(ctx context.Context, address weburl.URL, response *fetch.Response) *extract.Document {
	if response == nil || response.Status != http.StatusOK {
		return nil
	}
	in := v.inputOf(address, response)
	// Reading a long PDF again takes seconds.
	if c, _ := v.comparing.Load(address.Key()); c != nil && bytes.Equal(c.(*Content).Body, in.Body) {
		return c.(*Content).Document
	}
	if in.FileType = filetype.Of(response.Header, in.Body[:min(len(in.Body), filetype.SniffBytes)], address.Path()); in.FileType != source.HTMLType {
		file, _ := extract.Read(ctx, in) // it fails only as the run ends
		return file
	}
	plain := extract.HTML(in)
	if detect.IsBotCheck(plain) {
		return plain
	}
	return v.Renderer.AsStored(ctx, &render.Page{Input: in, Response: response, Plain: plain})
}

func (v *Visitor) inputOf(address weburl.URL, response *fetch.Response) extract.Input {
	return extract.Input{Body: response.Body, ContentType: response.Header.Get("Content-Type"), URL: address, Rules: v.rules}
}

// ask returns what the address itself answers, or nil.
func (v *Visitor) ask(ctx context.Context, address weburl.URL) *fetch.Response {
	if v.robots.Permit(ctx, address) != nil {
		return nil
	}
	response, err := v.session.Get(ctx, fetch.Request{
		URL: address, MaxBytes: int64(v.job.Source.MaxSize), Follow: func(hop fetch.Hop) bool { return hop.To.Key() == address.Key() },
	})
	if err != nil {
		return nil
	}
	return response
}

// unknownAddress is what the site answers for an address that cannot exist, asked at most once in a run.
type unknownAddress struct {
	once sync.Once
	// page is nil for a site that answers 404, as it should. notFound then reads that answer, which few runs need.
	page     *extract.Document
	notFound func() *extract.Document
	// target is the key of the address to which the site redirects instead, if it does.
	target string
}

// Unknown returns what the site answers with status 200 for an address that cannot exist, or nil.
func (v *Visitor) Unknown(ctx context.Context) *extract.Document { return v.askUnknown(ctx).page }

// NotFoundPage returns what the site answers with status 404 for an address that cannot exist, or nil.
func (v *Visitor) NotFoundPage(ctx context.Context) *extract.Document {
	if read := v.askUnknown(ctx).notFound; read != nil {
		return read()
	}
	return nil
}

func (v *Visitor) askUnknown(ctx context.Context) *unknownAddress {
	u := &v.unknown
	u.once.Do(func() {
		address, err := v.Bounds.Home.Resolve(fmt.Sprintf("%sfreshet-no-such-page-%x", v.Bounds.Scope.Folder(), v.job.Source.ID))
		if err != nil {
			return
		}
		switch response := v.ask(ctx, address); {
		case response == nil:
		case !response.Location.IsZero():
			u.target = response.Location.Key()
		case response.Status == http.StatusNotFound:
			u.notFound = sync.OnceValue(func() *extract.Document { return extract.HTML(v.inputOf(address, response)) })
		default:
			u.page = v.documentIn(ctx, address, response)
		}
	})
	return u
}

// detour records whether the sampled pages all redirect to one address. It is checked at most once in a run.
type detour struct {
	once sync.Once
	// path leaves out the query, which often names the page to come back to.
	path  string
	pages int
}

// Diverted returns how many sampled pages were seen to redirect to the target, or 0 if one does not.
func (v *Visitor) Diverted(ctx context.Context, target weburl.URL) int {
	d := &v.detour
	d.once.Do(func() {
		sample := v.Evidence.Sample()
		for _, address := range sample[:min(len(sample), SampledPages)] {
			response := v.ask(ctx, address)
			if response == nil || response.Location.IsZero() || d.pages > 0 && response.Location.Path() != d.path {
				d.pages = 0
				return
			}
			d.path, d.pages = response.Location.Path(), d.pages+1
		}
	})
	if d.path != target.Path() {
		return 0
	}
	return d.pages
}
