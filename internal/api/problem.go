package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/source"
)

// problem is an error as RFC 9457 has it.
type problem = huma.ErrorModel

func newProblem(status int, detail string) *problem {
	return &problem{Status: status, Title: http.StatusText(status), Detail: detail}
}

func writeProblem(w http.ResponseWriter, p *problem) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // the client has gone
}

// problemOf sorts an error of app. The cause of an unforeseen one may name the machine's
// files and servers, so it goes to the log alone.
func (s *server) problemOf(ctx context.Context, err error) *problem {
	var known *problem
	switch {
	case errors.As(err, &known):
		return known
	case errors.Is(err, app.ErrUnknownToken):
		return newProblem(http.StatusUnauthorized, err.Error())
	case errors.Is(err, app.ErrTooManySignIns):
		return newProblem(http.StatusTooManyRequests, err.Error())
	case errors.As(err, new(app.ForbiddenError)):
		return newProblem(http.StatusForbidden, err.Error())
	case errors.As(err, new(app.NotFoundError)):
		return newProblem(http.StatusNotFound, err.Error())
	case errors.Is(err, source.ErrRunning):
		return newProblem(http.StatusConflict, err.Error())
	case errors.As(err, new(source.InvalidError)), errors.As(err, new(app.UnreachableError)):
		return newProblem(http.StatusUnprocessableEntity, err.Error())
	}
	if ctx.Err() == nil {
		s.Log.Error("a request failed", "error", err)
	}
	if errors.As(err, new(app.DownError)) {
		return newProblem(http.StatusServiceUnavailable, "the catalog is down, and this needs it: try again later; the server's log has the cause")
	}
	return newProblem(http.StatusInternalServerError, "the request could not be carried out: the server's log has the cause")
}

// spellOut puts the cause of a request that could not be read into the problem's detail, where
// people look, and leaves out the echo of the body, which may hold a secret.
func spellOut(_ huma.Context, _ string, value any) (any, error) {
	if p, ok := value.(*problem); ok && len(p.Errors) > 0 {
		var causes []string
		for _, e := range p.Errors {
			e.Value = nil
			causes = append(causes, strings.TrimPrefix(e.Location+": "+e.Message, ": "))
		}
		p.Detail = strings.Join(causes, "; ")
	}
	return value, nil
}
