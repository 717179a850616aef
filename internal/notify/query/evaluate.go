package query

import (
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/event"
)

// Match reports whether the query holds for an event.
func (q *Query) Match(d *Document) bool { return q.holds(0, d) }

// Prefetch loads queries into the CPU cache together. With millions of queries, one cache miss after another would
// cost more than evaluating them.
func Prefetch(queries []*Query) {
	sum := 0
	for _, q := range queries {
		sum += len(q.text) + len(q.steps)
	}
	for _, q := range queries {
		sum += int(q.text[0]) + int(q.text[len(q.text)-1]) + int(q.steps[0].end) + int(q.steps[len(q.steps)-1].end)
	}
	runtime.KeepAlive(sum) // or the compiler drops the loads
}

func (q *Query) holds(i int, d *Document) bool {
	s := &q.steps[i]
	switch s.test {
	case testAnd, testOr:
		decisive := s.test == testOr
		for child := range q.children(i) {
			if q.holds(child, d) == decisive {
				return decisive
			}
		}
		return !decisive
	case testXor:
		count := 0
		for child := range q.children(i) {
			if q.holds(child, d) {
				count++
			}
		}
		return count == 1
	case testNot:
		return !q.holds(i+1, d)
	case testAlways:
		return true
	case testWords:
		return d.findWords(q.at(s.attribute), q.at(s.operand), s.prefix) >= 0
	case testChanged, testMove:
		return q.findChange(s, d.event) != ""
	}
	return q.findValue(s, d) != nil
}

// findValue returns the first value that satisfies a comparison or a has.
func (q *Query) findValue(s *step, d *Document) *value {
	attribute, operand := q.at(s.attribute), q.at(s.operand)
	wanted := readQuantity(operand)
	for i := range d.values {
		v := &d.values[i]
		if !v.belongsTo(attribute) {
			continue
		}
		switch {
		case s.test == testHas:
			return v
		case wanted.scale == unordered:
			if len(v.text) <= maxWholeValue && wholeValue(attribute, v.text) == operand {
				return v
			}
		default:
			if seen := readQuantity(v.text); seen.scale == wanted.scale && s.accepts.include(seen.compare(&wanted)) {
				return v
			}
		}
	}
	return nil
}

// maxWholeValue is the length in bytes of the longest operand, so that = need not read a whole page.
const maxWholeValue = 4 * MaxLength

// findChange returns the name of the first attribute that satisfies a changed, dropped or rose.
func (q *Query) findChange(s *step, e *event.Event) string {
	names := []string{q.at(s.attribute)}
	if names[0] == AnyAttribute {
		names = sortedNames(e.Data.Previous)
	} else if long := "offers" + names[0]; ShortName(long) != "" {
		names = append(names, long)
	}
	for _, name := range names {
		before, known := e.Data.Previous[name]
		if !known {
			continue
		}
		now := e.Data.Attributes[name]
		if s.test == testChanged && !maps.Equal(setOf(before), setOf(now)) || s.test == testMove && moved(before, now, s.accepts, q.at(s.operand)) {
			return name
		}
	}
	if s.test == testChanged && slices.Contains([]string{nameText, AnyAttribute}, q.at(s.attribute)) && (e.Data.Added != "" || e.Data.Removed != "") {
		return nameText
	}
	return ""
}

func moved(before, now []string, direction outcomes, amount string) bool {
	from, had := lowest(before)
	to, has := lowest(now)
	return had && has && direction.include(to.compare(from)) && (amount == "" || movedBy(from, to, amount))
}

func lowest(values []string) (least decimal, found bool) {
	for _, text := range values {
		if number, ok := readDecimal(strings.TrimSpace(text)); ok && (!found || number.compare(least) < 0) {
			least, found = number, true
		}
	}
	return least, found
}
