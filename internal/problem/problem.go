// Package problem holds the errors that users meet. Each is declared once, beside the code that
// returns it, and each front end words it in its own terms and language.
//
//	var errTooMany = problem.Define(problem.Invalid, "too_many_requests_at_once",
//		problem.Text{
//			EN: "{--max-concurrency} {1} is too high",
//			IT: "{--max-concurrency} {1} è troppo alto",
//			RU: "{--max-concurrency} {1} — слишком много",
//		},
//		problem.Remedy{EN: "give up to {2}", IT: "indica al massimo {2}", RU: "укажите не больше {2}"})
//
//	return errTooMany.With(n, limit)
//
// A text may hold these placeholders:
//
//	{1}, {2:q}      an argument, plain or quoted
//	{--max-size}    a field of the request, by its flag; the API shows max_size, and the dashboard its label
//	{--kind page}   a field with a value
//
// A flag of the process, such as --data, has no other name and is written without braces.
package problem

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Class decides a problem's HTTP status and exit status.
type Class string

// The classes of problem.
const (
	Invalid         Class = "invalid"         // the request cannot be carried out as it was made
	NotFound        Class = "not_found"       // it names something that does not exist
	Unauthenticated Class = "unauthenticated" // the caller is not known
	Forbidden       Class = "forbidden"       // the caller may not do this
	Conflict        Class = "conflict"        // it may work once something else has ended
	RateLimited     Class = "rate_limited"    // the caller has tried too often
	Unreachable     Class = "unreachable"     // a site or a destination did not answer as it should
	Unavailable     Class = "unavailable"     // a part of Freshet is down
	// Internal is also the class of any error that is not a problem. Its text may name the
	// machine's files and servers, so the API and the dashboard only log it.
	Internal Class = "internal"
)

// HTTPStatus returns the status that the API and the dashboard answer with.
func (c Class) HTTPStatus() int {
	switch c {
	case Invalid, Unreachable:
		return http.StatusUnprocessableEntity
	case NotFound:
		return http.StatusNotFound
	case Unauthenticated:
		return http.StatusUnauthorized
	case Forbidden:
		return http.StatusForbidden
	case Conflict:
		return http.StatusConflict
	case RateLimited:
		return http.StatusTooManyRequests
	case Unavailable:
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// Field names a field of a request by its flag, without the dashes: "max-size".
type Field string

// JSON returns the field's name in the API, in forms and in imported tables: "max_size".
func (f Field) JSON() string {
	if f == "robots-file" { // the flag names a file, and the others take its text
		return "robots_txt"
	}
	return strings.ReplaceAll(string(f), "-", "_")
}

// Problem is an error with a code, which can be translated and stored. It never changes once made.
type Problem struct { //nolint:errname // the name that RFC 9457 gives it
	def  *Definition
	args []argument
	// cause is for the operator alone. See Because.
	cause error
}

// argument is the value of a numbered placeholder.
type argument struct {
	Text  string `json:"text,omitempty"`
	Field Field  `json:"field,omitempty"`
	// An error that wraps a problem reads as Text, then Problem, then After.
	Problem *Problem `json:"problem,omitempty"`
	After   string   `json:"after,omitempty"`
	err     error
}

// Worded is an error of a type of its own that can be translated. Its text must be that of the problem,
// whose class is not passed on: what it means is for its caller to say.
type Worded interface {
	error
	Worded() *Problem
}

func errorArgument(err error) argument {
	p := find(err)
	if worded, ok := errors.AsType[Worded](err); ok && p == nil {
		p = worded.Worded()
	}
	if p != nil {
		if before, after, found := strings.Cut(err.Error(), p.Error()); found {
			return argument{Text: before, Problem: p, After: after, err: err}
		}
	}
	return argument{Text: err.Error(), err: err}
}

// wrapped returns the argument of a problem that only adds untranslated text to another.
func (p *Problem) wrapped() (argument, bool) {
	if p.def.Code == "" && len(p.args) == 1 && p.args[0].Problem != nil {
		return p.args[0], true
	}
	return argument{}, false
}

// With returns the problem with its arguments. An error among them is wrapped, and it and a Field
// are worded along with the problem. Anything else is printed as by fmt.Sprint.
func (p *Problem) With(values ...any) *Problem {
	args := make([]argument, len(values))
	for i, value := range values {
		switch value := value.(type) {
		case Field:
			args[i].Field = value
		case *Problem:
			if value != nil {
				args[i] = errorArgument(value)
			}
		case error:
			args[i] = errorArgument(value)
		default:
			args[i].Text = fmt.Sprint(value)
		}
	}
	return &Problem{p.def, args, p.cause}
}

// Rewritten returns the problem as it would be stored, with the text of each argument passed through rewrite.
func (p *Problem) Rewritten(rewrite func(string) string) *Problem {
	if p == nil {
		return nil
	}
	args := make([]argument, len(p.args))
	for i, arg := range p.args {
		args[i] = argument{Text: rewrite(arg.Text), Field: arg.Field, Problem: arg.Problem.Rewritten(rewrite), After: rewrite(arg.After)}
	}
	return &Problem{def: p.def, args: args}
}

// Because returns the problem with a cause that may name the machine's files and servers. Only the
// command line and the log show it, and it is not stored.
func (p *Problem) Because(cause error) *Problem { return &Problem{p.def, p.args, cause} }

var errInField = Define(Invalid, "invalid_field", Text{EN: "{1}: {2}", IT: "{1}: {2}", RU: "{1}: {2}"})

// In says which field of a request an error is about, and makes it Invalid.
func In(field Field, err error) error { return errInField.With(field, err) }

// Errorf returns a problem that has no code and is only in English. It is for readers who have no
// other language: the command line's own usage errors, and answers to programs.
func Errorf(class Class, format string, args ...any) error {
	return untranslated(class, fmt.Errorf(format, args...))
}

var errPlain = &Problem{def: &Definition{Class: Internal, Message: Text{EN: "{1}"}}}

func untranslated(class Class, err error) *Problem {
	return (&Problem{def: &Definition{Class: class, Message: Text{EN: "{1}"}}}).With(err)
}

// From returns an error as a problem, for storing, with whatever its wrappers have added. It returns nil for nil.
func From(err error) *Problem {
	if err == nil {
		return nil
	}
	if p := find(err); p != nil && p.Error() == err.Error() {
		return p
	}
	return untranslated(ClassOf(err), err)
}

// Plain returns a text that has no translation, such as what a server said. It returns nil for "".
func Plain(text string) *Problem {
	if text == "" {
		return nil
	}
	return errPlain.With(text)
}

func find(err error) *Problem {
	p, _ := errors.AsType[*Problem](err)
	return p
}

// ClassOf returns the class of the outermost problem in an error, or else Internal. It returns "" for nil.
func ClassOf(err error) Class {
	if p := find(err); p != nil {
		return p.def.Class
	} else if err != nil {
		return Internal
	}
	return ""
}

// Is reports whether an error is of one of the classes.
func Is(err error, classes ...Class) bool { return slices.Contains(classes, ClassOf(err)) }

// Code identifies the problem's definition. It is "" for a problem without one.
func (p *Problem) Code() string {
	if arg, ok := p.wrapped(); ok {
		return arg.Problem.Code()
	}
	return p.def.Code
}

// Field returns the first field that the problem's message names, or "".
func (p *Problem) Field() (first Field) {
	Wording{Field: func(f Field, _ string) string {
		if first == "" {
			first = f
		}
		return ""
	}}.Message(p)
	return first
}

// Error words the problem for the command line and the log. It is "" for nil.
func (p *Problem) Error() string {
	if p == nil {
		return ""
	}
	return Wording{}.whole(p)
}

// Is lets errors.Is match a problem with its declaration, whatever its arguments.
func (p *Problem) Is(target error) bool {
	other, ok := target.(*Problem)
	return ok && other != nil && p.def.Code != "" && p.def.Code == other.def.Code
}

// Same reports whether two problems say the same.
func (p *Problem) Same(other *Problem) bool {
	return p == other || p.def.Code == other.def.Code && p.Error() == other.Error()
}

// Unwrap returns the errors among the arguments, and the cause.
func (p *Problem) Unwrap() (wrapped []error) {
	for _, arg := range p.args {
		if arg.err != nil {
			wrapped = append(wrapped, arg.err)
		} else if arg.Problem != nil {
			wrapped = append(wrapped, arg.Problem)
		}
	}
	if p.cause != nil {
		wrapped = append(wrapped, p.cause)
	}
	return wrapped
}
