package problem

import (
	"maps"
	"slices"
	"strconv"
)

// Text is one text in each language. It starts in lower case and has no full stop, as Go's errors do.
type Text struct{ EN, IT, RU string }

// In returns the text in a language, such as "it", or else in English.
func (t Text) In(language string) string {
	switch {
	case language == "it" && t.IT != "":
		return t.IT
	case language == "ru" && t.RU != "":
		return t.RU
	}
	return t.EN
}

// Remedy says what to do about a problem.
type Remedy struct {
	EN, IT, RU string
	// CLI takes their place on the command line, where the remedy is to run a command.
	CLI string
}

// Text returns the remedy as the API and the dashboard give it.
func (r Remedy) Text() Text { return Text{r.EN, r.IT, r.RU} }

// Definition is what all problems with one code have in common.
type Definition struct {
	Class   Class
	Code    string
	Message Text
	Remedy  Remedy
}

// definitions lets a stored problem find its texts. It is written only while packages are initialised.
var definitions = map[string]*Definition{}

// Define declares a problem, with at most one remedy. Call it only for a package-level variable.
// Codes are stored, so give a problem a new code when its arguments change their meaning.
func Define(class Class, code string, message Text, remedy ...Remedy) *Problem {
	if definitions[code] != nil {
		panic("problem: the code " + code + " is declared twice")
	}
	def := &Definition{Class: class, Code: code, Message: message}
	if len(remedy) > 0 {
		def.Remedy = remedy[0]
	}
	definitions[code] = def
	return &Problem{def: def}
}

// Phrase declares a text that has no class of its own: a reason, a warning, or a cause that a problem quotes.
func Phrase(code string, message Text, remedy ...Remedy) *Problem {
	return Define(Internal, code, message, remedy...)
}

// Declared returns the problem with a code, without arguments, or nil.
func Declared(code string) *Problem {
	if def := definitions[code]; def != nil {
		return &Problem{def: def}
	}
	return nil
}

// Definitions returns all that are declared, by code.
func Definitions() (all []Definition) {
	for _, code := range slices.Sorted(maps.Keys(definitions)) {
		all = append(all, *definitions[code])
	}
	return all
}

// Arguments returns how many arguments the problem takes.
func (d Definition) Arguments() (n int) {
	for _, name := range Placeholders(d.Message.EN + d.Remedy.EN + d.Remedy.CLI) {
		if i, err := strconv.Atoi(name); err == nil {
			n = max(n, i)
		}
	}
	return n
}
