package confine

import (
	"errors"
	"strings"
	"testing"
	"time"
)

var (
	endless = Task{Name: "endless", Time: time.Millisecond, Memory: 1 << 30, Do: func([]byte) ([]byte, error) { select {} }}
	broken  = Task{Name: "broken", Time: time.Minute, Memory: 1 << 30, Do: func(input []byte) ([]byte, error) { panic(string(input)) }}
)

func TestMain(m *testing.M) {
	endless.Serve()
	broken.Serve()
	m.Run()
}

func TestATaskEndsAtItsTime(t *testing.T) {
	if _, err := endless.Run(t.Context(), nil); !errors.Is(err, ErrTime) {
		t.Errorf("got %v", err)
	}
}

func TestAPanicIsAnError(t *testing.T) {
	if _, err := broken.Run(t.Context(), strings.NewReader("a flaw")); err == nil || !strings.Contains(err.Error(), "panic: a flaw") {
		t.Errorf("got %v", err)
	}
}
