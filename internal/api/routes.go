package api

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
)

const prefix = "/api/v1"

// router registers the operations of one part of the API.
type router struct {
	*server
	api huma.API
	tag string
}

func (r router) tagged(tag string) router {
	r.tag = tag
	return r
}

func (s *server) routes() http.Handler {
	config := huma.DefaultConfig("Freshet", s.Version)
	config.Info.Description = "Sources, pages, events and subscriptions of a Freshet installation. Errors are RFC 9457 problems."
	config.Servers = []*huma.Server{{URL: prefix}}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	// No page of documentation, which would load scripts from elsewhere, and no $schema in answers.
	config.DocsPath, config.SchemasPath, config.OpenAPIPath, config.CreateHooks = "", "", "", nil
	strict := huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: decodeStrictly}
	// The last two are what curl and fetch call a body unless they are told better.
	config.Formats = map[string]huma.Format{"application/json": strict, "json": strict, "application/x-www-form-urlencoded": strict, "text/plain": strict}
	config.Transformers = []huma.Transformer{spellOut}
	config.RejectUnknownQueryParameters = true

	mux := http.NewServeMux()
	r := router{server: s, api: humago.NewWithPrefix(mux, prefix, config)}
	sourceRoutes(r.tagged("Sources"))
	runRoutes(r.tagged("Runs"))
	pageRoutes(r.tagged("Pages"))
	eventRoutes(r.tagged("Events"))
	searchRoutes(r.tagged("Data"))
	exportRoutes(r.tagged("Data"))
	mirrorRoutes(r.tagged("Data"))
	subscriptionRoutes(r.tagged("Subscriptions"))
	tokenRoutes(r.tagged("Access"))
	describe(r.tagged("Access"))
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if handler, pattern := mux.Handler(request); pattern == "" {
			handler.ServeHTTP(&refusal{ResponseWriter: w}, request)
			return
		}
		request.Header.Del("Accept") // or an answer would be labelled with a format that is only for reading bodies
		mux.ServeHTTP(w, request)
	})
}

// refusal turns the router's own 404 and 405 into problems.
type refusal struct{ http.ResponseWriter }

func (r *refusal) WriteHeader(status int) {
	detail := "there is no such route: " + prefix + "/openapi.json lists them"
	if status == http.StatusMethodNotAllowed {
		detail = "this route takes only " + r.Header().Get("Allow")
	}
	writeProblem(r.ResponseWriter, newProblem(status, detail))
}

func (*refusal) Write(p []byte) (int, error) { return len(p), nil }

// route describes an operation, such as "GET /sources".
type route struct {
	id, pattern, summary string
	// status is that of success, if it is neither 200 nor, without a body, 204.
	status int
	// produces lists the content types of an answer that is not JSON.
	produces []string
}

// handle registers an operation, which gets Freshet with the caller's rights.
func handle[I, O any](r router, spec route, operation func(context.Context, *app.App, *I) (*O, error)) {
	method, path, _ := strings.Cut(spec.pattern, " ")
	op := huma.Operation{
		OperationID: spec.id, Method: method, Path: path, Summary: spec.summary, Tags: []string{r.tag}, DefaultStatus: spec.status,
		MaxBodyBytes: maxBodyBytes, BodyReadTimeout: bodyTimeout,
		SkipValidateBody: true, // app has the rules, and words them better
	}
	if spec.produces != nil {
		success := &huma.Response{Description: "OK", Content: map[string]*huma.MediaType{}}
		for _, contentType := range spec.produces {
			success.Content[contentType] = &huma.MediaType{}
		}
		op.Responses = map[string]*huma.Response{"200": success}
	}
	huma.Register(r.api, op, func(ctx context.Context, in *I) (*O, error) {
		out, err := operation(ctx, visitorOf(ctx).app, in)
		if err != nil {
			return nil, r.problemOf(ctx, err)
		}
		return out, nil
	})
}

// reply is an answer that is one JSON value.
type reply[T any] struct{ Body T }

func replying[T any](value T, err error) (*reply[T], error) { return &reply[T]{value}, err }

// whole is the answer with all that an operation has done.
func whole[T any](items []T, err error) (*reply[service.Listing[T]], error) {
	return replying(service.Listing[T]{Items: append([]T{}, items...)}, err)
}

type nothing = struct{}

// Part asks for a part of a list. Like Named, it is exported so that it can be embedded in a request.
type Part struct {
	Cursor string `query:"cursor" doc:"The next of the part before."`
	Limit  int    `query:"limit" minimum:"0" doc:"At most 1000. Default: 100."`
}

// partOf is the answer with a part of a list that is short enough to be read whole. The keys order it.
func partOf[T any](p Part, items []T, err error, key func(T) string) (*reply[service.Listing[T]], error) {
	if err != nil {
		return nil, err
	}
	return replying(service.Paginate(items, key, p.Cursor, p.Limit))
}

// descending is a key that puts the highest number first.
func descending(n int) string { return fmt.Sprintf("%020d", math.MaxInt-n) }

// Named is a request about one source, subscription or token.
type Named struct {
	Name string `path:"name"`
}

// describe serves the OpenAPI document. It comes last, when all is registered.
func describe(r router) {
	type document struct {
		ContentType string `header:"Content-Type"`
		Body        []byte
	}
	var (
		encoded []byte
		err     error
	)
	handle(r, route{id: "describe", pattern: "GET /openapi.json", summary: "This document", produces: []string{"application/json"}},
		func(context.Context, *app.App, *nothing) (*document, error) {
			return &document{"application/json", encoded}, err
		})
	// Later versions add fields, and an event has one for each attribute.
	for _, schema := range r.api.OpenAPI().Components.Schemas.Map() {
		if schema.AdditionalProperties == false {
			schema.AdditionalProperties = nil
		}
	}
	encoded, err = json.Marshal(r.api.OpenAPI())
}
