package source

import (
	"crypto/sha256"
	"slices"
	"strconv"

	"encoding/binary"
)

// AsWatch returns the source as the one with this number among those at its address. The first has 0.
func (s Source) AsWatch(number int) Source {
	key := s.URL.Key()
	if number > 0 {
		key += " " + strconv.Itoa(number)
	}
	sum := sha256.Sum256([]byte(key))
	s.ID, s.Watch = ID(binary.BigEndian.Uint64(sum[:])>>1), number
	return s
}

// selection returns the settings that choose a state of the page (steps, body) or a part of it (selectors).
func (s *Settings) selection() (values [][]string) {
	for _, setting := range AllSettings() {
		if setting.Section == "steps" || setting.Name == "body" || setting.Section == "text" && setting.Shape != Count {
			values = append(values, setting.InForce(s))
		}
	}
	return values
}

// SelectsPart reports whether the settings ask for one part or one state of a page.
func (s *Settings) SelectsPart() bool {
	return slices.ContainsFunc(s.selection(), func(values []string) bool { return len(values) > 0 })
}

// SameView reports whether two sources at one address would see the same.
func (s *Settings) SameView(other *Settings) bool {
	return s.Kind == other.Kind && s.Method == other.Method && slices.EqualFunc(s.selection(), other.selection(), slices.Equal)
}
