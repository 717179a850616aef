// Package hubtest is a WebSub hub on loopback, with the quirks of those in use.
package hubtest

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// Quirks say how a hub departs from verifying only when Verify is called.
type Quirks struct {
	// WordPress insists on hub.verify, verifies before it answers 204, and grants ten years.
	WordPress bool
	// Status, if set, is the answer to every request.
	Status int
}

// Hub is a running hub. It also answers under /moved, with a 308.
type Hub struct {
	*httptest.Server

	mu       sync.Mutex
	quirks   Quirks
	requests []url.Values
}

// New starts a hub. Close it.
func New(quirks Quirks) *Hub {
	h := &Hub{quirks: quirks}
	h.Server = httptest.NewServer(http.HandlerFunc(h.serve))
	return h
}

// Behave changes the hub's quirks.
func (h *Hub) Behave(quirks Quirks) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.quirks = quirks
}

func (h *Hub) serve(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/moved" {
		http.Redirect(w, r, "/", http.StatusPermanentRedirect)
		return
	}
	_ = r.ParseForm() // what is missing fails the verification
	h.mu.Lock()
	quirks := h.quirks
	h.requests = append(h.requests, r.PostForm)
	h.mu.Unlock()
	switch {
	case !quirks.WordPress || quirks.Status != 0:
		w.WriteHeader(cmp.Or(quirks.Status, http.StatusAccepted))
	case r.PostForm.Get("hub.verify") != "sync":
		http.Error(w, "hub.verify is required", http.StatusBadRequest)
	case h.Verify(url.Values{"hub.lease_seconds": {"315360000"}}):
		w.WriteHeader(http.StatusNoContent)
	default:
		http.Error(w, "verification failed", http.StatusBadRequest)
	}
}

// Requests returns the forms that were posted so far.
func (h *Hub) Requests() []url.Values {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.requests)
}

// Last returns the latest form, or nil.
func (h *Hub) Last() url.Values {
	if all := h.Requests(); len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
}

// Verify asks the callback of the latest request about it, with some fields replaced, and reports
// whether it was confirmed.
func (h *Hub) Verify(fields url.Values) bool {
	form, challenge := h.Last(), rand.Text()
	query := url.Values{"hub.mode": form["hub.mode"], "hub.topic": form["hub.topic"], "hub.challenge": {challenge}}
	for name, values := range fields {
		query[name] = values
	}
	response, err := h.Client().Get(form.Get("hub.callback") + "?" + query.Encode())
	if err != nil {
		return false
	}
	defer response.Body.Close()
	echo, _ := io.ReadAll(response.Body)
	return response.StatusCode/100 == 2 && string(echo) == challenge
}

// Signature returns the X-Hub-Signature of a body.
func Signature(secret, body string) string {
	mac := hmac.New(sha1.New, []byte(secret))
	mac.Write([]byte(body))
	return fmt.Sprintf("sha1=%x", mac.Sum(nil))
}

// Push sends a signed body to the callback of the latest request, and returns the status.
func (h *Hub) Push(body string) int {
	form := h.Last()
	return h.Send(form.Get("hub.callback"), Signature(form.Get("hub.secret"), body), body)
}

// Send posts a body, and returns the status; 0 if there was no answer.
func (h *Hub) Send(callback, signature, body string) int {
	request, err := http.NewRequest(http.MethodPost, callback, strings.NewReader(body))
	if err != nil {
		return 0
	}
	if request.Header.Set("Content-Type", "application/atom+xml"); signature != "" {
		request.Header.Set("X-Hub-Signature", signature)
	}
	response, err := h.Client().Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}
