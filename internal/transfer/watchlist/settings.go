package watchlist

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/source"
)

var zeroDecimals = regexp.MustCompile(`[.,]00?$`)

// settingNamed finds a setting by its columnName, so that a new setting is a column without more ado.
func settingNamed(name string) (field reflect.StructField, found bool) {
	switch name {
	case "organisation", "organization":
		name = "org"
	case "headers", "sitemaps":
		name = strings.TrimSuffix(name, "s")
	}
	for field := range reflect.TypeFor[source.Choices]().Fields() {
		if tag, _, _ := strings.Cut(field.Tag.Get("json"), ","); strings.ReplaceAll(tag, "_", "") == name {
			return field, true
		}
	}
	return field, false
}

func isSetting(name string) bool {
	_, found := settingNamed(name)
	return found || name == "title" || name == "paused"
}

// set takes a cell as a flag would take it. A list has a value on each line, or in each column of its name.
func (e *Entry) set(name, cell string) error {
	switch name {
	case "name", "title":
		if name == "name" || e.Title == "" {
			e.Title = cell
		}
		return nil
	case "paused":
		cell = strings.ToLower(cell)
		if e.Paused = slices.Contains([]string{"true", "yes", "y", "1", "x"}, cell); !e.Paused && !slices.Contains([]string{"false", "no", "n", "0"}, cell) {
			return fmt.Errorf("%q is neither yes nor no", cell)
		}
		return nil
	case "kind", "render", "cluster":
		cell = strings.ToLower(cell)
	}
	field, _ := settingNamed(name)
	var value any = cell
	switch {
	case field.Type == reflect.TypeFor[*int]():
		n, err := strconv.Atoi(zeroDecimals.ReplaceAllString(strings.Join(strings.Fields(cell), ""), ""))
		if value = n; err != nil {
			return fmt.Errorf("%q is not a whole number: write it with digits only", cell)
		}
	case name == "files":
		value = strings.FieldsFunc(cell, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
	case name == "include" || name == "exclude" || field.Name == "Sitemaps":
		value = strings.Fields(strings.NewReplacer(", ", " ", "; ", " ", ",/", " /", ";/", " /").Replace(cell))
	case field.Type.Kind() == reflect.Slice:
		value = strings.FieldsFunc(cell, func(r rune) bool { return r == '\n' })
	}
	parsed := reflect.New(field.Type)
	encoded, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(encoded, parsed.Interface())
	}
	if setting := reflect.ValueOf(&e.Choices).Elem().FieldByIndex(field.Index); field.Type.Kind() == reflect.Slice {
		setting.Set(reflect.AppendSlice(setting, parsed.Elem()))
	} else {
		setting.Set(parsed.Elem())
	}
	return err
}

// addSelector takes another watcher's filter if it is CSS that we can apply.
func (e *Entry) addSelector(list *[]string, selector string) {
	if selector = strings.TrimSpace(selector); selector == "" {
		return
	}
	if _, err := extract.NewRules([]string{selector}, nil, nil); err != nil {
		e.notef("the filter %q was left out, as only CSS selectors are understood", selector)
		return
	}
	*list = append(*list, selector)
}

// addIgnoredLines leaves out each line in which a pattern occurs.
func (e *Entry) addIgnoredLines(pattern string) {
	if _, err := regexp.Compile(pattern); err != nil {
		e.notef("the pattern %q was left out, as it is not in the syntax of RE2", pattern)
		return
	}
	e.Choices.IgnoreText = append(e.Choices.IgnoreText, ".*(?:"+pattern+").*")
}

func (e *Entry) addHeaders(headers map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		e.Choices.Headers = append(e.Choices.Headers, fmt.Sprintf("%s: %v", name, headers[name]))
	}
}

const onlyGet = "it is read with another method than GET, which Freshet does not do"
