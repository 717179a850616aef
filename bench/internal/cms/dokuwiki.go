package cms

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"
)

const dokuWiki = "/usr/share/dokuwiki"

// WikiPath is where a wiki's page is served.
func WikiPath(id string) string { return "/doku.php?id=" + id }

// StartDokuWiki runs a makers' club's wiki, which anyone may edit. It needs Debian's dokuwiki and php-cli.
// Its indexdelay is 0: by default, a page says noindex for five days after each edit.
func StartDokuWiki(ctx context.Context) (*Site, error) {
	s, err := newSite(dokuWiki)
	if s == nil {
		return nil, err
	}
	for _, folder := range []string{"conf", "data/attic", "data/cache", "data/index", "data/locks", "data/log", "data/media",
		"data/media_attic", "data/media_meta", "data/meta", "data/pages", "data/tmp"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(s.dir, folder), 0o700))
	}
	if err == nil {
		err = s.startPHP(dokuWiki, "dokuwiki.php")
	}
	if err == nil {
		err = s.Apply(ctx, club()...)
	}
	// Each page dates from last month, so that an edit moves its "Last modified".
	lastMonth := time.Now().AddDate(0, -1, 0)
	for _, pattern := range []string{"*.txt", "*/*.txt"} {
		files, _ := filepath.Glob(filepath.Join(s.dir, "data", "pages", pattern))
		for _, file := range files {
			err = errors.Join(err, os.Chtimes(file, lastMonth, lastMonth))
		}
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func club() []Edit {
	return []Edit{
		Option("title", "Millbrook Makers"),
		Rewrite("sidebar", "  * [[start|Home]]\n  * [[membership]]\n  * [[hours]]\n  * [[safety]]\n  * [[events]]\n\nQuestions? Call 01632 960 400."),
		Rewrite("start", `====== Millbrook Makers ======
We are a workshop run by its members, in the old dairy behind the station. Anyone may visit on an open evening.

===== Using the workshop =====
  * [[membership]], [[hours]], [[safety]], [[storage]] and [[faq]]
  * Tools: [[tools:laser]], [[tools:lathe]], [[tools:printer]] and [[tools:kiln]]

===== The club =====
See the [[events]], the [[minutes]] and our [[suppliers]].`),
		Rewrite("membership", `====== Membership ======
Members have a key and may use every tool for which they have been trained. You must be at least 18 years old to join.

^ Plan ^ A month ^
| Standard | £25 |
| Student | £12 |
| Family | £40 |

===== Leaving =====
Tell the treasurer 30 days ahead, and hand back your key.`),
		Rewrite("hours", `====== Opening hours ======
Visitors are welcome on Tuesday from 19:00 to 22:00. Members may come at any time, but noisy work must stop at 21:00.

The building is closed on public holidays.`),
		Rewrite("safety", `====== Safety ======
Never work alone with a powered tool. The first aid box hangs beside the kitchen door.

===== If there is a fire =====
  - Raise the alarm.
  - Switch off the power at the red button.
  - Leave by the nearest door.
  - Meet in the station car park.`),
		Rewrite("storage", "====== Storage ======\nEach member may keep one box on the shelves. Label it with your name and the date.\n\nAnything left on a bench is thrown away after 14 days."),
		Rewrite("faq", "====== Questions ======\n===== Can I bring a guest? =====\nYes, one guest at a time, who may watch but not use the tools.\n\n===== Is there parking? =====\nThere are six spaces in the yard, and racks for bicycles."),
		Rewrite("events", "====== Events ======\nAll events are free unless a price is given.\n\n  * Repair café, 16 January\n  * Soldering for beginners, 23 January\n  * Annual meeting, 6 February"),
		Rewrite("minutes", "====== Minutes ======\n===== November =====\nThe committee agreed to replace the dust extractor, and to ask the landlord about the leaking roof."),
		Rewrite("suppliers", "====== Suppliers ======\nThese firms give our members a discount of 10% when they show their key.\n\n  * [[https://timber.example/trade|The timber yard]]\n  * [[https://metals.example/|The metal merchant]]"),
		Rewrite("tools:laser", "====== Laser cutter ======\nThe bed takes sheets of up to 600 by 400 mm. Never cut PVC, which gives off chlorine.\n\nStatus: working\n\n===== Settings =====\n<code>\nplywood  speed=20 power=65\nacrylic  speed=12 power=70\n</code>"),
		Rewrite("tools:lathe", "====== Lathe ======\nTraining is required before you use the lathe. Tie back long hair, and take the key out of the chuck.\n\nStatus: working"),
		Rewrite("tools:printer", "====== 3D printer ======\nFilament costs 4p a gram. Weigh your print and put the money in the tin.\n\nStatus: working"),
		Rewrite("tools:kiln", "====== Kiln ======\nThe kiln is fired on the first Friday of each month, to 1,220 degrees. Leave dry work on the marked shelf.\n\nStatus: working"),
	}
}
