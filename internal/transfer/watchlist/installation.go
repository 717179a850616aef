package watchlist

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/source"
)

// installation holds the settings of changedetection.io that its watches inherit.
type installation struct {
	rules
	headers           fields
	interval, timeout source.Duration
	versions          int
	backend, proxy    string
	delay             float64
	paused            bool
	// proxies has their addresses by their keys.
	proxies map[string]string
	tags    map[string]*tag
	// automatic are the tags that go to every watch whose address they match.
	automatic []*tag
	notes     []string
}

// rules are what a watch, a tag and the installation may each have. A watch gets the filters of all three, and the nearest addresses.
type rules struct {
	filters, subtracted, ignored []string
	triggers, blockers           []string
	to                           []string
	muted                        bool
}

func readRules(f fields) rules {
	return rules{
		filters: append(f.list("include_filters"), f.list("css_filter")...), subtracted: f.list("subtractive_selectors"), ignored: f.list("ignore_text"),
		triggers: f.list("trigger_text"), blockers: f.list("text_should_not_be_present"),
		to: f.list("notification_urls"), muted: f.flag("notification_muted", false),
	}
}

func (r *rules) inherit(from *rules) {
	r.filters, r.subtracted, r.ignored = append(r.filters, from.filters...), append(r.subtracted, from.subtracted...), append(r.ignored, from.ignored...)
	r.triggers, r.blockers = append(r.triggers, from.triggers...), append(r.blockers, from.blockers...)
	if len(r.to) == 0 && !from.muted {
		r.to = from.to
	}
}

type tag struct {
	rules
	title   string
	pattern *regexp.Regexp
	// restock replaces the settings of the tag's watches, if it is not nil.
	restock *restock
}

var (
	// records matches what changedetection.io writes down about a watch, and the choices that mean nothing outside it.
	records = regexp.MustCompile(`^(_|last_|previous_|date_|has_|remote_|browser_steps_last|use_page_title|(tag_)?colou?r)|` +
		`^(uuid|link|viewed|restock|check_count|fetch_time|history(_n)?|newest_history_key|consecutive_filter_failures|` +
		`notification_(alert_count|format)|filter_failure_notification_send|track_ldjson_price_data|trim_text_whitespace|strip_ignored_lines|extract_title_as_title)$`)
	// housekeeping matches the settings of its own screens and workers, and those that Freshet has no need of.
	housekeeping = regexp.MustCompile(`^(api_|rss_|ui$|base_url|password|pager_size|schema_version|shared_diff|workers|jitter|ignore_whitespace|` +
		`filter_failure|ssim_|scheduler_timezone|notification_format|strip_ignored_lines|extract_title_as_title|active_base_url)`)
)

func readInstallation(settings, tags, proxies fields) *installation {
	requests, application := settings.object("requests"), settings.object("application")
	in := &installation{
		rules: rules{
			subtracted: application.list("global_subtractive_selectors"), ignored: application.list("global_ignore_text"), to: application.list("notification_urls"),
		},
		headers: settings.object("headers"), interval: readInterval(requests), timeout: seconds(requests.number("timeout")),
		versions: int(application.number("history_snapshot_max_length")), backend: application.text("fetch_backend"), proxy: requests.text("proxy"),
		delay: application.number("webdriver_delay"), paused: application.flag("all_paused", false),
		proxies: map[string]string{"no-proxy": source.ProxyOff}, tags: map[string]*tag{},
	}
	in.muted = application.flag("all_muted", false)
	// Where none is chosen, the first proxy applies.
	for _, key := range proxies.keys() {
		in.proxy, in.proxies[key] = cmp.Or(in.proxy, key), fieldsOf(proxies[key]).text("url")
	}
	for i, extra := range requests.objects("extra_proxies") {
		if name, address := extra.text("proxy_name"), extra.text("proxy_url"); name != "" && address != "" {
			// Most versions give every key the number 0.
			in.proxy, in.proxies["ui-0"+name], in.proxies[fmt.Sprint("ui-", i, name)], in.proxies[name] = cmp.Or(in.proxy, name), address, address, address
		}
	}
	all := fields{}
	maps.Copy(all, application.object("tags"))
	maps.Copy(all, tags)
	for _, id := range all.keys() {
		in.readTag(id, fieldsOf(all[id]))
	}
	if left := slices.Concat(settings.left(nil), requests.left(housekeeping.MatchString), application.left(housekeeping.MatchString)); len(left) > 0 {
		in.notes = append(in.notes, "these global settings were left out: "+strings.Join(left, ", "))
	}
	return in
}

func (in *installation) readTag(id string, f fields) {
	t := &tag{rules: readRules(f), title: f.text("title")}
	if settings := readRestock(f); f.flag("overrides_watch", false) {
		t.restock = &settings
	}
	if pattern := f.text("url_match_pattern"); pattern != "" {
		expression := regexp.QuoteMeta(pattern)
		if strings.ContainsAny(pattern, "*?") {
			expression = "^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(expression) + "$"
		}
		if t.pattern, _ = regexp.Compile("(?i)" + expression); t.pattern != nil {
			in.automatic = append(in.automatic, t)
		}
	}
	// A tag is stored as a whole watch, with the defaults of one.
	unused := func(key string) bool {
		return records.MatchString(key) || strings.HasPrefix(key, "filter_text_") ||
			slices.Contains([]string{"fetch_backend", "method", "processor", "content-type", "conditions_match_logic", "time_between_check_use_default"}, key)
	}
	if left := f.left(unused); len(left) > 0 {
		in.notes = append(in.notes, fmt.Sprintf("of the tag %s, these were left out: %s", t.title, strings.Join(left, ", ")))
	}
	in.tags[id] = t
}

func seconds(n float64) source.Duration { return source.Duration(n * float64(time.Second)) }

// readInterval leaves an interval that it cannot read where it is.
func readInterval(f fields) source.Duration {
	const key, day = "time_between_check", 86400
	parts := maps.Clone(fieldsOf(f[key]))
	total := parts.number("weeks")*7*day + parts.number("days")*day + parts.number("hours")*3600 + parts.number("minutes")*60 + parts.number("seconds")
	if total = cmp.Or(total, f.number("minutes_between_check")*60); total > 1000*day || len(parts.left(nil)) > 0 {
		return 0
	}
	f.object(key)
	return seconds(total)
}

func (in *installation) list(watches fields) List {
	list := List{Notes: in.notes}
	for _, id := range watches.keys() {
		if len(list.Entries) > maxEntries {
			break
		}
		w := fieldsOf(watches[id])
		if address, bare := watches[id].(string); bare {
			list.Entries = append(list.Entries, Entry{Address: address})
		} else if w["url"] != nil {
			list.Entries = append(list.Entries, in.entry(w))
		}
	}
	list.Entries = slices.DeleteFunc(list.Entries, func(e Entry) bool { return e.Address == "" && e.Problem == "" })
	return list
}

func (in *installation) entry(w fields) Entry {
	address, ofMarkup := strings.CutPrefix(w.text("url"), "source:")
	e := Entry{Address: address, Title: cmp.Or(w.text("title"), w.text("page_title")), Kind: source.SinglePage, Paused: w.flag("paused", false) || in.paused}
	if ofMarkup {
		e.notef("the page's text is watched, and not its markup, as source: asked")
	}
	if address == "" {
		e.Problem = "the watch has no address"
	} else if isJinja(address) {
		e.Problem = "its address is a template, which Freshet does not fill in"
	}
	r, stock := readRules(w), readRestock(w)
	for _, t := range in.tagsOf(&e, w) {
		e.addTags(t.title)
		r.inherit(&t.rules)
		stock = *cmp.Or(t.restock, &stock)
	}
	r.muted = r.muted || in.muted
	r.inherit(&rules{subtracted: in.subtracted, ignored: in.ignored, to: in.to})

	in.readRequest(&e, w)
	in.readBrowser(&e, w)
	e.addFiltersOf(&r)
	e.dropMisfits(cmp.Or(w.text("content-type"), w.text("content_type")))
	// The interval becomes the longest wait, below which Freshet learns.
	interval := readInterval(w)
	if w.flag("time_between_check_use_default", interval == 0) {
		interval = in.interval
	}
	if interval > 0 {
		e.Choices.RevisitMax = &interval
	}
	if versions := cmp.Or(int(w.number("history_snapshot_max_length")), in.versions); versions > 0 {
		e.Choices.KeepVersions = &versions
	}
	e.addAlert(w, &r, stock)
	e.noteLeft(w.left(records.MatchString))
	return e
}

func (in *installation) tagsOf(e *Entry, w fields) (tags []*tag) {
	e.addTags(strings.Split(w.text("tag"), ",")...)
	for _, id := range w.list("tags") {
		if t := in.tags[id]; t != nil {
			tags = append(tags, t)
		} else {
			e.notef("the tag %s was left out, as only a whole backup has its name and settings", id)
		}
	}
	for _, t := range in.automatic {
		if t.pattern.MatchString(e.Address) && !slices.Contains(tags, t) {
			tags = append(tags, t)
		}
	}
	return tags
}

func (in *installation) readRequest(e *Entry, w fields) {
	e.addHeaders(in.headers, w.object("headers"), w.object(headersFile))
	e.setRequest(cmp.Or(w.text("method"), "GET"), w.text("body"))
	if isJinja(strings.Join(e.Choices.Headers, "")) || e.Choices.Body != nil && isJinja(*e.Choices.Body) {
		e.notef("a template in its headers or its body is sent as it is written")
	}
	if in.timeout > 0 {
		e.Choices.Timeout = &in.timeout
	}
	if key := cmp.Or(w.text("proxy"), in.proxy); in.proxies[key] != "" {
		e.setProxy(in.proxies[key])
	} else if key != "" {
		e.notef("the proxy %q was left out, as the file lacks its address: give it with --proxy", key)
	}
}

func isJinja(text string) bool { return strings.Contains(text, "{{") || strings.Contains(text, "{%") }

// slashed is how changedetection.io tells a regular expression from plain text.
var slashed = regexp.MustCompile(`^/(.+)/[a-z]*$`)

func (e *Entry) addFiltersOf(r *rules) {
	var programs []string
	for _, filter := range r.filters {
		switch kind, expression, _ := strings.Cut(filter, ":"); kind {
		case "jq", "jqraw":
			programs = append(programs, expression)
		case "json":
			if program, ok := jqOf(expression); ok {
				programs = append(programs, program)
			} else {
				e.notef("the filter %q was left out: write it anew with --jq", filter)
			}
		default:
			e.addSelector(&e.Choices.Select, selectorOf(filter))
		}
	}
	if len(programs) > 1 {
		e.setJQ("(" + strings.Join(programs, "), (") + ")")
	} else if len(programs) == 1 {
		e.setJQ(programs[0])
	}
	for _, filter := range r.subtracted {
		e.addSelector(&e.Choices.Ignore, selectorOf(filter))
	}
	for _, ignored := range r.ignored {
		if parts := slashed.FindStringSubmatch(ignored); parts != nil {
			e.addIgnoredLines("(?i)" + parts[1])
		} else {
			e.addIgnoredLines("(?i)" + regexp.QuoteMeta(ignored))
		}
	}
}

var xpathMark = regexp.MustCompile(`^(?:xpath1?:|xpath=|(\(*/))`)

// selectorOf writes each of its ways to mark XPath as Freshet's.
func selectorOf(filter string) string { return xpathMark.ReplaceAllString(filter, "xpath:$1") }
