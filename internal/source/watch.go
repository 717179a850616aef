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

// view returns the settings that say what is read at an address, and which part of that is kept.
func (s *Settings) view() (values [][]string) {
	for _, setting := range AllSettings() {
		if setting.Section == "steps" || setting.Name == "body" || setting.Section == "text" && setting.Shape != Count {
			values = append(values, setting.InForce(s))
		}
	}
	return values
}

// Narrows reports whether the settings ask for one part or one state of a page.
func (s *Settings) Narrows() bool {
	return slices.ContainsFunc(s.view(), func(values []string) bool { return len(values) > 0 })
}

// ReadsAs reports whether two sources at one address would see the same.
func (s *Settings) ReadsAs(other *Settings) bool {
	return s.Kind == other.Kind && s.Method == other.Method && slices.EqualFunc(s.view(), other.view(), slices.Equal)
}
