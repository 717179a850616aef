package dashboard

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
)

// setting is a field of the form. Its name leads to its label and hint.
type setting struct {
	source.Setting
	Value string
	// Was is the fingerprint of the value that the form was first drawn with.
	Was string
}

func plain(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

func fingerprint(value string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(plain(value))))
}

type settingGroup struct {
	Name     string
	Settings []setting
}

// filledIn returns the form with the settings in force.
func filledIn(settings *source.Settings) (groups []settingGroup) {
	for _, s := range source.AllSettings() {
		i := slices.IndexFunc(groups, func(g settingGroup) bool { return g.Name == s.Section })
		if i < 0 {
			i, groups = len(groups), append(groups, settingGroup{Name: s.Section})
		}
		separator := "\n"
		if s.Shape == source.Commas {
			separator = ", "
		}
		value := strings.Join(s.InForce(settings), separator)
		groups[i].Settings = append(groups[i].Settings, setting{s, value, fingerprint(value)})
	}
	return groups
}

// choose puts the setting's value among the choices.
func (s *setting) choose(choices *source.Choices) error {
	values := []string{s.Value}
	switch s.Shape {
	case source.EachLine:
		values = lines(s.Value)
	case source.Commas:
		values = s.SplitCommas(s.Value)
	}
	for _, value := range values {
		if err := s.Choose(choices, value); err != nil {
			return problem.In(s.Flag, err)
		}
	}
	return nil
}

func lines(text string) []string {
	list := []string{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			list = append(list, line)
		}
	}
	return list
}

type settingsScreen struct {
	Head   sourceHead
	Groups []settingGroup
	// Drops counts the pages that the form's values would take out of the index, which is asked about first.
	Drops int
}

func newSettingsScreen(v *visit) (screen settingsScreen, err error) {
	if screen.Head, err = newSourceHead(v, "settings"); err != nil {
		return screen, err
	}
	s, err := v.user.Sources.Get(v.ctx, screen.Head.Name)
	if err == nil {
		screen.Groups = filledIn(&s.Settings)
	}
	return screen, err
}

func showSettings(v *visit) error {
	screen, err := newSettingsScreen(v)
	if err != nil {
		return err
	}
	return v.show("settings", "sources", screen.Head.Name, screen)
}

// saveSettings chooses only what was changed, so that the rest goes on following the defaults, and
// an edit that was made elsewhere meanwhile stays. An emptied field gets its default back.
func saveSettings(v *visit) error {
	screen, err := newSettingsScreen(v)
	if err != nil {
		return err
	}
	var (
		choices source.Choices
		unset   []string
	)
	for _, group := range screen.Groups {
		for i := range group.Settings {
			s := &group.Settings[i]
			typed := plain(v.value(s.Name))
			if !v.r.PostForm.Has(s.Name) || typed == plain(s.Value) || fingerprint(typed) == v.value(s.Name+".was") {
				continue
			}
			s.Was = cmp.Or(v.value(s.Name+".was"), s.Was)
			if s.Value = typed; typed == "" {
				unset = append(unset, s.Name)
			} else if wrong := s.choose(&choices); wrong != nil && err == nil {
				err = wrong
			}
		}
	}
	name := screen.Head.Name
	if err == nil && (!choices.IsZero() || len(unset) > 0) {
		var edited []sources.Source
		if edited, err = editSource(v, &screen, sources.Change{Choices: choices, Unset: unset}); err == nil && edited == nil {
			return v.show("settings", "sources", name, screen)
		} else if err == nil {
			name = edited[0].Name
		}
	}
	if err != nil {
		v.refuse(err)
		return v.show("settings", "sources", name, screen)
	}
	return v.done(sourceURL(name)+"/settings", v.t("Saved. It applies from the next run."))
}

// editSource saves a change, unless it drops pages that the user has not agreed to. It then returns no source.
func editSource(v *visit, screen *settingsScreen, change sources.Change) ([]sources.Source, error) {
	which, rehearsal := service.Selection{Refs: []string{screen.Head.Name}}, change
	rehearsal.DryRun = true
	would, err := v.user.Sources.Edit(v.ctx, which, rehearsal)
	if err != nil {
		return nil, err
	}
	if agreed, _ := strconv.Atoi(v.value("drops")); would[0].Drops > agreed {
		screen.Drops = would[0].Drops
		return nil, nil
	}
	return v.user.Sources.Edit(v.ctx, which, change)
}
