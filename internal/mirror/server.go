package mirror

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	requestTimeout = time.Minute
	maxAnswerBytes = 4 << 20
	maxReasonBytes = 300
)

// server makes the requests to a search server.
type server struct {
	address                  Address
	client                   *http.Client
	userAgent, authorization string
}

// lines is a body of JSON Lines. Any other is encoded as JSON.
type lines []byte

// reason is how either kind of server explains a failure.
type reason struct {
	Message string `json:"message"`
	Reason  string `json:"reason"`
}

// call sends a body, which may be nil, and decodes the answer into result. It reports whether the answer was 404, which is an error too.
func (s server) call(ctx context.Context, method, path string, body, result any) (absent bool, err error) {
	payload, contentType := []byte(nil), "application/json"
	if given, ok := body.(lines); ok {
		payload, contentType = given, "application/x-ndjson"
	} else if body != nil {
		if payload, err = json.Marshal(body); err != nil {
			return false, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, s.address.Server+path, bytes.NewReader(payload))
	if err != nil {
		return false, errAddress
	}
	request.Header.Set("User-Agent", s.userAgent)
	if request.Header.Set("Content-Type", contentType); s.authorization != "" {
		request.Header.Set("Authorization", s.authorization)
	}
	response, err := s.client.Do(request)
	if err != nil {
		if errors.Is(err, http.ErrSchemeMismatch) {
			return false, errNoTLS
		}
		return false, errUnreachable.With(cmp.Or(errors.Unwrap(err), err).Error())
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	switch status := response.StatusCode; {
	case err != nil:
		return false, errUnreachable.With(err.Error())
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return false, errCredentials.With(status)
	case status >= http.StatusMultipleChoices:
		var failure struct {
			reason
			Error reason `json:"error"`
		}
		_ = json.Unmarshal(answer, &failure) // a proxy's page has no reason
		return status == http.StatusNotFound, s.refusal(fmt.Sprint(status, " ", cmp.Or(failure.Message, failure.Error.Reason, http.StatusText(status))))
	case json.Unmarshal(answer, result) != nil:
		return false, errNotAServer
	}
	return false, nil
}

// do is call where 404 is an error like any other.
func (s server) do(ctx context.Context, method, path string, body, result any) error {
	_, err := s.call(ctx, method, path, body, result)
	return err
}

// refusal quotes the server, which may quote the request.
func (s server) refusal(why string) error {
	if s.address.secret != "" {
		why = strings.NewReplacer(s.authorization, weburl.Mask, s.address.secret, weburl.Mask).Replace(why)
	}
	return errRefused.With(strings.ToValidUTF8(why[:min(len(why), maxReasonBytes)], ""))
}

var (
	errUnreachable = problem.Define(problem.Unreachable, "mirror_unreachable",
		problem.Text{EN: "the search server does not answer ({1})", IT: "il server di ricerca non risponde ({1})", RU: "поисковый сервер не отвечает ({1})"},
		problem.Remedy{EN: "check that it runs at this address", IT: "verifica che sia attivo a questo indirizzo", RU: "проверьте, работает ли он по этому адресу"})
	errNoTLS = problem.Define(problem.Unreachable, "mirror_no_tls",
		problem.Text{EN: "the search server has no TLS", IT: "il server di ricerca non usa TLS", RU: "у поискового сервера нет TLS"},
		problem.Remedy{
			EN: "add the mirror again with +http after the scheme",
			IT: "aggiungi di nuovo la copia con +http dopo lo schema",
			RU: "добавьте зеркало заново с +http после схемы",
		})
	errCredentials = problem.Define(problem.Unreachable, "mirror_credentials",
		problem.Text{EN: "the search server refuses access ({1})", IT: "il server di ricerca nega l’accesso ({1})", RU: "поисковый сервер отказывает в доступе ({1})"},
		problem.Remedy{
			EN: "add the mirror again with a key or password that may create and write the index",
			IT: "aggiungi di nuovo la copia con una chiave o password che possa creare e scrivere l’indice",
			RU: "добавьте зеркало заново с ключом или паролем, позволяющим создать индекс и писать в него",
		})
	errRefused = problem.Define(problem.Unreachable, "mirror_refused", problem.Text{
		EN: "the search server refuses: {1}", IT: "il server di ricerca rifiuta: {1}", RU: "поисковый сервер отклонил запрос: {1}",
	})
	errNotAServer = problem.Define(problem.Unreachable, "mirror_not_a_server",
		problem.Text{
			EN: "what answers is not the kind of search server that the address names",
			IT: "ciò che risponde non è il tipo di server di ricerca indicato nell’indirizzo",
			RU: "отвечает не тот поисковый сервер, что указан в адресе",
		},
		problem.Remedy{EN: "check the scheme and the port", IT: "controlla lo schema e la porta", RU: "проверьте схему и порт"})
)
