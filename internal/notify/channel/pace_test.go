package channel_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/channeltest"
)

func TestNoSpanHoldsMoreThanTheRateWhateverTheDelays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := channeltest.Clock()
		pacer := channel.NewPacer(c)
		rate := channel.Rate{Count: rapid.IntRange(1, 5).Draw(t, "count"), Per: time.Duration(rapid.IntRange(1, 20).Draw(t, "per")) * time.Second}
		delay := func() { c.Advance(time.Duration(rapid.IntRange(0, 2000).Draw(t, "delay")) * time.Millisecond) }
		var arrivals []time.Time
		send := func() error {
			delay()
			arrivals = append(arrivals, c.Now())
			delay()
			return nil
		}
		for range 20 {
			if refusal, ok := errors.AsType[*channel.Refusal](pacer.Do(t.Context(), rate, send)); ok {
				c.Advance(refusal.RetryAfter)
				if err := pacer.Do(t.Context(), rate, send); err != nil {
					t.Fatalf("refused again after the wait: %v", err)
				}
			}
		}
		for i := rate.Count; i < 20; i++ {
			if span := arrivals[i].Sub(arrivals[i-rate.Count]); span < rate.Per {
				t.Fatalf("%d messages in %s", rate.Count+1, span)
			}
		}
	})
}

func TestAPauseOutlastsTheForgettingOfIdleKeys(t *testing.T) {
	c := channeltest.Clock()
	pacer := channel.NewPacer(c)
	do := func(key string, outcome error) error {
		return pacer.Do(t.Context(), channel.Rate{Key: key, Count: 1, Per: time.Second}, func() error { return outcome })
	}
	_ = do("held", &channel.Refusal{RetryAfter: 24 * time.Hour})
	for i := range 5000 {
		c.Advance(time.Second)
		if err := do(fmt.Sprint(i), nil); err != nil {
			t.Fatal(err)
		}
	}
	if do("held", nil) == nil {
		t.Error("the pause was forgotten")
	}
}

func TestWaitingForATurnEndsWithTheContext(t *testing.T) {
	pacer, rate := channel.NewPacer(channeltest.Clock()), channel.Rate{Count: 1, Per: time.Second}
	ctx, cancel := context.WithCancel(t.Context())
	err := pacer.Do(ctx, rate, func() error {
		cancel()
		return pacer.Do(ctx, rate, func() error { return nil })
	})
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestATurnThatWouldComeTooLateToSendIsGivenUp(t *testing.T) {
	pacer, rate := channel.NewPacer(channeltest.Clock()), channel.Rate{Count: 1, Per: time.Second}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	err := pacer.Do(ctx, rate, func() error { return pacer.Do(ctx, rate, func() error { return nil }) })
	if refusal, ok := errors.AsType[*channel.Refusal](err); !ok || refusal.Kind != channel.Queued {
		t.Error(err)
	}
}
