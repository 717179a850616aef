package calendar

import (
	"strings"
	"time"
	_ "time/tzdata" // the result must not depend on the machine

	ics "github.com/arran4/golang-ical"
)

const (
	localLayout = "20060102T150405"
	// maxZones bounds the zones that are looked up for one calendar, and the rules of each.
	maxZones = 200
)

// moment is a day, or a time in UTC.
type moment struct {
	at    time.Time
	isDay bool
}

func (m moment) String() string {
	if m.isDay {
		return m.at.Format(time.DateOnly)
	}
	return m.at.Format(time.RFC3339)
}

// zone turns a reading of its clocks, given as if in UTC, into UTC.
type zone func(local time.Time) time.Time

// zones are those of one calendar.
type zones struct {
	// usual is the zone of times that name none.
	usual   string
	defined map[string]*component
	found   map[string]zone
	unknown []string
}

func newZones(calendar *component) *zones {
	z := &zones{usual: calendar.text("X-WR-TIMEZONE"), defined: map[string]*component{}, found: map[string]zone{"": time.Time.UTC}}
	for _, part := range calendar.parts {
		if part.kind == "VTIMEZONE" {
			z.defined[part.text("TZID")] = part
		}
	}
	return z
}

// moments returns those of a property's values that can be read.
func (z *zones) moments(property *ics.BaseProperty) (moments []moment) {
	name := z.usual
	for parameter, values := range property.ICalParameters {
		if strings.EqualFold(parameter, "TZID") {
			name = strings.Join(values, ",")
		}
	}
	for value := range strings.SplitSeq(strings.ToUpper(property.Value), ",") {
		value, _, _ = strings.Cut(strings.TrimSpace(value), "/") // a period counts by its start
		if at, err := time.Parse("20060102", value); err == nil {
			moments = append(moments, moment{at, true})
		} else if at, err := time.Parse(localLayout+"Z", value); err == nil {
			moments = append(moments, moment{at: at})
		} else if at, err := time.Parse(localLayout, value); err == nil {
			moments = append(moments, moment{at: z.named(name)(at)})
		}
	}
	return moments
}

// named finds a zone by its IANA or Windows name, or else by the calendar's own definition: Outlook also
// writes names such as "(UTC+01:00) Amsterdam, Berlin" and "Customized Time Zone".
func (z *zones) named(name string) zone {
	if found := z.found[name]; found != nil {
		return found
	} else if len(z.found) > maxZones {
		return time.Time.UTC
	}
	location := ics.WindowsTimezoneToIANA(name)
	if location == nil && name != "Local" {
		location, _ = time.LoadLocation(strings.TrimPrefix(name, "/")) // nil if there is none
	}
	switch {
	case location != nil:
		z.found[name] = func(t time.Time) time.Time {
			return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, location).UTC()
		}
	case z.defined[name] != nil:
		z.found[name] = definedBy(z.defined[name])
	default:
		z.found[name], z.unknown = time.Time.UTC, append(z.unknown, name)
	}
	return z.found[name]
}

// observance is a zone's standard or summer time.
type observance struct {
	start  time.Time
	offset time.Duration
	// yearly is nil for one that begins only once.
	yearly *ics.RecurrenceRule
}

// definedBy returns the zone of a VTIMEZONE, in which the observance that began last is in force.
func definedBy(definition *component) zone {
	var observances []observance
	for _, part := range definition.parts[:min(len(definition.parts), maxZones)] {
		start, _ := time.Parse(localLayout, part.text("DTSTART"))
		shifted, _ := time.Parse("-0700", part.text("TZOFFSETTO"))
		_, seconds := shifted.Zone()
		o := observance{start: start, offset: time.Duration(seconds) * time.Second}
		if rule, err := ics.ParseRecurrenceRule(part.text("RRULE")); err == nil && len(rule.ByMonth) > 0 && len(rule.ByDay) > 0 {
			o.yearly = rule
		}
		observances = append(observances, o)
	}
	return func(local time.Time) time.Time {
		var latest time.Time
		var offset time.Duration
		for _, o := range observances {
			for _, began := range []time.Time{o.start, o.beginsIn(local.Year() - 1), o.beginsIn(local.Year())} {
				if !began.After(local) && !began.Before(latest) {
					latest, offset = began, o.offset
				}
			}
		}
		return local.Add(-offset)
	}
}

// beginsIn applies a rule such as "the last Sunday of March". Outside the rule's years it returns the first beginning.
func (o observance) beginsIn(year int) time.Time {
	if o.yearly == nil || year < o.start.Year() || !o.yearly.Until.IsZero() && year > o.yearly.Until.Year() {
		return o.start
	}
	day := o.yearly.ByDay[0]
	weekday, nth := strings.Index("SU MO TU WE TH FR SA", string(day.Day))/3, day.OrdWeek
	if len(o.yearly.BySetPos) > 0 {
		nth = o.yearly.BySetPos[0]
	}
	first := time.Date(year, time.Month(o.yearly.ByMonth[0]), 1, o.start.Hour(), o.start.Minute(), 0, 0, time.UTC)
	if nth < 0 { // counted back from the first such day of the next month
		first, nth = first.AddDate(0, 1, 0), nth+1
	}
	return first.AddDate(0, 0, (weekday-int(first.Weekday())+7)%7+7*(nth-1))
}
