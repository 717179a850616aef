package source

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/freshet/freshet/internal/weburl"
)

// Choices are the settings that a user has set, or is setting. A nil field is not chosen.
type Choices struct {
	Name           *string          `json:"name,omitzero"`
	Org            *string          `json:"org,omitzero"`
	Kind           *Kind            `json:"kind,omitzero"`
	Include        []weburl.Pattern `json:"include,omitzero"`
	Exclude        []weburl.Pattern `json:"exclude,omitzero"`
	Sitemaps       []string         `json:"sitemap,omitzero"`
	Files          []string         `json:"files,omitzero"`
	MaxPages       *int             `json:"max_pages,omitzero"`
	MaxSize        *Size            `json:"max_size,omitzero"`
	RobotsTxt      *string          `json:"robots_txt,omitzero"`
	Schedule       *string          `json:"schedule,omitzero"`
	RevisitMin     *Duration        `json:"revisit_min,omitzero"`
	RevisitMax     *Duration        `json:"revisit_max,omitzero"`
	ErrorPause     *Duration        `json:"error_pause,omitzero"`
	MaxConcurrency *int             `json:"max_concurrency,omitzero"`
	Timeout        *Duration        `json:"timeout,omitzero"`
	Cluster        *string          `json:"cluster,omitzero"`
	Render         *Render          `json:"render,omitzero"`
	Select         []string         `json:"select,omitzero"`
	Ignore         []string         `json:"ignore,omitzero"`
	IgnoreText     []string         `json:"ignore_text,omitzero"`
	Headers        []string         `json:"header,omitzero"`
	KeepVersions   *int             `json:"keep_versions,omitzero"`
}

// IsZero reports whether nothing is chosen.
func (c Choices) IsZero() bool { return reflect.ValueOf(c).IsZero() }

// Merge returns c with each choice of later in place of its own.
func (c Choices) Merge(later Choices) Choices {
	merged, from := reflect.ValueOf(&c).Elem(), reflect.ValueOf(later)
	for i := range from.NumField() {
		if !from.Field(i).IsNil() {
			merged.Field(i).Set(from.Field(i))
		}
	}
	return c
}

// Without returns c without the named settings, each spelled as its flag or as its JSON field.
func (c Choices) Without(names ...string) (Choices, error) {
	fields := reflect.ValueOf(&c).Elem()
	index := map[string]int{}
	for i := range fields.NumField() {
		name, _, _ := strings.Cut(fields.Type().Field(i).Tag.Get("json"), ",")
		index[name] = i
	}
	index["robots_file"] = index["robots_txt"]
	for _, name := range names {
		i, ok := index[strings.ReplaceAll(strings.TrimLeft(name, "-"), "-", "_")]
		if !ok {
			return c, Invalidf("there is no setting named %q: name it as its flag, such as max-pages", name)
		}
		fields.Field(i).SetZero()
	}
	return c, nil
}

// overlay copies the choices into settings; the two share their JSON names.
func overlay(chosen Choices, settings *Settings) error {
	data, err := json.Marshal(chosen)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, settings); err != nil {
		return err
	}
	// One bound that was chosen moves the other's default out of its way.
	if chosen.RevisitMin == nil {
		settings.RevisitMin = min(settings.RevisitMin, settings.RevisitMax)
	}
	if chosen.RevisitMax == nil {
		settings.RevisitMax = max(settings.RevisitMin, settings.RevisitMax)
	}
	return nil
}
