package api

import (
	"bytes"
	"context"
	"encoding/json"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/source"
)

// publication is a request in any mode of the HTTP binding of CloudEvents: structured, batched or binary.
type publication struct {
	RawBody []byte `contentType:"application/cloudevents+json"`
	header  http.Header
}

// Resolve keeps the headers, as any of them may be an attribute.
func (p *publication) Resolve(c huma.Context) []error {
	request, _ := humago.Unwrap(c)
	p.header = request.Header
	return nil
}

func publishRoute(r router) {
	handle(r, route{id: "publish-events", pattern: "POST /events", status: http.StatusAccepted,
		summary: "Publish a CloudEvent of your own, structured or in ce- headers, or a batch"},
		func(ctx context.Context, a *app.App, in *publication) (*reply[service.Listing[events.Published]], error) {
			events, err := in.events()
			if err != nil {
				return nil, err
			}
			return whole(a.Events.Publish(ctx, events))
		})
	r.api.OpenAPI().Paths["/events"].Post.RequestBody.Required = false // an event in headers need have no data
}

// events returns each event in the JSON format.
func (p *publication) events() (events []json.RawMessage, err error) {
	mediaType, _, _ := mime.ParseMediaType(p.header.Get("Content-Type")) // a wrong one is none
	switch {
	case p.header.Get("Ce-Specversion") != "" && !strings.HasPrefix(mediaType, "application/cloudevents"):
		structured, err := p.fromHeaders(mediaType)
		return []json.RawMessage{structured}, err
	case !bytes.HasPrefix(bytes.TrimSpace(p.RawBody), []byte("[")):
		return []json.RawMessage{p.RawBody}, nil
	case json.Unmarshal(p.RawBody, &events) != nil:
		return nil, source.Invalidf("the batch is not a valid JSON array")
	}
	return events, nil
}

// fromHeaders reads the binary mode, in which the SDKs send unless they are told otherwise.
func (p *publication) fromHeaders(mediaType string) (json.RawMessage, error) {
	members := map[string]any{}
	for header, values := range p.header {
		if name, found := strings.CutPrefix(strings.ToLower(header), "ce-"); found {
			// The binding has values percent-encoded, but not every SDK does that.
			if members[name] = values[0]; strings.Contains(values[0], "%") {
				if decoded, err := url.PathUnescape(values[0]); err == nil {
					members[name] = decoded
				}
			}
		}
	}
	switch isText := strings.HasPrefix(mediaType, "text/") && mediaType != "text/json"; {
	case len(p.RawBody) == 0:
	case !isText && json.Valid(p.RawBody):
		members["data"] = json.RawMessage(p.RawBody)
	case !strings.HasSuffix(mediaType, "json") && utf8.Valid(p.RawBody):
		members["data"] = string(p.RawBody)
	default:
		return nil, source.Invalidf("the body is not what can be matched: send valid JSON, or text in UTF-8 as text/plain")
	}
	return json.Marshal(members)
}
