package dashboard

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/source"
)

// shape says how a setting is typed in.
type shape string

const (
	oneLine  shape = "line"
	count    shape = "count"
	eachLine shape = "lines"
	commas   shape = "commas"
	document shape = "document"
	choice   shape = "choice"
)

// setting is a field of the form. Its name is the one in JSON, and leads to its label and hint.
type setting struct {
	Name    string
	Shape   shape
	Options []string
	Value   string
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

func settingGroups() []settingGroup {
	field := func(name string, s shape, options ...string) setting {
		return setting{Name: name, Shape: s, Options: options}
	}
	return []settingGroup{
		{"identity", []setting{field("name", oneLine), field("org", oneLine), field("kind", choice, kinds()...)}},
		{"scope", []setting{
			field("include", eachLine), field("exclude", eachLine), field("sitemap", eachLine), field("robots_txt", document),
			field("files", commas), field("max_pages", count), field("max_size", oneLine),
		}},
		{"timing", []setting{field("schedule", oneLine), field("error_pause", oneLine), field("revisit_min", oneLine), field("revisit_max", oneLine)}},
		{"requests", []setting{
			field("max_concurrency", count), field("timeout", oneLine), field("cluster", choice, source.ClusterAuto, source.ClusterAlone),
			field("render", choice, string(source.RenderAuto), string(source.RenderAlways), string(source.RenderNever)), field("header", eachLine),
		}},
		{"text", []setting{field("select", eachLine), field("ignore", eachLine), field("ignore_text", eachLine), field("keep_versions", count)}},
	}
}

// filledIn returns the form with the settings in force.
func filledIn(settings source.Settings) ([]settingGroup, error) {
	var values map[string]json.RawMessage
	data, err := json.Marshal(settings)
	if err == nil {
		err = json.Unmarshal(data, &values)
	}
	groups := settingGroups()
	for _, group := range groups {
		for i := range group.Settings {
			s := &group.Settings[i]
			value, found := values[s.Name]
			var list []string
			switch {
			case !found:
			case s.Shape == count:
				s.Value = string(value)
			case s.Shape == eachLine:
				err = errors.Join(err, json.Unmarshal(value, &list))
				s.Value = strings.Join(list, "\n")
			case s.Shape == commas:
				err = errors.Join(err, json.Unmarshal(value, &list))
				s.Value = strings.Join(list, ", ")
			default:
				err = errors.Join(err, json.Unmarshal(value, &s.Value))
			}
			s.Was = fingerprint(s.Value)
		}
	}
	return groups, err
}

// choose puts the setting's value among the choices.
func (s *setting) choose(choices *source.Choices) error {
	var value any = s.Value
	switch s.Shape {
	case count:
		n, err := strconv.Atoi(s.Value)
		if value = n; err != nil {
			return errors.New(strconv.Quote(s.Value) + " is not a whole number")
		}
	case eachLine:
		value = lines(s.Value)
	case commas:
		value = strings.Fields(strings.ReplaceAll(s.Value, ",", " "))
	}
	data, err := json.Marshal(map[string]any{s.Name: value})
	if err != nil {
		return err
	}
	return json.Unmarshal(data, choices)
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
}

func (v *visit) settingsScreen() (screen settingsScreen, err error) {
	if screen.Head, err = v.sourceHead("settings"); err != nil {
		return screen, err
	}
	s, err := v.user.Source(v.ctx, screen.Head.Name)
	if err == nil {
		screen.Groups, err = filledIn(s.Settings)
	}
	return screen, err
}

func showSettings(v *visit) error {
	screen, err := v.settingsScreen()
	if err != nil {
		return err
	}
	return v.show("settings", "sources", screen.Head.Name, screen)
}

// saveSettings chooses only what was changed, so that the rest goes on following the defaults, and
// an edit that was made elsewhere meanwhile stays. An emptied field gets its default back.
func saveSettings(v *visit) error {
	screen, err := v.settingsScreen()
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
			if s.Value = typed; typed == "" {
				unset = append(unset, s.Name)
			} else if wrong := s.choose(&choices); wrong != nil && err == nil {
				err = source.Invalidf("%s: %w", v.term("setting", s.Name), wrong)
			}
		}
	}
	name := screen.Head.Name
	if err == nil && (!choices.IsZero() || len(unset) > 0) {
		var edited []app.Source
		if edited, err = v.user.EditSources(v.ctx, app.Selection{Refs: []string{name}}, choices, unset); err == nil {
			name = edited[0].Name
		}
	}
	if err != nil {
		v.refuse(err)
		return v.show("settings", "sources", name, screen)
	}
	return v.done(sourceURL(name)+"/settings", v.t("Saved. It applies from the next run."))
}
