package source

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/freshet/freshet/internal/problem"
)

// Shape says how a setting is typed in.
type Shape string

// The shapes of a setting.
const (
	OneLine  Shape = "line"
	Count    Shape = "count"
	OneOf    Shape = "choice"
	EachLine Shape = "lines"  // a list with a value on each line
	Commas   Shape = "commas" // a list of words
	FileText Shape = "document"
)

// Setting describes a field of Choices, from its tags.
type Setting struct {
	// Name is the one in JSON.
	Name        string
	Flag        problem.Field
	Section     string
	Shape       Shape
	Options     []string
	Placeholder string
	MayBeEmpty  bool

	defaultValue, siteDefault string
	index                     int
}

// AllSettings returns the settings in the order of their declaration. The list must not be changed.
var AllSettings = sync.OnceValue(func() (all []Setting) {
	for field := range reflect.TypeFor[Choices]().Fields() {
		tag := field.Tag.Get
		name, _, _ := strings.Cut(tag("json"), ",")
		s := Setting{
			Name: name, Flag: problem.Field(cmp.Or(tag("name"), strings.ReplaceAll(name, "_", "-"))), Section: tag("section"),
			Shape: OneLine, Placeholder: tag("placeholder"), MayBeEmpty: tag("empty") == "allowed",
			defaultValue: tag("fallback"), siteDefault: tag("site"), index: len(all),
		}
		switch {
		case tag("choices") != "":
			s.Shape, s.Options = OneOf, strings.Split(tag("choices"), ",")
		case s.Placeholder == "FILE":
			s.Shape = FileText
		case field.Type == reflect.TypeFor[*int]():
			s.Shape = Count
		case tag("sep") == "none":
			s.Shape = EachLine
		case field.Type.Kind() == reflect.Slice:
			s.Shape = Commas
		}
		all = append(all, s)
	}
	return all
})

// SettingNamed finds a setting by its flag or its name in JSON.
func SettingNamed(name string) (Setting, bool) {
	name = problem.Field(strings.ReplaceAll(strings.TrimLeft(name, "-"), "_", "-")).JSON()
	for _, s := range AllSettings() {
		if s.Name == name {
			return s, true
		}
	}
	return Setting{}, false
}

var (
	siteDefaults = sync.OnceValue(func() Choices {
		return defaults(func(s Setting) string { return cmp.Or(s.siteDefault, s.defaultValue) })
	})
	otherDefaults = sync.OnceValue(func() Choices { return defaults(func(s Setting) string { return s.defaultValue }) })
)

func defaults(of func(Setting) string) (c Choices) {
	for _, s := range AllSettings() {
		if text := of(s); text != "" {
			if err := s.Choose(&c, text); err != nil {
				panic(fmt.Sprintf("the default of %s: %v", s.Name, err))
			}
		}
	}
	return c
}

// Choose reads a value as it is typed, and puts it among the choices. A list gains it at its end.
func (s Setting) Choose(c *Choices, text string) error {
	field := reflect.ValueOf(c).Elem().Field(s.index)
	value := reflect.New(field.Type().Elem())
	switch target := value.Interface().(type) {
	case encoding.TextUnmarshaler:
		if err := target.UnmarshalText([]byte(text)); err != nil {
			return err
		}
	case *int:
		var err error
		if *target, err = strconv.Atoi(text); err != nil {
			return errNotWhole.With(text)
		}
	default:
		value.Elem().SetString(text)
	}
	if field.Kind() == reflect.Slice {
		value = reflect.Append(field, value.Elem())
	}
	field.Set(value)
	return nil
}

// SplitCommas reads the values of a list whose shape is Commas. Only a name may hold a space.
func (s Setting) SplitCommas(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return r == ',' || r == ';' || r == '\n' || unicode.IsSpace(r) && s.Placeholder != "NAME"
	})
}

// Chosen returns the setting's values among the choices, as they are typed.
func (s Setting) Chosen(c *Choices) []string {
	return texts(reflect.Indirect(reflect.ValueOf(c).Elem().Field(s.index)))
}

// InForce returns the setting's values as they are typed: at most one, unless it is a list.
func (s Setting) InForce(settings *Settings) []string {
	value := reflect.ValueOf(settings).Elem().Field(s.index)
	if value.IsZero() && s.defaultValue == "" {
		return nil
	}
	return texts(value)
}

func texts(value reflect.Value) (list []string) {
	switch {
	case !value.IsValid():
		return nil
	case value.Kind() != reflect.Slice:
		return []string{fmt.Sprint(value.Interface())}
	}
	for _, each := range value.Seq2() {
		list = append(list, fmt.Sprint(each.Interface()))
	}
	return list
}

// checkOption refuses a value that is not among the setting's options, if it has any.
func (s Setting) checkOption(value string) error {
	if s.Options == nil || slices.Contains(s.Options, value) {
		return nil
	}
	return NotOneOf(s.Flag, value, s.Options...)
}

// NotOneOf refuses a value of a field, and lists the two or more that it can have.
func NotOneOf(field problem.Field, value string, options ...string) error {
	last := len(options) - 1
	return errNotOneOf.With(field, value, strings.Join(options[:last], ", "), options[last])
}

var (
	errNotWhole = problem.Define(problem.Invalid, "not_whole_number",
		problem.Text{EN: "{1:q} is not a whole number", IT: "{1:q} non è un numero intero", RU: "{1:q} — не целое число"})
	errNotOneOf = problem.Define(problem.Invalid, "not_one_of",
		problem.Text{EN: "{1} {2:q}", IT: "{1} {2:q}", RU: "{1} {2:q}"},
		problem.Remedy{EN: "use {3} or {4}", IT: "usa {3} o {4}", RU: "допустимо {3} или {4}"})
)
