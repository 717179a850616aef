package worker_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/worker"
)

func TestManyDestinationsThatHangDelayNoOther(t *testing.T) {
	w, receiver := &testapp.Subscribers{World: testapp.NewAlone(t, nil)}, testapp.NewWebhook(t)
	const destinations = 110
	var givenUp atomic.Int64
	reached := make(chan struct{}, destinations)
	receiver.AnswerWith(func(_ event.Event, _ http.ResponseWriter, r *http.Request) int {
		reached <- struct{}{}
		<-r.Context().Done()
		givenUp.Add(1)
		return http.StatusServiceUnavailable
	})
	worker, err := testapp.StartStepped(t.Context(), w.App, worker.Options{})
	w.Check(err)
	defer func() { w.Check(worker.Stop()) }()
	// One after another, so that each has a job to itself.
	for n := range destinations {
		name := fmt.Sprint("n", n)
		w.Subscribe(name, "id = "+name, subscriptions.Settings{}, receiver.URL)
		w.Post(name)
		w.Check(worker.Notify(t.Context()))
		if <-reached; givenUp.Load() > 0 {
			t.Fatalf("destination %d had to wait until another was given up on", n)
		}
	}
}
