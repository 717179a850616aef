package problem

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// placeholder captures an argument's number and ":q", or a field and its value.
var placeholder = regexp.MustCompile(`\{(?:([1-9])(:q)?|--([a-z][a-z-]*)(?: ([^{}]+))?)\}`)

// Placeholders returns the arguments ("1") and fields ("--kind") that a text names, sorted.
func Placeholders(text string) (names []string) {
	for _, m := range placeholder.FindAllStringSubmatch(text, -1) {
		if m[1] != "" {
			names = append(names, m[1])
		} else {
			names = append(names, "--"+m[3])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Wording is how a front end words problems. The zero value is the command line's.
type Wording struct {
	// Language is "en", "it" or "ru".
	Language string
	// Field names a field, with a value unless that is "". It is nil for the command line.
	Field func(field Field, value string) string
	// Capital starts a text with a capital letter, unless it starts with a name.
	Capital bool
}

// Flag names a field as the command line does.
func Flag(field Field, value string) string {
	return strings.TrimSpace("--" + string(field) + " " + value)
}

// Text words an error: its problem's message and remedy, amid whatever its wrappers have added.
func (w Wording) Text(err error) string { return w.argument(errorArgument(err)) }

// Message words what went wrong, without the remedy.
func (w Wording) Message(p *Problem) string {
	if arg, ok := p.wrapped(); ok {
		w.Capital = w.Capital && arg.Text == ""
		return arg.Text + w.Message(arg.Problem) + arg.After
	}
	message := w.fill(p.def.Message.In(w.Language), p.args)
	if p.cause != nil && w.Field == nil {
		message += ": " + p.cause.Error()
	}
	return message
}

// Remedy words what to do about a problem, or returns "".
func (w Wording) Remedy(p *Problem) string {
	if arg, ok := p.wrapped(); ok {
		return w.Remedy(arg.Problem)
	}
	if w.Field == nil && p.def.Remedy.CLI != "" {
		return w.fill(p.def.Remedy.CLI, p.args)
	}
	return w.fill(p.def.Remedy.Text().In(w.Language), p.args)
}

func (w Wording) whole(p *Problem) string {
	if arg, ok := p.wrapped(); ok {
		return w.argument(arg)
	}
	message := w.Message(p)
	w.Capital = false
	switch remedy := w.Remedy(p); {
	case remedy == "":
		return message
	case p.cause != nil && w.Field == nil, strings.Contains(p.def.Message.EN, ": "):
		return message + "; " + remedy
	default:
		return message + ": " + remedy
	}
}

func (w Wording) argument(arg argument) string {
	if arg.Problem == nil {
		return arg.Text
	}
	w.Capital = w.Capital && arg.Text == ""
	return arg.Text + w.whole(arg.Problem) + arg.After
}

// fill replaces the placeholders in one pass, so that what a user typed is never taken for one.
func (w Wording) fill(text string, args []argument) string {
	name := w.Field
	if name == nil {
		name = Flag
	}
	if w.Capital {
		text, w.Capital = capitalised(text), false
	}
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		m := placeholder.FindStringSubmatch(found)
		if m[1] == "" {
			return name(Field(m[3]), m[4])
		}
		i := int(m[1][0] - '1')
		switch {
		case i >= len(args):
			return found
		case args[i].Field != "":
			return name(args[i].Field, "")
		case m[2] != "":
			return strconv.Quote(args[i].Text)
		}
		return w.argument(args[i])
	})
}

// capitalised leaves alone a text that starts with a placeholder or a name such as robots.txt.
func capitalised(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if word == "" || strings.ContainsAny(word, "{._/") {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// Lines words each error for the command line.
func Lines[E error](errs []E) (lines []string) {
	for _, err := range errs {
		lines = append(lines, err.Error())
	}
	return lines
}
