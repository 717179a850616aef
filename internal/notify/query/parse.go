package query

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
)

// The limits of a query.
const (
	MaxLength     = 4096 // characters, as typed and in the canonical form
	MaxDepth      = 32   // groups within groups
	MaxConditions = 256
)

// SyntaxError says where a query is wrong and how to put it right.
type SyntaxError struct {
	// Column counts characters, from 1.
	Column int
	Cause  *problem.Problem
}

func (e *SyntaxError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the error as a problem, which can be translated.
func (e *SyntaxError) Unwrap() error { return errAtColumn.With(e.Column, e.Cause) }

func tooDeep(column int) error { return &SyntaxError{column, errTooDeep.With(MaxDepth)} }

// parser reads by recursive descent, straight from the text: what ends a token depends on where it stands.
type parser struct {
	text       string
	at         int
	depth      int
	conditions int
	scope      string // the attribute of an enclosing `title:( … )`
}

func parseTree(text string) (Node, error) {
	p := parser{text: text}
	if utf8.RuneCountInString(text) > MaxLength {
		return Node{}, &SyntaxError{MaxLength + 1, errTooLong.With(MaxLength)}
	}
	for at, r := range text {
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			return Node{}, p.fail(at, errNotText)
		}
	}
	if p.skipSpace(); p.done() {
		return Node{}, p.fail(0, errEmpty)
	}
	tree, err := p.group(Or)
	if err == nil && !p.done() {
		err = p.fail(p.at, errStrayBracket)
	}
	return tree, err
}

// group reads operands joined by op, each of which binds tighter than op.
func (p *parser) group(op Op) (Node, error) {
	var children []Node
	for {
		child, err := p.operand(op)
		if err != nil {
			return Node{}, err
		}
		p.skipSpace()
		next := Op(p.peekWord())
		sideBySide := op == And && !p.done() && p.rest()[0] != ')' && next != Or && next != Xor
		if next == op {
			p.at += len(op)
		} else if !sideBySide {
			if children == nil {
				return child, nil
			}
			return Node{Op: op, Children: append(children, child)}, nil
		}
		if children == nil {
			children = make([]Node, 0, 3)
		}
		children = append(children, child)
	}
}

func (p *parser) operand(of Op) (Node, error) {
	switch of {
	case Or:
		return p.group(Xor)
	case Xor:
		return p.group(And)
	}
	return p.unary()
}

func (p *parser) unary() (Node, error) {
	p.skipSpace()
	start, word := p.at, p.peekWord()
	switch {
	case p.done(), p.rest()[0] == ')':
		return Node{}, p.fail(start, errNoCondition)
	case Op(word) == Not:
		p.at += len(Not)
		return p.negation(start)
	case isOperator(word):
		return Node{}, p.fail(start, errNoLeftSide.With(word))
	case strings.ContainsRune(dashes, p.peek()):
		p.at += utf8.RuneLen(p.peek())
		if p.done() || unicode.IsSpace(p.peek()) {
			return Node{}, p.fail(start, errLoneMinus)
		}
		return p.negation(start)
	case p.take("("):
		return p.brackets(start)
	}
	return p.condition()
}

func (p *parser) negation(start int) (Node, error) {
	if p.depth++; p.depth > MaxDepth {
		return Node{}, tooDeep(p.column(start))
	}
	child, err := p.unary()
	p.depth--
	return Node{Op: Not, Children: []Node{child}}, err
}

func (p *parser) brackets(start int) (Node, error) {
	if p.depth++; p.depth > MaxDepth {
		return Node{}, tooDeep(p.column(start))
	}
	inner, err := p.group(Or)
	p.depth--
	if err == nil && !p.take(")") {
		err = p.fail(start, errOpenBracket)
	}
	return inner, err
}

func (p *parser) condition() (Node, error) {
	start := p.at
	if p.conditions++; p.conditions > MaxConditions {
		return Node{}, p.fail(start, errManyConditions.With(MaxConditions))
	}
	if isQuote(p.peek()) {
		return p.contains(p.scope)
	}
	word := p.peekWord()
	if name, after, found := strings.Cut(word, ":"); found && isName(name) && !strings.HasPrefix(after, "//") {
		p.at += len(name) + len(":")
		return p.within(flatName(name))
	}
	if end := strings.IndexAny(word, comparators); end > 0 && isName(word[:end]) {
		word = word[:end]
	}
	p.at += len(word)
	if p.take("(") {
		return p.call(start, word)
	}
	p.skipSpace()
	if op, found := p.takeComparison(word); found {
		if !isName(word) {
			return Node{}, p.fail(start, errNoAttribute.With(op))
		}
		return p.comparison(flatName(word), op)
	}
	if word == string(Always) && p.scope == "" {
		return Node{Op: Always}, nil
	}
	p.at = start
	return p.contains(p.scope)
}

// within reads what follows `attribute:`.
func (p *parser) within(attribute string) (Node, error) {
	p.skipSpace()
	start := p.at
	if !p.take("(") {
		return p.contains(attribute)
	}
	outer := p.scope
	p.scope = attribute
	p.conditions--
	inner, err := p.brackets(start)
	p.scope = outer
	return inner, err
}

func (p *parser) contains(attribute string) (Node, error) {
	start := p.at
	n := Node{Op: Contains, Attribute: attribute}
	if isQuote(p.peek()) {
		var err error
		if n.Value, err = p.quoted(); err != nil {
			return Node{}, err
		}
		n.Prefix = p.take("*")
	} else {
		word := p.peekWord()
		p.at += len(word)
		n.Value, n.Prefix = strings.CutSuffix(word, "*")
		switch {
		case word == "" || isOperator(word):
			return Node{}, p.fail(start, errNoWord)
		case word == "*":
			return Node{}, p.fail(start, errLoneStar.With(attribute))
		case strings.Contains(n.Value, "*"):
			return Node{}, p.fail(start+strings.Index(word, "*"), errInnerStar)
		}
	}
	if !hasWords(n.Value) {
		return Node{}, p.fail(start, errNoLetter.With(n.Value))
	}
	return n, nil
}

func (p *parser) comparison(attribute string, op Op) (Node, error) {
	p.skipSpace()
	start := p.at
	if isComparing(p.peek()) {
		return Node{}, p.fail(start, errTwoComparisons.With(string(p.peek()), op))
	}
	numeric := op != Equal && op != NotEqual || event.IsPrice(attribute)
	if numeric {
		p.skipCurrency()
	}
	value, quoted, err := p.value()
	if numeric {
		value = plainNumber(value)
		p.skipCurrency()
	}
	switch {
	case err != nil:
		return Node{}, err
	case value == "" || !quoted && isOperator(value):
		return Node{}, p.fail(start, errNoValue.With(op, attribute))
	case op != Equal && op != NotEqual && readQuantity(value).scale == unordered:
		return Node{}, p.fail(start, errNoQuantity.With(value))
	case !quoted && strings.HasSuffix(value, "*"):
		return Node{}, p.fail(p.at-1, errStarInValue.With(op, attribute))
	}
	return Node{Op: op, Attribute: attribute, Value: value}, nil
}

// call reads a function's arguments, after its bracket.
func (p *parser) call(start int, function string) (Node, error) {
	op := Op(strings.ToLower(function))
	if op != Has && op != Changed && op != Dropped && op != Rose {
		return Node{}, p.fail(start, errNoFunction.With(function))
	}
	p.skipSpace()
	name, _, _ := strings.Cut(p.peekWord(), ",")
	if !isName(name) {
		return Node{}, p.fail(p.at, errNoArgument.With(op))
	}
	p.at += len(name)
	n := Node{Op: op, Attribute: flatName(name)}
	if p.skipSpace(); (op == Dropped || op == Rose) && p.take(",") {
		p.skipSpace()
		typed, _, _ := strings.Cut(p.rest(), ")")
		n.Value = plainAmount(strings.Trim(strings.TrimSpace(typed), `"`))
		if amount, ok := readDecimal(strings.TrimSuffix(n.Value, "%")); !ok || amount.negative {
			return Node{}, p.fail(p.at, errNoAmount.With(op))
		}
		p.at += len(typed)
	}
	if p.skipSpace(); !p.take(")") {
		return Node{}, p.fail(p.at, errOpenCall.With(op))
	}
	return n, nil
}

// value reads an operand, which unlike a word may hold the = of an address.
func (p *parser) value() (value string, quoted bool, err error) {
	if isQuote(p.peek()) {
		value, err = p.quoted()
		return value, true, err
	}
	value = p.rest()
	if end := strings.IndexFunc(value, endsValue); end >= 0 {
		value = value[:end]
	}
	p.at += len(value)
	return value, false, nil
}

// quoted reads text in quotes. Those that phones put in place of " are closed by any quote.
func (p *parser) quoted() (string, error) {
	start, opening := p.at, p.peek()
	p.at += utf8.RuneLen(opening)
	var text strings.Builder
	for !p.done() {
		r := p.peek()
		p.at += utf8.RuneLen(r)
		switch {
		case r == '"', opening != '"' && isQuote(r):
			return oneLine(text.String()), nil
		case r == '\\' && p.take(`"`):
			r = '"'
		case r == '\\':
			p.take(`\`)
		}
		text.WriteRune(r)
	}
	return "", p.fail(start, errOpenQuote)
}

func (p *parser) peekWord() string {
	rest := p.rest()
	for at, r := range rest {
		if endsValue(r) || isComparing(r) {
			if r == '=' {
				return strings.TrimSuffix(rest[:at], "!")
			}
			return rest[:at]
		}
	}
	return rest
}

func (p *parser) rest() string { return p.text[p.at:] }
func (p *parser) done() bool   { return p.at == len(p.text) }
func (p *parser) skipSpace() {
	p.at = len(p.text) - len(strings.TrimLeftFunc(p.rest(), unicode.IsSpace))
}

func (p *parser) peek() rune { return firstRune(p.rest()) }

func (p *parser) take(token string) bool {
	found := strings.HasPrefix(p.rest(), token)
	if found {
		p.at += len(token)
	}
	return found
}

func (p *parser) column(at int) int { return utf8.RuneCountInString(p.text[:at]) + 1 }

func (p *parser) fail(at int, cause *problem.Problem) error {
	return &SyntaxError{p.column(at), cause}
}

func isQuote(r rune) bool {
	return r == '"' || r == '“' || r == '”' || r == '„' || r == '«' || r == '»'
}
func isComparing(r rune) bool { return r == '=' || r == '<' || r == '>' }
func endsValue(r rune) bool   { return r == '(' || r == ')' || isQuote(r) || unicode.IsSpace(r) }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
