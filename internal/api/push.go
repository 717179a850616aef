package api

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service/pushes"
	"github.com/freshet/freshet/internal/service/subscriptions"
)

const maxHubRequestBytes = 16 << 10

// pushRoutes are for other servers, which have no token: each request proves itself in its own way.
func (s *server) pushRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET "+pushes.CallbackPath+"{token}", s.verifyIntent)
	mux.HandleFunc("POST "+pushes.CallbackPath+"{token}", s.receivePush)
	mux.HandleFunc("POST "+subscriptions.HubPath, s.askHub)
	mux.HandleFunc("POST "+pushes.InboxPath, s.receiveActivity)
	mux.HandleFunc("GET "+pushes.ActorPath, func(w http.ResponseWriter, r *http.Request) {
		actor, err := s.app.Pushes.Actor(r.Context())
		s.document(w, r, pushes.ActivityContentType, actor, err)
	})
	mux.HandleFunc("GET "+pushes.OutboxPath, func(w http.ResponseWriter, r *http.Request) {
		outbox, err := s.app.Pushes.Outbox(r.Context())
		s.document(w, r, pushes.ActivityContentType, outbox, err)
	})
	mux.HandleFunc("GET /.well-known/webfinger", func(w http.ResponseWriter, r *http.Request) {
		answer, err := s.app.Pushes.WebFinger(r.Context(), r.URL.Query().Get("resource"))
		s.document(w, r, "application/jrd+json", answer, err)
	})
}

// bodyReader puts off reading a body until its sender is known to be expected.
func bodyReader(w http.ResponseWriter, r *http.Request, limit int64) func() ([]byte, error) {
	return func() ([]byte, error) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
		if errors.As(err, new(*http.MaxBytesError)) {
			return nil, newProblem(http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over the limit of %d bytes", limit))
		} else if err != nil {
			return nil, newProblem(http.StatusBadRequest, "the body broke off: send it again")
		}
		return body, nil
	}
}

// accept answers a request whose only result is that it was taken.
func (s *server) accept(w http.ResponseWriter, r *http.Request, err error) {
	if err != nil {
		writeProblem(w, s.problemOf(r.Context(), err))
		return
	}
	w.WriteHeader(http.StatusAccepted)
}

// document answers with a body that is never to be cached.
func (s *server) document(w http.ResponseWriter, r *http.Request, contentType string, body []byte, err error) {
	if err != nil {
		writeProblem(w, s.problemOf(r.Context(), err))
		return
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Cache-Control", "no-store")
	_, _ = w.Write(body) // the client has gone
}

func (s *server) verifyIntent(w http.ResponseWriter, r *http.Request) {
	reply, err := s.app.Pushes.VerifyIntent(r.Context(), r.PathValue("token"), r.URL.Query())
	s.document(w, r, "text/plain; charset=utf-8", []byte(reply), err)
}

func (s *server) receivePush(w http.ResponseWriter, r *http.Request) {
	err := s.app.Pushes.ReceivePush(r.Context(), r.PathValue("token"), r.Header, bodyReader(w, r, maxBodyBytes))
	if problem.Is(err, problem.NotFound) {
		err = newProblem(http.StatusGone, err.Error()) // which lets the hub end the subscription
	}
	s.accept(w, r, err)
}

func (s *server) askHub(w http.ResponseWriter, r *http.Request) {
	body, err := bodyReader(w, r, maxHubRequestBytes)()
	if err == nil {
		form, _ := url.ParseQuery(string(body)) // a field that cannot be read is reported as missing
		err = s.app.Subscriptions.AskHub(r.Context(), form)
	}
	s.accept(w, r, err)
}

func (s *server) receiveActivity(w http.ResponseWriter, r *http.Request) {
	err := s.app.Pushes.ReceiveActivity(r.Context(), r.Header, bodyReader(w, r, pushes.MaxActivityBytes))
	if refusal, ok := errors.AsType[pushes.ActivityError](err); ok {
		err = newProblem(refusal.Status, refusal.Error())
	}
	s.accept(w, r, err)
}
