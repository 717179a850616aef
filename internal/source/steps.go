package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/freshet/freshet/internal/charset"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// What one list of steps may hold.
const (
	maxSteps      = 50
	maxStepsBytes = 64 << 10
	maxStepPause  = time.Minute
)

// Verb says what a Step does.
type Verb string

// The verbs.
const (
	Goto   Verb = "goto"
	Click  Verb = "click"
	Fill   Verb = "fill"
	Choose Verb = "choose"
	Wait   Verb = "wait"
	Scroll Verb = "scroll"
)

// Verbs lists them all.
var Verbs = []Verb{Click, Fill, Choose, Wait, Scroll, Goto}

// PageEnd is the Target of a step that scrolls to the end of the page.
const PageEnd = "end"

// Step is one thing that is done in a browser.
type Step struct {
	Verb Verb
	// Target is a selector; or the address of a Goto, a duration to Wait, or PageEnd.
	Target string
	// Value is what is filled in, which is a secret, or what is chosen.
	Value string
	// Optional steps are passed over if their element is not there.
	Optional bool
}

// Pause returns how long the step waits, if it waits for a time.
func (s Step) Pause() (time.Duration, bool) {
	pause, err := time.ParseDuration(strings.ReplaceAll(s.Target, " ", ""))
	return pause, s.Verb == Wait && err == nil
}

// String names the step, without its value.
func (s Step) String() string {
	return string(s.Verb) + " " + weburl.CredentialsIn(s.Target).Redact(s.Target)
}

func (s Step) hasValue() bool { return s.Verb == Fill || s.Verb == Choose }

// Steps are taken in order.
type Steps []Step

// String writes the steps as ParseSteps reads them.
func (steps Steps) String() string {
	var text strings.Builder
	for _, s := range steps {
		argument := strconv.Quote(s.Target) // Go's escapes are among YAML's
		if s.hasValue() || s.Optional {
			if argument = "{select: " + argument; s.hasValue() {
				argument += ", value: " + strconv.Quote(s.Value)
			}
			if s.Optional {
				argument += ", optional: true"
			}
			argument += "}"
		}
		fmt.Fprintf(&text, "- %s: %s\n", s.Verb, argument)
	}
	return text.String()
}

// Addresses returns a source's own address, then those that the steps go to. What is filled in goes to no other host.
func (steps Steps) Addresses(home weburl.URL) []weburl.URL {
	places := []weburl.URL{home}
	for _, s := range steps {
		if place, err := home.Resolve(s.Target); s.Verb == Goto && err == nil {
			places = append(places, place)
		}
	}
	return places
}

// ParseSteps reads a YAML list of steps. No error quotes a value.
func ParseSteps(text string) (Steps, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	if len(text) > maxStepsBytes {
		return nil, errStepsSize.With(maxSteps, maxStepsBytes>>10)
	}
	// The syntax tree has each value as it was typed, so that the PIN 0123 stays that.
	file, err := parser.ParseBytes(bytes.ReplaceAll(charset.Decode([]byte(text), ""), []byte("\r\n"), []byte("\n")), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, errStepsSyntax.With(syntax.GetToken().Position.Line)
	} else if err != nil || len(file.Docs) != 1 {
		return nil, errStepsList
	}
	list, ok := file.Docs[0].Body.(*ast.SequenceNode)
	if !ok {
		return nil, errStepsList
	} else if len(list.Values) > maxSteps {
		return nil, errStepsSize.With(maxSteps, maxStepsBytes>>10)
	}
	steps := make(Steps, len(list.Values))
	for i, node := range list.Values {
		if steps[i], err = parseStep(node); err != nil {
			return nil, errInStep.With(i+1, err)
		}
	}
	return steps, nil
}

func parseStep(node ast.Node) (s Step, err error) {
	entry, ok := node.(*ast.MappingNode)
	if !ok || len(entry.Values) != 1 {
		return s, errStepVerb
	}
	if s.Verb = Verb(keyOf(entry.Values[0])); !slices.Contains(Verbs, s.Verb) {
		return s, errStepVerb
	}
	if fields, ok := entry.Values[0].Value.(*ast.MappingNode); ok && s.Verb != Goto {
		err = s.readFields(fields)
	} else if s.hasValue() {
		err = errStepValue.With(s.Verb)
	} else {
		s.Target, err = textOf(entry.Values[0].Value)
	}
	s.Target = strings.TrimSpace(s.Target)
	return s, cmp.Or(err, s.check())
}

func (s *Step) readFields(fields *ast.MappingNode) error {
	valued := false
	for _, field := range fields.Values {
		text, err := textOf(field.Value)
		switch key := keyOf(field); {
		case key == "select":
			s.Target = text
		case key == "value" && s.hasValue():
			s.Value, valued = text, true
		case key == "optional" && slices.Contains([]string{"true", "yes", "false", "no"}, strings.ToLower(text)):
			s.Optional = strings.EqualFold(text, "true") || strings.EqualFold(text, "yes")
		default:
			return errStepField
		}
		if err != nil {
			return err
		}
	}
	if s.hasValue() && !valued {
		return errStepValue.With(s.Verb)
	}
	return nil
}

func (s *Step) check() error {
	pause, timed := s.Pause()
	_, notNumber := strconv.ParseFloat(s.Target, 64)
	switch {
	case s.Target == "":
		return errStepText
	case timed && (pause < 0 || pause > maxStepPause), s.Verb == Wait && !timed && notNumber == nil:
		return errStepPause.With(Duration(maxStepPause))
	case s.Verb == Goto:
		base, _ := weburl.Parse("https://example.org/")
		if _, err := base.Resolve(s.Target); err != nil {
			return errStepAddress
		}
	}
	return nil
}

func keyOf(field *ast.MappingValueNode) string { return strings.ToLower(field.Key.GetToken().Value) }

func textOf(node ast.Node) (string, error) {
	switch node := node.(type) {
	case *ast.StringNode:
		return node.Value, nil
	case *ast.LiteralNode:
		return node.Value.Value, nil
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return node.GetToken().Value, nil
	}
	return "", errStepText
}

// redactSteps masks what is filled in, and the credentials in addresses. Comments go too, as they may hold either.
func redactSteps(text string) string {
	steps, _ := ParseSteps(text)
	for i := range steps {
		steps[i] = steps[i].masked()
	}
	return steps.String()
}

func (s Step) masked() Step {
	switch s.Verb {
	case Fill:
		s.Value = weburl.Mask
	case Goto:
		s.Target = weburl.CredentialsIn(s.Target).Redact(s.Target)
	default:
	}
	return s
}

// unmaskSteps gives each masked step the secret that is stored for the same field. It refuses steps that
// go to a new host, as whoever may edit a source could otherwise have its password sent to them.
func unmaskSteps(given *string, stored string, home weburl.URL) (*string, error) {
	if given == nil || !strings.Contains(*given, weburl.Mask) {
		return given, nil
	}
	steps, err := ParseSteps(*given)
	if err != nil {
		return nil, err
	}
	before, _ := ParseSteps(stored)
	known, restored := before.Addresses(home), false
	for i, s := range steps {
		if masked := s.Verb == Fill && s.Value == weburl.Mask || s.Verb == Goto && strings.Contains(s.Target, "="+weburl.Mask); !masked {
			continue
		}
		at := slices.IndexFunc(before, func(old Step) bool { return old.Verb == s.Verb && old.masked().Target == s.Target })
		if at < 0 {
			return nil, errInStep.With(i+1, errStepMasked)
		}
		steps[i].Target, steps[i].Value, restored = before[at].Target, before[at].Value, true
		before = slices.Delete(before, at, at+1)
	}
	for _, place := range steps.Addresses(home) {
		if restored && !slices.ContainsFunc(known, func(old weburl.URL) bool { return old.Origin() == place.Origin() }) {
			return nil, errStepsNewHost.With(place.Host())
		}
	}
	return new(steps.String()), nil
}

var (
	errStepsSize = problem.Define(problem.Invalid, "steps_size", problem.Text{
		EN: "it is over the limit of {1} steps or {2} KiB", IT: "supera il limite di {1} passi o {2} KiB", RU: "превышен предел: {1} шагов или {2} КиБ",
	})
	quoteIt = problem.Remedy{
		EN: "put selectors and values in quotes, as in click: \"#accept\"",
		IT: "metti selettori e valori tra virgolette, come in click: \"#accept\"",
		RU: "берите селекторы и значения в кавычки, например click: \"#accept\"",
	}
	errStepsSyntax = problem.Define(problem.Invalid, "steps_syntax",
		problem.Text{EN: "line {1} is not valid YAML", IT: "la riga {1} non è YAML valido", RU: "строка {1} — не YAML"}, quoteIt)
	errStepsList = problem.Define(problem.Invalid, "steps_list",
		problem.Text{EN: "it is not a list of steps", IT: "non è un elenco di passi", RU: "это не список шагов"},
		problem.Remedy{
			EN: "start each step with a dash, as in - click: \"#accept\"",
			IT: "inizia ogni passo con un trattino, come in - click: \"#accept\"",
			RU: "начинайте каждый шаг с дефиса, например - click: \"#accept\"",
		})
	errInStep   = problem.Define(problem.Invalid, "in_step", problem.Text{EN: "step {1}: {2}", IT: "passo {1}: {2}", RU: "шаг {1}: {2}"})
	errStepVerb = problem.Define(problem.Invalid, "step_verb", problem.Text{
		EN: "a step is one of goto, click, fill, choose, wait and scroll, with a colon and a space after it",
		IT: "un passo è uno tra goto, click, fill, choose, wait e scroll, seguito da due punti e uno spazio",
		RU: "шаг — это одно из goto, click, fill, choose, wait и scroll, с двоеточием и пробелом после него",
	})
	errStepText = problem.Define(problem.Invalid, "step_text",
		problem.Text{
			EN: "its selector or value is missing, or starts with a sign that YAML reserves",
			IT: "il selettore o il valore manca, o inizia con un segno riservato di YAML",
			RU: "нет селектора или значения, либо оно начинается со служебного знака YAML",
		}, quoteIt)
	errStepValue = problem.Define(problem.Invalid, "step_value", problem.Text{
		EN: "{1} needs a select and a value", IT: "{1} richiede select e value", RU: "для {1} нужны select и value",
	})
	errStepField = problem.Define(problem.Invalid, "step_field",
		problem.Text{
			EN: "it has a field other than select, value (for fill and choose) and optional: true",
			IT: "ha un campo diverso da select, value (per fill e choose) e optional: true",
			RU: "в нём есть поле, кроме select, value (для fill и choose) и optional: true",
		}, quoteIt)
	errStepPause = problem.Define(problem.Invalid, "step_pause", problem.Text{
		EN: "wait takes a selector, or a time with its unit, such as 2s, of up to {1}",
		IT: "wait richiede un selettore, o un tempo con la sua unità, come 2s, fino a {1}",
		RU: "для wait нужен селектор или время с единицей, например 2s, не больше {1}",
	})
	errStepAddress = problem.Define(problem.Invalid, "step_address", problem.Text{
		EN: "goto takes a path, or an http or https address", IT: "goto richiede un percorso o un indirizzo http o https", RU: "для goto нужен путь или адрес http либо https",
	})
	errStepMasked = problem.Define(problem.Invalid, "step_masked",
		problem.Text{
			EN: "it has *** for a secret, and none is stored for that field",
			IT: "ha *** al posto di un segreto, e per quel campo non ne è salvato alcuno",
			RU: "вместо секрета стоит ***, а для этого поля ничего не сохранено",
		},
		problem.Remedy{EN: "give the value", IT: "indica il valore", RU: "укажите значение"})
	errStepsNewHost = problem.Define(problem.Invalid, "steps_new_host",
		problem.Text{
			EN: "the steps now go to {1}, which the stored values were not given for",
			IT: "i passi ora portano a {1}, per cui i valori salvati non erano stati indicati",
			RU: "шаги теперь ведут на {1}, а сохранённые значения задавались не для него",
		},
		problem.Remedy{EN: "give the values again", IT: "indica di nuovo i valori", RU: "введите значения заново"})
)
