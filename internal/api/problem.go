package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/freshet/freshet/internal/problem"
)

func newProblem(status int, detail string) *huma.ErrorModel {
	return &huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: detail}
}

func writeProblem(w http.ResponseWriter, p *huma.ErrorModel) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // the client has gone
}

// problemOf sorts an error of app. The cause of an unforeseen one may name the machine's
// files and servers, so it goes to the log alone.
func (s *server) problemOf(ctx context.Context, err error) *huma.ErrorModel {
	if known, ok := errors.AsType[*huma.ErrorModel](err); ok {
		return known
	}
	status := problem.ClassOf(err).HTTPStatus()
	if status >= http.StatusInternalServerError && ctx.Err() == nil {
		s.Log.Error("a request failed", "error", err)
	}
	if status == http.StatusInternalServerError {
		return newProblem(status, "the request could not be carried out: the server's log has the cause")
	}
	return newProblem(status, wording.Text(err))
}

// wording names the fields of a request as they are in JSON.
var wording = problem.Wording{Field: func(field problem.Field, value string) string {
	if value == "" {
		return field.JSON()
	}
	return field.JSON() + "=" + value
}}

// spellOut puts the cause of a request that could not be read into the problem's detail, where
// people look, and leaves out the echo of the body, which may hold a secret.
func spellOut(_ huma.Context, _ string, value any) (any, error) {
	if p, ok := value.(*huma.ErrorModel); ok && len(p.Errors) > 0 {
		var causes []string
		for _, e := range p.Errors {
			e.Value = nil
			causes = append(causes, strings.TrimPrefix(e.Location+": "+e.Message, ": "))
		}
		p.Detail = strings.Join(causes, "; ")
	}
	return value, nil
}
