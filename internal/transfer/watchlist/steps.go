package watchlist

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/freshet/freshet/internal/source"
)

// readBrowser takes a watch's choice of a browser, and the steps that it takes there.
func (in *installation) readBrowser(e *Entry, w fields) {
	own := w.text("fetch_backend")
	backend := own
	if own == "" || own == "system" {
		backend = in.backend
	}
	delay := cmp.Or(w.number("webdriver_delay"), in.delay)
	var steps source.Steps
	for i, f := range w.objects("browser_steps") {
		operation, selector, value := f.text("operation"), selectorOf(f.text("selector")), f.text("optional_value")
		switch step, known := stepOf(operation, selector, value); {
		case operation == "", operation == "Choose one", operation == "Goto site" && len(steps) == 0:
		case operation == "Goto site":
			steps = append(steps, source.Step{Verb: source.Goto, Target: e.Address})
		case operation == "Remove elements":
			e.addSelector(&e.Choices.Ignore, selector)
		case !known || isJinja(selector+value):
			e.notef("browser step %d (%s) was left out", i+1, operation)
		default:
			steps = append(steps, step)
		}
	}
	switch {
	case backend == "html_requests" && len(steps) > 0:
		e.notef("its browser steps were left out, as it is read without a browser")
	case backend == "html_requests", backend == "" && len(steps) == 0:
	default:
		if e.Choices.Render = new(source.RenderAlways); backend != "html_webdriver" && backend != "" {
			e.notef("Freshet's own browser takes the place of %s", backend)
		}
		if delay > 0 {
			steps = append(steps, source.Step{Verb: source.Wait, Target: fmt.Sprint(delay, "s")})
		}
		e.setSteps(steps)
	}
	if own == "html_requests" {
		e.Choices.Render = new(source.RenderNever)
	}
}

func stepOf(operation, selector, value string) (step source.Step, known bool) {
	step = source.Step{Verb: source.Click, Target: selector, Optional: strings.HasSuffix(operation, " if exists")}
	switch strings.TrimSuffix(operation, " if exists") {
	case "Click element":
	case "Click element containing text":
		step.Target = withText(value)
	case "Check checkbox", "Uncheck checkbox":
		state := map[bool]string{true: ":not(:checked)", false: ":checked"}[operation == "Check checkbox"]
		step.Target, step.Optional = selector+state, true
		return step, selector != "" && !strings.HasPrefix(selector, "xpath:") && !strings.Contains(selector, ",")
	case "Enter text in field":
		step.Verb, step.Value = source.Fill, value
	case "Select by label", "<select> by option text":
		step.Verb, step.Value = source.Choose, value
	case "Goto URL":
		step.Verb, step.Target = source.Goto, value
	case "Scroll down":
		step.Verb, step.Target = source.Scroll, source.PageEnd
	case "Wait for seconds":
		step.Verb, step.Target = source.Wait, cmp.Or(value, "1")+"s"
	case "Wait for text", "Wait for text in element":
		step.Verb, step.Target = source.Wait, withText(value)
	default:
		return step, false
	}
	_, err := source.ParseSteps(source.Steps{step}.String())
	return step, err == nil
}

// withText selects the innermost elements that show a text.
func withText(text string) string {
	// XPath 1.0 has no escapes.
	literal := `"` + text + `"`
	if strings.Contains(text, `"`) {
		literal = `concat("` + strings.ReplaceAll(text, `"`, `", '"', "`) + `")`
	}
	holds := "contains(normalize-space(.), " + literal + ")"
	return "xpath://body//*[not(self::script)][" + holds + "][not(*[" + holds + "])]"
}
