package feed

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/weburl"
)

// readMedia reads enclosures, Media RSS, and what podcasts and YouTube add.
func (d draft) readMedia(e *element) {
	holders := append([]*element{e}, slices.Collect(e.all("media:group"))...)
	var contents []*element
	for _, holder := range holders {
		contents = slices.AppendSeq(contents, holder.all("media:content"))
	}
	for _, holder := range slices.Concat(holders, contents) {
		for image := range holder.all("media:thumbnail", "itunes:image") {
			d.set(event.ImageURL, d.link(image, cmp.Or(d.attr(image, "url"), d.attr(image, "href"), d.value(image))))
		}
	}
	for link := range e.all("itunes:link") {
		if d.relation(link) == "image" {
			d.set(event.ImageURL, d.link(link, d.attr(link, "href")))
		}
	}
	d.setDuration(d.value(e.first("itunes:duration")))
	for _, file := range slices.Concat(slices.Collect(e.all("enclosure")), contents) {
		d.readFile(file)
	}
	d.set(Season, d.label(e.first("itunes:season")))
	d.set(Episode, d.label(e.first("itunes:episode")))
	d.set(VideoID, d.label(e.first("yt:videoid")))
	d.set(ChannelID, d.label(e.first("yt:channelid")))
}

func (d draft) readFile(file *element) {
	address, mediaType := d.link(file, d.attr(file, "url")), d.attr(file, "type")
	d.setDuration(d.attr(file, "duration"))
	// A picture in Media RSS illustrates the entry. News sites often leave it without a type.
	medium := cmp.Or(d.attr(file, "medium"), mediaType)
	if file.name == "media:content" && (strings.HasPrefix(medium, "image") || medium == "" && weburl.NamesPicture(address)) {
		d.set(event.ImageURL, address)
		return
	}
	d.addEnclosure(address, mediaType, cmp.Or(d.attr(file, "length"), d.attr(file, "filesize")))
}

// readPlace reads GeoRSS, simple or GML, and W3C Geo. A line or an area is placed at its first point.
func (d draft) readPlace(e *element) {
	d.set(Place, d.label(e.first("georss:featurename")))
	where := e.first("georss:where", "gml:point")
	shape := cmp.Or(e.first("georss:point", "georss:line", "georss:polygon", "georss:box", "georss:circle"), positions(where))
	position := d.value(shape)
	if shape == nil {
		point := cmp.Or(e.first("geo:point"), e)
		position = d.value(point.first("geo:lat")) + " " + d.value(point.first("geo:long", "geo:lon"))
	}
	if position == " " {
		return
	}
	numbers := strings.Fields(position[:min(len(position), 200)])
	if len(numbers) == 1 {
		numbers = strings.Split(numbers[0], ",")
	}
	if len(numbers) >= 2 && d.inDegrees(shape) {
		latitude, longitude := degrees(numbers[0], 90), degrees(numbers[1], 180)
		if latitude != "" && longitude != "" {
			d.set(event.Latitude, latitude)
			d.set(event.Longitude, longitude)
			return
		}
	}
	d.warn(errPosition.With(d.entryName(), excerpt(position)))
}

// inDegrees reports whether a shape's reference system is WGS 84, which is the default, or its European twin.
func (r *reading) inDegrees(shape *element) bool {
	for ; shape != nil && strings.HasPrefix(shape.name, "gml:"); shape = shape.parent {
		if system := r.attr(shape, "srsname"); system != "" {
			return slices.Contains([]string{"4326", "4979", "4258"}, system[strings.LastIndexAny(system, ":/#")+1:])
		}
	}
	return true
}

// positions finds the first list of coordinates in a GML shape.
func positions(shape *element) *element {
	if shape == nil || shape.name == "gml:pos" || shape.name == "gml:poslist" || shape.name == "gml:lowercorner" {
		return shape
	}
	for _, part := range shape.children {
		if found := positions(part); found != nil {
			return found
		}
	}
	return nil
}

// degrees returns an angle as a plain decimal, or "". It forgives a decimal comma, and a comma after it.
func degrees(text string, most float64) string {
	angle, err := strconv.ParseFloat(strings.Replace(strings.TrimSuffix(text, ","), ",", ".", 1), 64)
	if err == nil && angle >= -most && angle <= most {
		return strconv.FormatFloat(angle, 'f', -1, 64)
	}
	return ""
}
