package deliver

import (
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/subscription"
)

const (
	firstWait   = time.Second
	longestWait = time.Hour
	// pauseAfter is how long a destination may fail before its route pauses.
	pauseAfter = 3 * 24 * time.Hour

	// Messages to a person are limited by a token bucket, which holds allowance messages and gains one each refill.
	allowance = 10
	refill    = time.Minute
	// burst is the most matches waiting together that each get a message.
	burst = 5
)

// failed is a route's health after an attempt that is to be made again.
func failed(h subscription.Health, refusal *channel.Refusal, now time.Time) subscription.Health {
	if h.Failures == 0 {
		h.FailingSince = now
	}
	wait := clock.Backoff(firstWait, longestWait, h.Failures)
	h.Failures, h.Cause, h.Due = h.Failures+1, refusal.Reason, now.Add(max(wait, refusal.RetryAfter))
	if refusal.Kind == channel.Gone {
		h.Paused, h.Cause = true, errGone.With(h.Cause)
	} else if now.Sub(h.FailingSince) >= pauseAfter {
		h.Paused, h.Cause = true, errOutOfPatience.With(h.Cause)
	}
	return h
}

// messagesLeft is what remains of a person's allowance.
func messagesLeft(h subscription.Health, now time.Time) int {
	return allowance - int((max(h.RefilledAt.Sub(now), 0)+refill-1)/refill)
}

// spent returns when the token bucket is full again after a message. A summary costs a whole burst, so a continuing
// flood yields about one message a minute.
func spent(h subscription.Health, summary bool, now time.Time) time.Time {
	used := max(h.RefilledAt.Sub(now), 0) + refill
	if summary {
		used += (burst - 1) * refill
	}
	return now.Add(min(used, allowance*refill))
}

var (
	errGone = problem.Phrase("destination_gone", problem.Text{
		EN: "the destination is gone: {1}",
		IT: "la destinazione non esiste più: {1}",
		RU: "получателя больше нет: {1}",
	})
	errOutOfPatience = problem.Phrase("destination_given_up", problem.Text{
		EN: "it has failed for three days: {1}",
		IT: "non funziona da tre giorni: {1}",
		RU: "сбои идут уже три дня: {1}",
	})
	errEventLost = problem.Phrase("delivery_event_lost", problem.Text{
		EN: "the archive has lost the event",
		IT: "l’archivio ha perso l’evento",
		RU: "архив потерял это событие",
	})
	errOutOfTime = problem.Phrase("delivery_out_of_time", problem.Text{
		EN: "the message was not sent within {1}",
		IT: "il messaggio non è stato inviato entro {1}",
		RU: "сообщение не отправлено за {1}",
	})
)
