package dashboard

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
)

// framePolicy lets the copy of a page have its styles and nothing else. The picker's script reaches into it.
const framePolicy = "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"

const maxComparedRunes = 20_000

// pickerScreen is the form in which parts of a page are chosen and steps are written, for a source or for an address.
type pickerScreen struct {
	// Head is nil for a source that is being added.
	Head                     *sourceHead
	Address, Kind, Name, Org string
	Select, Ignore           string
	Lists                    []stepList
	// Files carries the choice of documents over from the screen before.
	Files string
	// Was holds the fingerprints of the settings that the form was first drawn with.
	Was string
	// Preview is kept under PreviewID.
	Preview   *sources.Preview
	PreviewID string
}

// fingerprints gives one for each setting that the form edits.
func (s *pickerScreen) fingerprints() url.Values {
	all := url.Values{"select": {fingerprint(s.Select)}, "ignore": {fingerprint(s.Ignore)}}
	for _, list := range s.Lists {
		all.Set(list.Setting, fingerprint(list.Steps.String()))
	}
	return all
}

// stepList is the steps of one setting.
type stepList struct {
	Setting string
	Steps   source.Steps
}

type stepRow struct {
	source.Step
	Setting string
}

func (stepRow) Verbs() []source.Verb { return source.Verbs }

// Blank is the row that the script copies.
func (l stepList) Blank() stepRow { return stepRow{source.Step{Verb: source.Click}, l.Setting} }

// Rows gives a row for each step.
func (l stepList) Rows() (rows []stepRow) {
	for _, step := range l.Steps {
		rows = append(rows, stepRow{step, l.Setting})
	}
	return rows
}

// typedSteps returns the rows of a list that are not empty.
func typedSteps(v *visit, setting string) (steps source.Steps) {
	cell := func(name string, i int) string {
		if values := v.r.PostForm[setting+"."+name]; i < len(values) {
			return values[i]
		}
		return ""
	}
	for i, verb := range v.r.PostForm[setting+".verb"] {
		step := source.Step{Verb: source.Verb(verb), Target: strings.TrimSpace(cell("target", i)), Value: cell("value", i), Optional: cell("optional", i) != "" && verb != "goto"}
		if step.Target+step.Value != "" && slices.Contains(source.Verbs, step.Verb) {
			steps = append(steps, step)
		}
	}
	return steps
}

// showPicker starts from the stored page, as a link that is followed must take no steps.
func showPicker(v *visit) error {
	head, err := newSourceHead(v, "picker")
	if err != nil {
		return err
	}
	s, err := v.user.Sources.Get(v.ctx, head.Name)
	if err != nil {
		return err
	}
	signIn, _ := source.ParseSteps(s.SignIn) // they were checked when they were saved
	steps, _ := source.ParseSteps(s.Steps)
	screen := &pickerScreen{
		Head: &head, Select: strings.Join(s.Select, "\n"), Ignore: strings.Join(s.Ignore, "\n"),
		Lists: []stepList{{"steps", steps}, {"sign_in", signIn}},
	}
	screen.Was = screen.fingerprints().Encode()
	return showPreviewed(v, screen, sources.PreviewRequest{Ref: head.Name, Stored: true})
}

// submitPicker saves the form, or loads the page under what it says.
func submitPicker(v *visit) error {
	steps, signIn := typedSteps(v, "steps"), typedSteps(v, "sign_in")
	screen := &pickerScreen{
		Address: v.value("address"), Kind: v.value("kind"), Name: v.value("name"), Org: v.value("org"), Select: v.value("select"), Ignore: v.value("ignore"),
		Lists: []stepList{{"steps", steps}, {"sign_in", signIn}}, Files: v.value("files"), Was: v.value("was"),
	}
	if screen.Kind == "" && screen.Files != "" { // only a site has documents
		screen.Kind = string(source.Site)
	}
	request := sources.PreviewRequest{Ref: v.r.PathValue("name"), Address: screen.Address}
	request.Unset = []string{"select", "ignore", "steps", "sign_in"}
	request.Choices = source.Choices{Select: linesOrNil(screen.Select), Ignore: linesOrNil(screen.Ignore), Steps: chosen[string](steps.String()), SignIn: chosen[string](signIn.String())}
	if request.Ref != "" {
		head, err := newSourceHead(v, "picker")
		if screen.Head = &head; err != nil {
			return err
		}
	}
	if v.value("save") == "" {
		return showPreviewed(v, screen, request)
	}
	if err := savePicked(v, screen, request.Change); err != nil {
		v.refuse(err)
		screen.PreviewID = v.value("preview")
		screen.Preview = v.previews.get(screen.PreviewID, v.user.Caller)
		return v.show("picker", "sources", v.t("Choose what to watch"), screen)
	}
	return nil
}

func linesOrNil(text string) []string {
	if text == "" {
		return nil
	}
	return lines(text)
}

func savePicked(v *visit, screen *pickerScreen, change sources.Change) (err error) {
	if screen.Head != nil {
		// What was left as it was is not saved, so that an edit made elsewhere meanwhile stays.
		was, _ := url.ParseQuery(screen.Was)
		now := screen.fingerprints()
		change.Unset = slices.DeleteFunc(change.Unset, func(name string) bool { return was.Get(name) == now.Get(name) })
		for name := range now {
			if err == nil && !slices.Contains(change.Unset, name) {
				change.Choices, err = change.Choices.Without(name)
			}
		}
		if err == nil && len(change.Unset) > 0 {
			_, err = v.user.Sources.Edit(v.ctx, service.Selection{Refs: []string{screen.Head.Name}}, change)
		}
		if err != nil {
			return err
		}
		return v.done(sourceURL(screen.Head.Name), v.t("Saved. It applies from the next run."))
	}
	choices := change.Choices
	choices.Kind, choices.Name, choices.Org = chosen[source.Kind](screen.Kind), chosen[string](screen.Name), chosen[string](screen.Org)
	if screen.Kind == string(source.Site) {
		choices.Files = linesOrNil(screen.Files)
	}
	s, err := v.user.Sources.Add(v.ctx, sources.NewSource{Address: screen.Address, Choices: choices})
	if err != nil {
		return err
	}
	return v.done(sourceURL(s.Name), v.t("The source is added. Its first run starts now."))
}

func showPreviewed(v *visit, screen *pickerScreen, request sources.PreviewRequest) (err error) {
	if screen.Preview, err = v.user.Sources.Preview(v.ctx, request); problem.Is(err, problem.Invalid) {
		v.refuse(err)
	} else if err != nil {
		return err
	} else {
		screen.PreviewID = v.previews.keep(screen.Preview, v.user.Caller)
	}
	return v.show("picker", "sources", v.t("Choose what to watch"), screen)
}

func askedPreview(v *visit) (*sources.Preview, error) {
	if p := v.previews.get(v.r.PathValue("id"), v.user.Caller); p != nil {
		return p, nil
	}
	return nil, problem.Errorf(problem.NotFound, "%s", v.t("This copy of the page is no longer kept. Load the page again."))
}

func showPreviewPage(v *visit) error {
	p, err := askedPreview(v)
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Security-Policy", framePolicy)
	v.w.Header().Set("X-DNS-Prefetch-Control", "off")
	return v.send("text/html; charset=utf-8", p.Inert)
}

func showPreviewPicture(v *visit) error {
	p, err := askedPreview(v)
	if err != nil {
		return err
	}
	return v.send("image/jpeg", p.Picture)
}

func showSourcePicture(v *visit) error {
	picture, err := v.user.Sources.Picture(v.ctx, v.r.PathValue("name"))
	if err != nil {
		return err
	}
	return v.send("image/jpeg", picture)
}

func (v *visit) send(contentType string, body []byte) error {
	v.w.Header().Set("Content-Type", contentType)
	_, _ = v.w.Write(body) // the browser has gone
	return nil
}

// pointed is the answer to picker.js.
type pointed struct {
	Problem  string      `json:"problem,omitempty"`
	Selector string      `json:"selector,omitempty"`
	Verb     source.Verb `json:"verb,omitempty"`
	Target   string      `json:"target,omitempty"`
	Text     string      `json:"text"`
	Selected [][]int     `json:"selected"`
	Ignored  [][]int     `json:"ignored"`
}

// answerPointing gives the selectors of the element that the request names, or else what the form's selectors would compare.
func answerPointing(v *visit) error {
	var answer pointed
	p, err := askedPreview(v)
	if number, wrong := strconv.Atoi(v.value("element")); err == nil && wrong == nil {
		var step source.Step
		answer.Selector, step, err = p.Point(number)
		answer.Verb, answer.Target = step.Verb, step.Target
	} else if err == nil {
		var compared sources.Compared
		compared, err = p.Compare(lines(v.value("select")), lines(v.value("ignore")))
		answer.Text, answer.Selected, answer.Ignored = shorten(maxComparedRunes, compared.Text), compared.Selected, compared.Ignored
	}
	if err != nil {
		_, answer.Problem = v.explain(err)
	}
	body, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	return v.send("application/json", body)
}
