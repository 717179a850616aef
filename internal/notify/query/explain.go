package query

import (
	"slices"
	"strings"
)

// maxShownRunes bounds a value in an explanation.
const maxShownRunes = 60

// Explain says why the query matches: a line for each condition that decided it, with what was
// seen. It returns nil if the query does not match.
func (q *Query) Explain(d *Document) []string {
	if !q.Match(d) {
		return nil
	}
	return q.explain(nil, 0, true, d)
}

// explain adds the reasons for which the step at i has the given outcome.
func (q *Query) explain(lines []string, i int, outcome bool, d *Document) []string {
	s := &q.steps[i]
	switch s.test {
	case testNot:
		return q.explain(lines, i+1, !outcome, d)
	case testAnd, testOr, testXor:
		for child := range q.children(i) {
			if holds := q.holds(child, d); holds == outcome || s.test == testXor {
				lines = q.explain(lines, child, holds, d)
			}
		}
		return lines
	}
	var seen string
	line := q.at(s.written)
	if outcome {
		seen = q.evidence(s, d)
	} else {
		line, seen = "NOT "+line, q.counterEvidence(s, d)
	}
	if seen != "" {
		line += " (" + seen + ")"
	}
	if slices.Contains(lines, line) {
		return lines
	}
	return append(lines, line)
}

// evidence shows what satisfied a condition.
func (q *Query) evidence(s *step, d *Document) string {
	attribute := q.at(s.attribute)
	labelled := func(name, text string) string {
		if attribute == "" || attribute == AnyAttribute {
			return name + ": " + text
		}
		return text
	}
	switch s.test {
	case testAlways:
		return ""
	case testWords:
		at := d.findWords(attribute, q.at(s.operand), s.prefix)
		return labelled(d.values[d.tokens[at].value].name, d.original(at, strings.Count(q.at(s.operand), " ")+1))
	case testChanged, testMove:
		name := q.findChange(s, d.event)
		before, known := d.event.Data.Previous[name]
		if !known {
			return labelled(name, "edited")
		}
		now := d.event.Data.Attributes[name]
		if s.test == testMove {
			from, _ := lowest(before)
			to, _ := lowest(now)
			before, now = []string{from.String()}, []string{to.String()}
		}
		return labelled(name, listed(before)+" → "+listed(now))
	}
	v := q.findValue(s, d)
	return labelled(v.name, shortened(v.text))
}

// counterEvidence shows the values that failed a comparison.
func (q *Query) counterEvidence(s *step, d *Document) string {
	attribute := q.at(s.attribute)
	if s.test != testEqual && s.test != testOrder || attribute == AnyAttribute {
		return ""
	}
	var texts []string
	for _, v := range d.values {
		if v.belongsTo(attribute) {
			texts = append(texts, v.text)
		}
	}
	return listed(texts)
}

// original returns count tokens as their value spells them.
func (d *Document) original(first, count int) string {
	holder := d.tokens[first].value
	text := d.values[holder].text
	at := slices.IndexFunc(d.tokens, func(t token) bool { return t.value == holder })
	from := 0
	for offset := range words(text) {
		if at == first {
			from = offset
		}
		if at++; at == first+count {
			to, _ := endOfRun(text, offset)
			return shortened(text[from:to])
		}
	}
	return ""
}

func listed(values []string) string {
	if len(values) == 0 {
		return "none"
	}
	return shortened(strings.Join(values, ", "))
}

// shortened fits text from the web on one short line.
func shortened(text string) string {
	runes := make([]rune, 0, maxShownRunes+1)
	for _, r := range text {
		if r <= ' ' || r >= 0x7f && r <= 0xa0 || r == '\u2028' || r == '\u2029' {
			r = ' '
		}
		if r == ' ' && (len(runes) == 0 || runes[len(runes)-1] == ' ') {
			continue
		}
		if runes = append(runes, r); len(runes) > maxShownRunes {
			return string(runes[:maxShownRunes-1]) + "…"
		}
	}
	return string(runes)
}
