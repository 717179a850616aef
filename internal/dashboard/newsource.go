package dashboard

import (
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
)

const shownFindings = 5

type newSourceForm struct {
	Address, Kind, Name, Org, Files string
	// Inspection is set once the address has been looked at.
	Inspection *sources.Inspection
}

// Kinds lists what a source can be.
func (newSourceForm) Kinds() []string {
	kind, _ := source.SettingNamed("kind")
	return kind.Options
}

// Items returns the first of the items that were found.
func (f newSourceForm) Items() []source.Item {
	items := f.Inspection.Found.Items
	return items[:min(len(items), shownFindings)]
}

// chosen is nil for a field that was left empty.
func chosen[T ~string](text string) *T {
	if text == "" {
		return nil
	}
	return new(T(text))
}

func showNewSource(v *visit) error {
	return v.show("new-source", "sources", v.t("Add a source"), newSourceForm{Address: v.value("address")})
}

// addSource looks at an address, and saves it when the form comes back with that choice.
func addSource(v *visit) error {
	form := newSourceForm{Address: v.value("address"), Kind: v.value("kind"), Name: v.value("name"), Org: v.value("org"), Files: v.value("files")}
	wanted := sources.NewSource{Address: form.Address, Choices: source.Choices{Kind: chosen[source.Kind](form.Kind)}}
	if v.value("save") != "" {
		named := wanted
		named.Choices.Files = linesOrNil(form.Files)
		named.Choices.Name, named.Choices.Org = chosen[string](form.Name), chosen[string](form.Org)
		s, err := v.user.Sources.Add(v.ctx, named)
		if err == nil {
			return v.done(sourceURL(s.Name), v.t("The source is added. Its first run starts now."))
		}
		v.refuse(err)
	}
	if inspection, err := v.user.Sources.Inspect(v.ctx, wanted); err != nil {
		v.refuse(err)
	} else {
		form.Inspection = &inspection
	}
	return v.show("new-source", "sources", v.t("Add a source"), form)
}
