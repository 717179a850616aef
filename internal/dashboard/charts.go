package dashboard

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
)

// Charts give their places as shares of the plot, from its top left, so that they fit any width and their text keeps its size.

// axes label a plot: its top, middle and bottom, and its two ends.
type axes struct{ Top, Middle, Bottom, From, To string }

type barChart struct {
	axes
	Title  string
	Legend []series
	Bars   []bar
}

type series struct{ Class, Label string }

type bar struct {
	X, Width float64
	Title    string
	Segments []segment
}

type segment struct {
	Class     string
	Y, Height float64
}

// roundUp returns a round number, not under value, whose half is round too.
func roundUp(value float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(value)))
	for _, step := range []float64{1, 2, 4, 6, 8} {
		if step*unit >= value {
			return step * unit
		}
	}
	return 10 * unit
}

// runChart stacks the values of each run that has ended, the oldest on the left. The scale reaches at least to floor.
func (l *language) runChart(c barChart, runs []source.Run, now time.Time, floor float64, values func(*source.Run) []float64) *barChart {
	const fewestSlots, thinnest = 12, 0.015 // one change among thousands of pages still shows
	runs = slices.DeleteFunc(slices.Clone(runs), func(r source.Run) bool { return r.Status == source.Running })
	if len(runs) == 0 {
		return nil
	}
	slices.Reverse(runs)
	top := floor
	for i := range runs {
		sum := 0.0
		for _, value := range values(&runs[i]) {
			sum += value
		}
		top = max(top, sum)
	}
	top = roundUp(top)
	slots := max(len(runs), fewestSlots)
	for i := range runs {
		b := bar{X: (float64(i) + 0.15) / float64(slots), Width: 0.7 / float64(slots), Title: l.relative(runs[i].Started, now)}
		y := 1.0
		for k, value := range values(&runs[i]) {
			if value > 0 {
				height := max(value/top, thinnest)
				y -= height
				b.Segments = append(b.Segments, segment{c.Legend[k].Class, y, height})
				b.Title += "\n" + c.Legend[k].Label + ": " + l.rounded(value)
			}
		}
		c.Bars = append(c.Bars, b)
	}
	c.axes = axes{Top: l.rounded(top), Middle: l.rounded(top / 2), Bottom: "0", From: l.relative(runs[0].Started, now)}
	if len(runs) == slots {
		c.To = l.relative(runs[len(runs)-1].Started, now)
	}
	return &c
}

func (l *language) rounded(value float64) string { return l.number(math.Round(value*100) / 100) }

func (l *language) visitChart(runs []source.Run, kind source.Kind, now time.Time) *barChart {
	if kind != source.Site && kind != source.SinglePage {
		c := barChart{Title: l.t("Items in each run"), Legend: []series{{"good", l.t("New")}, {"info", l.t("Changed")}}}
		return l.runChart(c, runs, now, 2, func(r *source.Run) []float64 { return []float64{float64(r.ItemsNew), float64(r.ItemsChanged)} })
	}
	c := barChart{Title: l.t("Pages in each run"), Legend: []series{
		{"good", l.t("New")}, {"info", l.t("Changed")}, {"bad", l.t("Failed")}, {"amber", l.t("Excluded")},
		{"plain", l.t("Unchanged")}, {"pale", l.t("Not due")},
	}}
	return l.runChart(c, runs, now, 2, func(r *source.Run) []float64 {
		return []float64{float64(r.New), float64(r.Changed), float64(r.Failed), float64(r.Excluded), float64(r.Unchanged), float64(r.Fresh)}
	})
}

func (l *language) durationChart(runs []source.Run, now time.Time) *barChart {
	c := barChart{Title: l.t("Length of each run"), Legend: []series{{"accent", l.t("Seconds")}}}
	return l.runChart(c, runs, now, 0.1, func(r *source.Run) []float64 { return []float64{r.Seconds} })
}

type priceChart struct {
	axes
	Title string
	// Line and Area are paths in a box of 1000 by 1000.
	Line, Area      string
	Points          []point
	Lowest, Highest string
}

type point struct {
	X, Y  float64
	Title string
}

// priceChart draws steps, as a price holds until the next. It leaves out the prices from before a change of currency.
func (l *language) priceChart(prices []source.Price, now time.Time) *priceChart {
	var amounts []float64
	for _, p := range slices.Backward(prices) {
		amount, err := strconv.ParseFloat(p.Amount, 64)
		if err != nil || math.IsNaN(amount) || math.IsInf(amount, 0) || p.Currency != prices[len(prices)-1].Currency {
			break
		}
		amounts = append(amounts, amount)
	}
	if len(amounts) < 2 {
		return nil
	}
	slices.Reverse(amounts)
	prices = prices[len(prices)-len(amounts):]
	lowest, highest := slices.Min(amounts), slices.Max(amounts)
	step := roundUp(max(highest-lowest, 0.01) / 4)
	bottom, top := max(math.Ceil(lowest/step)-1, 0)*step, (math.Floor(highest/step)+1)*step
	start := prices[0].Time
	length := max(now.Sub(start), prices[len(prices)-1].Time.Sub(start), time.Second)
	written := func(amount float64) string {
		return l.money(prices[slices.Index(amounts, amount)].Amount, prices[0].Currency)
	}
	c := &priceChart{
		axes:   axes{l.rounded(top), l.rounded((top + bottom) / 2), l.rounded(bottom), l.relative(start, now), l.t("now")},
		Lowest: written(lowest), Highest: written(highest),
	}
	c.Title = l.t("Price history, between {} and {}", c.Lowest, c.Highest)
	for i, p := range prices {
		at := point{float64(p.Time.Sub(start)) / float64(length), (top - amounts[i]) / (top - bottom), written(amounts[i]) + "\n" + l.relative(p.Time, now)}
		if c.Points = append(c.Points, at); i == 0 {
			c.Line = fmt.Sprintf("M0 %.0f", 1000*at.Y)
		} else {
			c.Line += fmt.Sprintf("H%.0fV%.0f", 1000*at.X, 1000*at.Y)
		}
	}
	c.Line += "H1000"
	c.Area = c.Line + "V1000H0Z"
	return c
}

const minutesADay = 24 * 60

// weekChart has a row for each day from Monday, in UTC.
type weekChart struct {
	Days  [7]dayRow
	Items int
	Since time.Time
}

// dayRow holds paths in a box that is a day's minutes wide and 100 high. Now is "" but for today.
type dayRow struct{ Rhythm, Arrivals, Now string }

func newWeekChart(activity sources.Activity, now time.Time) *weekChart {
	c := &weekChart{Since: activity.Since}
	busiest := slices.Max(append([]int{1}, activity.Minutes...))
	// Against twice the mean at least, so that no rhythm at all looks low and flat.
	likeliest := slices.Max(append([]float32{2}, activity.Rhythm...))
	slots := len(activity.Rhythm) / len(c.Days)
	for day := range c.Days {
		var rhythm, arrivals strings.Builder
		for slot, value := range activity.Rhythm[day*slots:][:slots] {
			fmt.Fprintf(&rhythm, "V%.0fH%d", 100-100*value/likeliest, (slot+1)*minutesADay/slots)
		}
		for minute, items := range activity.Minutes[day*minutesADay:][:minutesADay] {
			if c.Items += items; items > 0 {
				fmt.Fprintf(&arrivals, "M%d 100V%d", minute, 60-60*items/busiest)
			}
		}
		c.Days[day] = dayRow{Rhythm: "M0 100" + rhythm.String() + "V100Z", Arrivals: arrivals.String()}
	}
	now = now.UTC()
	c.Days[(now.Weekday()+6)%7].Now = fmt.Sprintf("M%d 0V100", now.Hour()*60+now.Minute())
	return c
}
