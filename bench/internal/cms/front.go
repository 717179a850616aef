package cms

import (
	"io"
	"maps"
	"net/http"
	"sync"
)

// Response is what the site answered to one request.
type Response struct {
	// Path includes the query.
	Path   string
	Status int
	Header http.Header
	Body   []byte
}

// front passes requests to PHP, and notes the answers.
type front struct {
	backend   string
	transport http.Transport

	mu     sync.Mutex
	served []Response
	cache  map[string]Response // nil without a page cache
}

func newFront(backend string) *front {
	return &front{backend: backend, transport: http.Transport{DisableCompression: true}}
}

// CachePages keeps each answer until the next edit, as a page cache does.
func (f *front) CachePages() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cache = map[string]Response{}
}

// Served returns the answers given since it was last called.
func (f *front) Served() []Response {
	f.mu.Lock()
	defer f.mu.Unlock()
	served := f.served
	f.served = nil
	return served
}

func (f *front) purge() {
	f.mu.Lock()
	defer f.mu.Unlock()
	clear(f.cache)
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	answer, cached := f.cache[r.RequestURI]
	f.mu.Unlock()
	if !cached {
		var err error
		if answer, err = f.ask(r); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
	}
	f.mu.Lock()
	f.served = append(f.served, answer)
	if f.cache != nil && answer.Status != http.StatusNotModified {
		f.cache[answer.Path] = answer
	}
	f.mu.Unlock()
	maps.Copy(w.Header(), answer.Header)
	w.WriteHeader(answer.Status)
	_, _ = w.Write(answer.Body)
}

func (f *front) ask(r *http.Request) (Response, error) {
	out := r.Clone(r.Context())
	out.URL.Scheme, out.URL.Host, out.RequestURI = "http", f.backend, ""
	response, err := f.transport.RoundTrip(out)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	response.Header.Del("Connection")
	response.Header.Del("Date")
	body, err := io.ReadAll(response.Body)
	return Response{Path: r.RequestURI, Status: response.StatusCode, Header: response.Header, Body: body}, err
}
