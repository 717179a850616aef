package api

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/accounts"
)

// visitor is who has sent a request.
type visitor struct {
	// app acts with the rights of the visitor's token.
	app *app.App
	// stillWelcome checks the token again, for an answer that goes on for long.
	stillWelcome func() bool
}

type visitorKey struct{}

func visitorOf(ctx context.Context) visitor {
	v, _ := ctx.Value(visitorKey{}).(visitor)
	return v
}

// signedIn lets only requests with a token through.
func (s *server) signedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") || token == "" {
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeProblem(w, newProblem(http.StatusUnauthorized, "send a token as `Authorization: Bearer TOKEN`; `freshet token create NAME` makes one"))
			return
		}
		caller, err := s.app.Accounts.SignIn(r.Context(), token, r.RemoteAddr)
		switch {
		case errors.Is(err, accounts.ErrUnknownToken):
			s.Log.Warn("failed sign-in", "client", r.RemoteAddr)
			w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
		case errors.Is(err, accounts.ErrTooManySignIns):
			w.Header().Set("Retry-After", strconv.Itoa(int(accounts.SignInPause.Seconds())))
		}
		if err != nil {
			writeProblem(w, s.problemOf(r.Context(), err))
			return
		}
		v := visitor{app: s.app.As(caller), stillWelcome: func() bool {
			_, err := s.app.Accounts.SignIn(r.Context(), token, r.RemoteAddr)
			return err == nil
		}}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitorKey{}, v)))
	})
}
