package query

import (
	"fmt"
	"strings"

	"github.com/freshet/freshet/internal/event"
)

// Op says what a Node tests.
type Op string

// The groups, which have Children.
const (
	And Op = "AND"
	Or  Op = "OR"
	Xor Op = "XOR" // exactly one of the children
	Not Op = "NOT"
)

// The conditions.
const (
	Always   Op = "*"
	Contains Op = ":"
	Equal    Op = "="
	NotEqual Op = "!="
	Less     Op = "<"
	AtMost   Op = "<="
	Greater  Op = ">"
	AtLeast  Op = ">="
	Has      Op = "has"
	Changed  Op = "changed"
	Dropped  Op = "dropped"
	Rose     Op = "rose"
)

// AnyAttribute stands for every extracted attribute.
const AnyAttribute = "*"

// Node is a query's syntax tree, or a part of it.
type Node struct {
	Op Op `json:"op"`
	// Attribute is a flat name or AnyAttribute. Contains needs none, and then looks in all the text.
	Attribute string `json:"attribute,omitempty"`
	// Value is the word or phrase, the operand of a comparison, or the least move ("50", "10%").
	Value string `json:"value,omitempty"`
	// Prefix makes the last word of a Contains match every word that starts so.
	Prefix   bool   `json:"prefix,omitempty"`
	Children []Node `json:"children,omitempty"`
}

// Build makes a query of a tree. It checks the tree as Parse checks text, so the column of a
// SyntaxError refers to the tree as it is written.
func Build(tree Node) (*Query, error) {
	if err := tree.checkShape(0); err != nil {
		return nil, err
	}
	return Parse(string(tree.appendTo(nil, false)))
}

// checkShape refuses the trees that have no written form.
func (n Node) checkShape(depth int) error {
	switch n.Op {
	case And, Or, Xor, Not:
		if depth >= MaxDepth {
			return tooDeep(1)
		}
		if len(n.Children) == 0 {
			return fmt.Errorf("the group %s is empty: add a condition to it", n.Op)
		}
		if n.Op == Not && len(n.Children) > 1 {
			return fmt.Errorf("NOT has %d conditions: join them in one group", len(n.Children))
		}
	case Always, Contains, Equal, NotEqual, Less, AtMost, Greater, AtLeast, Has, Changed, Dropped, Rose:
		if len(n.Children) > 0 {
			return fmt.Errorf("the condition %q has children: put them under AND, OR, XOR or NOT", n.Op)
		}
		needsName := n.Op != Always && (n.Op != Contains || n.Attribute != "")
		if needsName && !isName(n.Attribute) {
			return errAttributeName.With(n.Op, n.Attribute)
		}
	default:
		return fmt.Errorf("%q is no operator: use a group such as AND or a condition such as =", n.Op)
	}
	for _, child := range n.Children {
		if err := child.checkShape(depth + 1); err != nil {
			return err
		}
	}
	return nil
}

// appendTo writes the canonical form, in which every group within another has brackets.
func (n Node) appendTo(out []byte, nested bool) []byte {
	switch n.Op {
	case Not:
		return n.Children[0].appendTo(append(out, "NOT "...), true)
	case And, Or, Xor:
		if nested {
			return append(n.appendTo(append(out, '('), false), ')')
		}
		for i, child := range n.Children {
			if i > 0 {
				out = appendAll(out, " ", string(n.Op), " ")
			}
			out = child.appendTo(out, true)
		}
		return out
	case Always:
		return append(out, '*')
	case Contains:
		if n.Attribute != "" {
			out = appendAll(out, n.Attribute, ":")
		}
		out = appendValue(out, n.Value, isOperator(n.Value) || strings.ContainsRune(dashes, firstRune(n.Value)) || strings.ContainsAny(n.Value, ":*"+comparators))
		if n.Prefix {
			out = append(out, '*')
		}
		return out
	case Has, Changed, Dropped, Rose:
		out = appendAll(out, string(n.Op), "(", n.Attribute)
		if n.Value != "" {
			out = appendValue(append(out, ", "...), n.Value, false)
		}
		return append(out, ')')
	default:
		out = appendAll(out, n.Attribute, " ", string(n.Op), " ")
		return appendValue(out, n.Value, isOperator(n.Value) || strings.HasSuffix(n.Value, "*"))
	}
}

func appendAll(out []byte, parts ...string) []byte {
	for _, part := range parts {
		out = append(out, part...)
	}
	return out
}

// appendValue writes a value, in quotes if it is told to or if it would not be read back whole.
func appendValue(out []byte, value string, quote bool) []byte {
	if !quote && value != "" && !strings.ContainsFunc(value, func(r rune) bool { return endsValue(r) || isComparing(r) }) {
		return append(out, value...)
	}
	out = append(out, '"')
	for _, r := range value {
		if r == '\\' || r == '"' {
			out = append(out, '\\')
		}
		out = append(out, string(r)...)
	}
	return append(out, '"')
}

// isName reports whether text can name an attribute.
func isName(text string) bool {
	if text == AnyAttribute {
		return true
	}
	for i, c := range []byte(text) {
		if letter := c|0x20 >= 'a' && c|0x20 <= 'z'; !letter && (i == 0 || !isDigit(c) && c != '.' && c != '_' && c != '-') {
			return false
		}
	}
	return text != "" && !isOperator(text)
}

func flatName(name string) string {
	if name == AnyAttribute {
		return name
	}
	return event.FlatName(name)
}

func isOperator(word string) bool {
	return Op(word) == And || Op(word) == Or || Op(word) == Xor || Op(word) == Not
}
