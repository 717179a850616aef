// Package query is the language in which subscriptions, the event log and the dashboard say what
// they want: it parses a query, tests an event against it and says why it matched.
package query

import (
	"iter"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// Query is a parsed query. It never changes, and is safe for concurrent use.
//
// A matcher holds millions, so a query is one string and one slice without pointers.
type Query struct {
	// text is the canonical form, followed by the operands as they are compared.
	text      string
	canonical int
	// steps is the tree in prefix order.
	steps []step
}

type step struct {
	test   test
	prefix bool
	// accepts is the outcomes of comparing a value with the operand that satisfy a testOrder or a testMove.
	accepts outcomes
	// end is the index of the first step that is not part of this one.
	end                         uint16
	attribute, operand, written span
}

type span struct{ from, to uint16 }

type test uint8

const (
	testAnd test = iota
	testOr
	testXor
	testNot
	testAlways
	testWords
	testEqual
	testOrder
	testHas
	testChanged
	testMove
)

type outcomes uint8

const (
	below outcomes = 1 << iota
	same
	above
)

// include reports whether the result of a comparison, -1, 0 or 1, is among the outcomes.
func (o outcomes) include(comparison int) bool { return o&(1<<(comparison+1)) != 0 }

// Parse reads a query. Its error is a *SyntaxError.
func Parse(text string) (*Query, error) {
	tree, err := parseTree(text)
	if err != nil {
		return nil, err
	}
	// The canonical form has more brackets and words than the typed one, and must be readable too.
	if tree.checkShape(0) != nil {
		return nil, tooDeep(1)
	}
	c := compiler{text: tree.appendTo(make([]byte, 0, 256), false), steps: make([]step, 0, 8)}
	if utf8.RuneCount(c.text) > MaxLength {
		return nil, &SyntaxError{1, errTooLongInFull.With(MaxLength)}
	}
	c.canonical = string(c.text)
	c.add(tree)
	if len(c.text) > math.MaxUint16 {
		return nil, &SyntaxError{1, errTooLongSpelt.With(MaxLength)}
	}
	return &Query{text: string(c.text), canonical: len(c.canonical), steps: slices.Clone(c.steps)}, nil
}

// String returns the canonical form, which shows every AND and bracket and parses to the same query.
func (q *Query) String() string { return q.text[:q.canonical] }

// Tree returns the syntax tree, from which Build makes the same query.
func (q *Query) Tree() Node {
	tree, _ := parseTree(q.String()) // Parse accepts only what has a valid canonical form
	return tree
}

// Attributes returns the flat names that the query names, each once and in its order, without AnyAttribute.
func (q *Query) Attributes() []string {
	var names []string
	for _, s := range q.steps {
		if name := q.at(s.attribute); name != "" && name != AnyAttribute && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (q *Query) at(s span) string { return q.text[s.from:s.to] }

// children yields the indexes of the steps directly within the group at i.
func (q *Query) children(i int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for child := i + 1; child < int(q.steps[i].end); child = int(q.steps[child].end) {
			if !yield(child) {
				return
			}
		}
	}
}

type compiler struct {
	canonical string
	text      []byte
	steps     []step
}

func (c *compiler) add(n Node) {
	if n.Op == NotEqual {
		n.Op = Equal
		n = Node{Op: Not, Children: []Node{n}}
	}
	s := step{prefix: n.Prefix}
	s.test, s.accepts = n.Op.test()
	if len(n.Children) == 0 {
		operand := n.Value
		switch s.test {
		case testWords:
			operand = joinWords(n.Value)
		case testEqual:
			operand = wholeValue(n.Attribute, n.Value)
		}
		var written [64]byte
		s.written = c.intern(string(n.appendTo(written[:0], false)))
		s.attribute, s.operand = c.intern(n.Attribute), c.intern(operand)
	}
	at := len(c.steps)
	c.steps = append(c.steps, s)
	for _, child := range n.Children {
		c.add(child)
	}
	c.steps[at].end = uint16(len(c.steps))
}

// intern finds a string in the canonical form, where most are, or else adds it to the text.
func (c *compiler) intern(s string) span {
	from := strings.Index(c.canonical, s)
	if from < 0 {
		from = len(c.text)
		c.text = append(c.text, s...)
	}
	return span{uint16(from), uint16(from + len(s))}
}

func (op Op) test() (test, outcomes) {
	switch op {
	case And:
		return testAnd, 0
	case Or:
		return testOr, 0
	case Xor:
		return testXor, 0
	case Not:
		return testNot, 0
	case Contains:
		return testWords, 0
	case Equal:
		return testEqual, same
	case Less:
		return testOrder, below
	case AtMost:
		return testOrder, below | same
	case Greater:
		return testOrder, above
	case AtLeast:
		return testOrder, above | same
	case Has:
		return testHas, 0
	case Changed:
		return testChanged, 0
	case Dropped:
		return testMove, below
	case Rose:
		return testMove, above
	}
	return testAlways, 0
}
