package source

import (
	"reflect"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

//go:generate go test -run TestSettingsFollowTheChoices -update

// Choices are the settings that a user has set, or is setting. A nil field is not chosen.
//
// Each field is the one declaration of a setting: its flag, API field, import column and form field
// follow from it. After adding one, run go generate, which adds it to Settings, and give it a label
// and a hint in the dashboard's locales. The tags are:
//
//	json         its name in the API, in the stores and in forms
//	name         its flag, if that is not the field's name with dashes
//	section      where the dashboard's form has it
//	fallback     its default; site is the default for sites, if that differs
//	choices      all the values that it can have
//	placeholder  what help calls its value. The flag of a FILE names a file, whose text is the value
//	empty        "allowed" for a FILE that means something when it is empty
//	sep          "none" for a list whose values may hold commas
//	help         the flag's help, which starts with * if it can be repeated
type Choices struct {
	Name           *string          `json:"name,omitzero" section:"identity" placeholder:"NAME" help:"A unique name, in any script. Default: made from the address."`
	Org            *string          `json:"org,omitzero" section:"identity" placeholder:"ORG" help:"The organisation that owns the source."`
	Tags           []string         `json:"tag,omitzero" section:"identity" name:"tag" placeholder:"NAME" help:"* A tag, by which queries, lists and bulk edits find the source."`
	Kind           *Kind            `json:"kind,omitzero" section:"identity" fallback:"site" choices:"site,page,feed,telegram,fediverse" placeholder:"KIND" help:"site, page (one address), feed (on a page: the feed that it advertises), telegram or fediverse. Default: detected."`
	Include        []weburl.Pattern `json:"include,omitzero" section:"scope" placeholder:"PATTERN" sep:"none" help:"* Read only these paths, written as in robots.txt, with * and $. Default: the folder of the address."`
	Exclude        []weburl.Pattern `json:"exclude,omitzero" section:"scope" placeholder:"PATTERN" sep:"none" help:"* Leave out these paths."`
	Sitemaps       []string         `json:"sitemap,omitzero" section:"scope" name:"sitemap" placeholder:"URL" sep:"none" help:"* A sitemap to read, besides those in robots.txt and /sitemap.xml."`
	Files          []string         `json:"files,omitzero" section:"scope" placeholder:"TYPE" help:"File types to download, such as pdf,docx,csv. Default: none."`
	MaxPages       *int             `json:"max_pages,omitzero" section:"scope" placeholder:"N" help:"The most pages that the archive holds for this site. Default: no limit."`
	MaxSize        *Size            `json:"max_size,omitzero" section:"scope" fallback:"20MB" placeholder:"SIZE" help:"The largest body to store. Default: 20MB."`
	RobotsTxt      *string          `json:"robots_txt,omitzero" section:"scope" name:"robots-file" placeholder:"FILE" empty:"allowed" help:"Your own robots.txt, which is copied in and wins where it speaks."`
	NoIndex        *string          `json:"noindex,omitzero" section:"scope" name:"noindex" fallback:"obey" choices:"obey,ignore" placeholder:"obey|ignore" help:"Whether noindex keeps a site's pages out. A single page or a feed is always read. Default: obey."`
	Schedule       *string          `json:"schedule,omitzero" section:"timing" site:"0 2 * * *" placeholder:"CRON" help:"When runs are expected: five fields, '@every 10m' or off. Default for sites: 0 2 * * *."`
	RevisitMin     *Duration        `json:"revisit_min,omitzero" section:"timing" fallback:"5m" site:"1h" placeholder:"D" help:"The shortest wait between visits to a page. Default: 1h for sites, else 5m."`
	RevisitMax     *Duration        `json:"revisit_max,omitzero" section:"timing" fallback:"1d" site:"14d" placeholder:"D" help:"The longest wait; 0 checks every page in every run. Default: 14d for sites, else 1d."`
	SpareChecks    *int             `json:"spare_checks,omitzero" section:"timing" fallback:"0" site:"500" placeholder:"N" help:"How many pages of a site that are not yet due may be checked in a day. Default: 500."`
	ErrorPause     *Duration        `json:"error_pause,omitzero" section:"timing" fallback:"3d" placeholder:"D" help:"The first pause of a page that keeps failing. Default: 3d."`
	MaxConcurrency *int             `json:"max_concurrency,omitzero" section:"requests" fallback:"8" placeholder:"N" help:"The most requests at once. Default: 8."`
	Timeout        *Duration        `json:"timeout,omitzero" section:"requests" fallback:"30s" placeholder:"D" help:"The limit for one request. Default: 30s."`
	Cluster        *string          `json:"cluster,omitzero" section:"requests" fallback:"auto" choices:"auto,alone" placeholder:"auto|alone" help:"Sites on the same addresses share one pace, unless alone. Default: auto."`
	Render         *Render          `json:"render,omitzero" section:"requests" fallback:"auto" choices:"auto,always,never" placeholder:"MODE" help:"Read pages in a browser: always, never, or auto where their scripts add content. Default: auto."`
	Proxy          *string          `json:"proxy,omitzero" section:"requests" kong:"-" placeholder:"URL|off"` // the global flag, after the command
	Method         *Method          `json:"method,omitzero" section:"requests" fallback:"GET" choices:"GET,POST" placeholder:"GET|POST" help:"How a single page is asked for. Default: GET, or POST with --body."`
	Body           *string          `json:"body,omitzero" section:"requests" placeholder:"TEXT" help:"What a POST sends: a form such as 'year=2026&office=3', JSON or XML."`
	SignIn         *string          `json:"sign_in,omitzero" section:"steps" placeholder:"FILE" help:"Browser steps that open a session, as a YAML list, which is copied in."`
	Steps          *string          `json:"steps,omitzero" section:"steps" placeholder:"FILE" help:"Browser steps to take at the source's address before it is read."`
	Select         []string         `json:"select,omitzero" section:"text" placeholder:"SELECTOR" sep:"none" help:"* Take the main text from these elements: CSS, or xpath:EXPR."`
	Ignore         []string         `json:"ignore,omitzero" section:"text" placeholder:"SELECTOR" sep:"none" help:"* Leave these elements out of the main text."`
	IgnoreText     []string         `json:"ignore_text,omitzero" section:"text" placeholder:"REGEX" sep:"none" help:"* Leave matching text out of the main text."`
	JQ             *string          `json:"jq,omitzero" section:"text" name:"jq" placeholder:"EXPR" help:"What to keep of a JSON document, such as .ticket."`
	Headers        []string         `json:"header,omitzero" section:"requests" name:"header" placeholder:"'Name: value'" sep:"none" help:"* A header to send, to the source's own host only."`
	KeepVersions   *int             `json:"keep_versions,omitzero" section:"text" fallback:"10" placeholder:"N" help:"The versions to keep of each page. Default: 10."`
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
	for _, name := range names {
		setting, ok := SettingNamed(name)
		if !ok {
			return c, errNoSuchSetting.With(name)
		}
		fields.Field(setting.index).SetZero()
	}
	return c, nil
}

var errNoSuchSetting = problem.Define(problem.Invalid, "no_such_setting",
	problem.Text{EN: "there is no setting named {1:q}", IT: "non esiste un'impostazione {1:q}", RU: "настройки {1:q} не существует"},
	problem.Remedy{
		EN:  "name it as its field, such as max_pages",
		IT:  "usa il nome del suo campo, come max_pages",
		RU:  "укажите имя её поля, например max_pages",
		CLI: "name it as its flag, such as max-pages",
	})

// normalized gives one spelling to what people type in many ways.
func (c Choices) normalized() Choices {
	if c.Name != nil {
		c.Name = new(TidyName(*c.Name))
	}
	if c.Tags != nil {
		c.Tags = tidyTags(c.Tags)
	}
	if c.Schedule != nil {
		c.Schedule = new(tidySchedule(*c.Schedule))
	}
	for _, setting := range AllSettings() {
		for _, value := range setting.Chosen(&c) {
			if i := slices.IndexFunc(setting.Options, func(option string) bool { return strings.EqualFold(option, value) }); i >= 0 {
				_ = setting.Choose(&c, setting.Options[i]) // an option is a valid value
			}
		}
	}
	return c
}

// settings returns those in force for an address: what is chosen, and else the default.
func (c Choices) settings(address weburl.URL) Settings {
	all := otherDefaults()
	if c.Kind == nil || *c.Kind == Site {
		all = siteDefaults()
	}
	settings := Settings{Name: NameFor(address)}
	fields, chosen := reflect.ValueOf(&settings).Elem(), reflect.ValueOf(all.Merge(c))
	for i := range fields.NumField() {
		if value := chosen.Field(i); !value.IsNil() {
			fields.Field(i).Set(reflect.Indirect(value))
		}
	}
	if c.Posts() {
		settings.Method = Post
	}
	// If only one bound is set, adjust the other's default so that min <= max.
	if c.RevisitMin == nil {
		settings.RevisitMin = min(settings.RevisitMin, settings.RevisitMax)
	}
	if c.RevisitMax == nil {
		settings.RevisitMax = max(settings.RevisitMin, settings.RevisitMax)
	}
	return settings
}
