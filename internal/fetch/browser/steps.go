package browser

import (
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// stepState is what step.js says of an element.
type stepState string

const (
	stateDone     stepState = "done"
	statePassword stepState = "password" // it is there, and takes a password
	statePoint    stepState = "point"    // it is to be clicked at X, Y
	stateMissing  stepState = "missing"
	stateHidden   stepState = "hidden"
	stateInvalid  stepState = "invalid"
	stateDisabled stepState = "disabled"
	stateNoOption stepState = "no_option"
	stateForeign  stepState = "foreign"
)

type stepResult struct {
	State stepState
	X, Y  float64
}

func (r stepResult) problem(step source.Step) error {
	switch r.State {
	case stateMissing:
		return errMissing
	case stateHidden:
		return errHidden
	case stateInvalid:
		return errInvalid
	case stateDisabled:
		return errDisabled
	case stateNoOption:
		return errNoOption.With(step.Value)
	case stateForeign:
		return errForeignField
	default:
		return errUnfit
	}
}

// ErrStep takes a step's number, its name, and why it failed.
var ErrStep = problem.Define(problem.Unreachable, "step_failed", problem.Text{
	EN: "step {1} ({2}) failed: {3}", IT: "il passo {1} ({2}) non è riuscito: {3}", RU: "шаг {1} ({2}) не выполнен: {3}",
})

var (
	errMissing = problem.Define(problem.Unreachable, "step_missing", problem.Text{
		EN: "nothing on the page matches it", IT: "nulla nella pagina gli corrisponde", RU: "на странице нет такого элемента",
	})
	errHidden = problem.Define(problem.Unreachable, "step_hidden", problem.Text{
		EN: "what it matches is hidden", IT: "l’elemento è nascosto", RU: "элемент скрыт",
	})
	errInvalid = problem.Define(problem.Unreachable, "step_invalid", problem.Text{
		EN: "it is neither a CSS selector nor XPath", IT: "non è un selettore CSS né XPath", RU: "это не селектор CSS и не XPath",
	})
	errDisabled = problem.Define(problem.Unreachable, "step_disabled", problem.Text{
		EN: "what it matches is disabled", IT: "l’elemento è disattivato", RU: "элемент отключён",
	})
	errNoOption = problem.Define(problem.Unreachable, "step_no_option", problem.Text{
		EN: "the list has no choice {1:q}", IT: "l’elenco non ha la voce {1:q}", RU: "в списке нет варианта {1:q}",
	})
	errUnfit = problem.Define(problem.Unreachable, "step_unfit", problem.Text{
		EN: "fill takes a field for text and choose a <select>, and it matches something else",
		IT: "fill richiede un campo di testo e choose un <select>, ma l’elemento è un altro",
		RU: "для fill нужно текстовое поле, для choose — <select>, а найден другой элемент",
	})
	errForeignField = problem.Define(problem.Unreachable, "step_foreign_field", problem.Text{
		EN: "the field is on a host that is not the source's own, and that no goto step names",
		IT: "il campo è su un host che non è quello della fonte, e che nessun passo goto nomina",
		RU: "поле находится не на хосте источника, и ни один шаг goto этот хост не называет",
	})
	// ErrWithheld takes the host that was refused what was filled in.
	ErrWithheld = problem.Define(problem.Unreachable, "step_withheld", problem.Text{
		EN: "what was filled in was kept from {1}, which no goto step names",
		IT: "i valori inseriti non sono stati inviati a {1}, che nessun passo goto nomina",
		RU: "введённое не отправлено на {1}: этот хост не назван ни в одном шаге goto",
	})
	// ErrBecause takes a failure and its likely cause.
	ErrBecause = problem.Define(problem.Unreachable, "step_because", problem.Text{EN: "{1} ({2})", IT: "{1} ({2})", RU: "{1} ({2})"})
	errStatus  = problem.Define(problem.Unreachable, "step_status", problem.Text{
		EN: "the page had answered {1}", IT: "la pagina aveva risposto {1}", RU: "страница ответила {1}",
	})
)
