package app_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/worker"
)

func TestManyDestinationsThatHangDelayNoOther(t *testing.T) {
	w, receiver := &subscribers{world: newWorldAlone(t, nil)}, newHook(t)
	const destinations = 110
	var givenUp atomic.Int64
	reached := make(chan struct{}, destinations)
	receiver.answerWith(func(_ event.Event, _ http.ResponseWriter, r *http.Request) int {
		reached <- struct{}{}
		<-r.Context().Done()
		givenUp.Add(1)
		return http.StatusServiceUnavailable
	})
	worker, err := w.app.StartStepped(t.Context(), worker.Options{})
	w.check(err)
	defer func() { w.check(worker.Stop()) }()
	// One after another, so that each has a job to itself.
	for n := range destinations {
		name := fmt.Sprint("n", n)
		w.subscribe(name, "id = "+name, terms{}, receiver.url)
		w.post(name)
		w.check(worker.Notify(t.Context()))
		if <-reached; givenUp.Load() > 0 {
			t.Fatalf("destination %d had to wait until another was given up on", n)
		}
	}
}
