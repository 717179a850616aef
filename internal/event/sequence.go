package event

import (
	"fmt"
	"strconv"
)

// Sequence is an event's place in the log, from 1. It is written with leading zeros, so that it
// also orders as text.
type Sequence int64

func (s Sequence) String() string { return fmt.Sprintf("%020d", int64(s)) }

// MarshalText writes the sequence with its leading zeros.
func (s Sequence) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a sequence with or without its leading zeros.
func (s *Sequence) UnmarshalText(text []byte) error {
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil || n < 0 {
		return fmt.Errorf("%q is not a sequence: give the sequence number of an event, such as 412", text)
	}
	*s = Sequence(n)
	return nil
}
