package visit

import (
	"maps"
	"strconv"

	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/ingest/evidence"
	"github.com/freshet/freshet/internal/source"
)

// bytesPlace is the place under which a file's bytes have their streak.
const bytesPlace = "bytes"

// exportsDifferently is for a body in which a comparison has found nothing, or only noise. It looks at what an export has and
// a comparison does not: markup, the text that rules leave out, and a file's bytes. It returns the decision's streaks with its own.
func exportsDifferently(stored *source.Version, page *evidence.Visit, c *Content, d *detect.Decision) (differs bool, streaks map[string]int) {
	streaks = map[string]int{}
	maps.Copy(streaks, d.Streaks)
	isRestless := func(place string) bool {
		if len(streaks) < detect.MaxStreaks {
			streaks[place] = page.Observed.Streaks[place] + 1
		}
		return page.Observed.Streaks[place] >= detect.RestlessVisits
	}
	differs = page.Now.IsFile && len(d.Differences) == 0 && !isRestless(bytesPlace)
	before := extract.Outline(stored.Body, stored.ContentType, page.Old)
	for key, is := range extract.Outline(c.Body, c.Fetched.ContentType, page.Now) {
		was, shared := before[key]
		if !shared || was.Words == is.Words && was.Markup == is.Markup {
			continue
		}
		// The content's own markup counts however often it is edited.
		if is.Main && was.Words == is.Words || !isRestless(strconv.FormatUint(key, 36)) {
			differs = true
		}
	}
	return differs, streaks
}
