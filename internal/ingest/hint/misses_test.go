package hint

import (
	"testing"
	"time"

	"github.com/freshet/freshet/internal/source"
)

func TestOnlyAHintThatKeepsMissingIsDropped(t *testing.T) {
	now := time.Date(2027, 1, 4, 2, 0, 0, 0, time.UTC)
	after := func(h source.Hint, verdicts ...Verdict) source.Hint {
		for _, verdict := range verdicts {
			h = Judged(h, verdict, now)
		}
		return h
	}
	nearly := source.Hint{Misses: maxMisses - 1}
	for _, relief := range []Verdict{Quiet, Useful} {
		if h := after(nearly, relief, Useless); !h.DroppedUntil.IsZero() {
			t.Errorf("it was dropped although the verdict %d came in between", relief)
		}
	}
	dropped := after(nearly, Useless)
	if !dropped.DroppedUntil.Equal(now.Add(dropFor)) {
		t.Errorf("it is dropped until %s", dropped.DroppedUntil)
	}
	now = dropped.DroppedUntil
	if h := after(dropped, Useless); !h.DroppedUntil.After(now) {
		t.Error("one more miss did not drop it again")
	}
}
