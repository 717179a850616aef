package cms

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// Paragraphs writes each text as a paragraph.
func Paragraphs(texts ...string) string { return "<p>" + strings.Join(texts, "</p>\n<p>") + "</p>\n" }

// Link writes a link.
func Link(target, text string) string { return `<a href="` + target + `">` + text + "</a>" }

// ContactBox is the text of the first widget.
const ContactBox = "Town Hall, 1 Market Square. Telephone 01632 960 100."

func town() []Edit {
	edits := []Edit{
		Upload("bin-calendar.pdf", "Bin calendar: green bins in odd weeks."),
		Upload("budget.pdf", "The budget for the year is 412,000 pounds."),
		Upload("tender-roof.pdf", "Specification for the library roof: natural slate."),
		Upload("allotment-rules.pdf", "No bonfires on the allotments before dusk."),
	}
	edits = append(edits, townPages()...)
	for _, post := range townNews() {
		edits = append(edits, Publish(post))
	}
	return append(edits, Comment("bridge-repairs", "A resident", "Will the footpath stay open during the work?", true),
		edit("front", "home", "news"), Menu("news", "bins", "fees", "tenders", "council", "contact"), edit("widgets"), Widget(1, "Contact", ContactBox))
}

func townPages() []Edit {
	p := Paragraphs
	return []Edit{
		Page("home", "Welcome to Millbrook", p("Millbrook is a market town of nine thousand people on the river Wend. The council looks after its parks, halls, allotments and cemetery.",
			"Most asked for: "+Link("/parking/", "parking permits")+", "+Link("/library/", "the library")+", "+Link("/allotments/", "allotments")+", "+
				Link("/grants/", "grants")+", "+Link("/hall-hire/", "hall hire")+" and "+Link("/river/", "the river")+".")+"<h2>Latest news</h2>\n"+`<!-- wp:latest-posts {"postsToShow":3,"displayPostDate":true} /-->`),
		Page("news", "News", ""),
		Page("bins", "Bin collections", p("Put your bin out by 7:00 on the day of collection, with its lid closed. We do not take bags that are left beside it.")+
			"<table><tr><th>Area</th><th>Day</th></tr><tr><td>North ward</td><td>Monday</td></tr><tr><td>Riverside</td><td>Wednesday</td></tr><tr><td>Old town</td><td>Friday</td></tr></table>\n"+
			p(Link(UploadPath("bin-calendar.pdf"), "Bin calendar (PDF)"))),
		Page("fees", "Fees and charges", p("These charges were agreed by the full council, and include tax where it applies.")+
			"<table><tr><th>Service</th><th>Fee</th></tr><tr><td>Garden waste</td><td>£45.00</td></tr><tr><td>Bulky item</td><td>£18.50</td></tr><tr><td>Market stall</td><td>£22.00</td></tr></table>\n"+
			p("People on a low income pay half. Bring proof to the town hall.")),
		Page("tenders", "Tenders", p("The council invites bids for the work below. Late bids are not opened.")+"<h2>Library roof</h2>\n"+
			p("Bids close on 15 February 2027 at 12:00.", Link(UploadPath("tender-roof.pdf"), "Specification"))+"<h2>Grass cutting</h2>\n"+p("A contract of three years for eleven hectares of verges and playing fields.")),
		Page("council", "The council", p("Twelve councillors meet on the first Monday of each month in the town hall. The public may speak for three minutes each.")+
			"<ul><li>Planning committee</li><li>Finance committee</li><li>Parks committee</li></ul>\n"+p(Link(UploadPath("budget.pdf"), "This year's budget"))),
		Page("contact", "Contact us", p("The front desk is open from 9:00 to 16:30 on weekdays. We answer letters within ten working days.", "Write to "+Link("mailto:clerk@millbrook.example", "the clerk")+".")+
			`<iframe title="Map" src="/maps/town-hall" width="400" height="300"></iframe>`+"\n"+
			`<form><label>Subject <select name="subject"><option>Bins</option><option>Planning</option><option>Cemetery</option><option>Something else</option></select></label></form>`),
		Page("parking", "Parking permits", p("You qualify if you moved here at least 2 years ago.", "A permit covers one vehicle, and is valid in every street of your zone.")+
			"<ol><li>Fill in the form.</li><li>Show proof of your address.</li><li>Pay the fee.</li><li>Collect your permit.</li></ol>\n"+
			`<p class="share-notice">Two households may share one visitor permit.</p>`+"\n"+p("Lost permits are replaced once a year without charge.")),
		Page("library", "Library", p("The library lends books, tools and board games. Joining is free for anyone who lives or works in the town.")+
			`<figure><img src="/wp-content/uploads/reading-room.jpg" alt="The reading room" width="600" height="400"></figure>`+"\n"+
			"<ul><li>Tuesday: 10:00 to 18:00</li><li>Thursday: 10:00 to 20:00</li><li>Saturday: 9:00 to 13:00</li></ul>\n"+
			"<details><summary>Overdue books</summary><p>We charge 10p a day for each book.</p></details>"),
		Page("allotments", "Allotments", p("The council lets eighty plots at Long Meadow. There are 14 people on the waiting list.", "Tenants may keep hens, but not cockerels.",
			Link(UploadPath("allotment-rules.pdf"), "Rules for tenants"), "[visitors]")),
		Page("grants", "Community grants", p("Clubs and charities may ask for up to £2,000 for a project that benefits the town.", "Applications are open.", Link("https://forms.example/grants-2026", "Apply online"))+
			`<div role="dialog" aria-label="Before you apply"><p>You will need last year's accounts.</p></div>`),
		Page("hall-hire", "Hall hire", p("The assembly room seats 120 and has a kitchen, a stage and a hearing loop.", "Weekend evenings cost £30 an hour.", "[booking]")),
		Page("river", "The river", p("The Wend is at its normal level. No flood warning is in force.", "Sandbags are kept at the depot in Mill Lane, and are free to households at risk.", "[updated]")),
	}
}

func townNews() []Post {
	p := Paragraphs
	// Each post is longer than an excerpt, which has 55 words.
	post := func(slug, title, date, category, tag, lead, middle, end string) Post {
		return Post{slug, title, "2026-" + date + " 09:30:00", category, []string{tag}, p(lead, middle, end)}
	}
	return []Post{
		post("summer-fair", "Summer fair draws record crowd", "07-29", "Events", "families", "About 3,000 people came to the summer fair on the green, more than in any year since it began.", "Forty stalls sold food, plants and crafts, and the silver band played through the afternoon. The dog show had to be judged in two rings because so many owners entered, and the tea tent ran out of cake by three.", "The fair raised £4,200 for the youth club."),
		post("bridge-repairs", "Bridge repairs begin", "07-08", "Roads", "closures", "Work on the old bridge starts next week and should last for six weeks.", "Engineers found that frost has loosened the stones of the middle arch. They will take down the parapet, number each stone and build it again with lime mortar. Drivers should follow the signs through Station Road while the bridge is shut.", "Buses will stop outside the bakery meanwhile."),
		post("new-playground", "New playground opens", "07-15", "Council", "families", "The playground in Orchard Park has opened, with a swing that takes a wheelchair.", "Children from both primary schools chose the equipment from three designs. The ground beneath it is made of recycled tyres, and the old climbing frame has gone to a farm park, where the goats are said to be pleased with it.", "The gates are locked at sunset."),
		post("budget-consultation", "Have your say on the budget", "10-02", "Council", "money", "The council wants to hear what it should spend more on next year, and what less.", "A short survey has gone to every household, and there are spare copies in the library and the surgery. Last year the answers led to longer opening hours at the recycling centre and to new lights along the towpath.", "The survey closes on 30 January."),
		post("high-street-resurfacing", "High Street to be resurfaced", "10-12", "Roads", "closures", "High Street will be closed for three nights while it is resurfaced.", "The contractor will work from the church towards the square, and will let residents through on foot at all times. Cars that are left in the street will be moved to the cattle market, where their owners can collect them without charge.", "Shops will open as usual."),
		post("tree-planting", "Volunteers wanted for tree planting", "10-24", "Events", "environment", "We need thirty volunteers to plant a new wood beside the bypass.", "The saplings are oak, hazel, rowan and field maple, all grown from seed gathered in the valley. Spades and gloves are provided, and no experience is needed, but the slope is steep and the clay is heavy, so wear strong boots.", "Meet at the lay-by at 10:00."),
		post("precept", "Town's share of council tax agreed", "11-03", "Council", "money", "The town's share of council tax will rise by 3% in April.", "Most of the increase pays for insurance and for heating the public buildings, both of which cost far more than they did two years ago. Councillors voted to leave the reserves untouched and to put off buying a second van.", "A typical home will pay £96 a year."),
		post("gritting-routes", "Gritting routes for the winter", "11-14", "Roads", "winter", "Main roads and bus routes are gritted whenever frost is forecast.", "Side streets are not treated, but there are yellow bins of salt at every steep junction, which anyone may use on the pavement or the road. Please do not take it for private drives, since a bin can only be refilled once a week.", "Report an empty bin to the depot."),
		post("repair-cafe", "Repair café returns", "11-21", "Events", "environment", "Bring a broken toaster, a torn coat or a wobbly chair to the assembly room.", "Volunteers will try to mend it while you watch, and will show you how to do it yourself next time. At the last session they saved two thirds of what came through the door, including a gramophone and a rocking horse.", "Repairs are free, and parts are sold at cost."),
		post("lantern-parade", "Lantern parade", "12-01", "Events", "winter", "The lantern parade leaves the school at 17:30 on the shortest day.", "It follows the river to the square, where there will be carols and hot chestnuts. Lanterns can be made at free workshops in the library on the two Saturdays before. Only battery lights are allowed, and children must bring an adult.", "The square is closed to traffic until 20:00."),
		post("cemetery-wall", "Cemetery wall to be rebuilt", "12-05", "Council", "closures", "Part of the cemetery wall fell in the autumn storms and will be rebuilt.", "No graves were damaged. A mason has been appointed who will use the original stone, and the yew beside the gap has been examined and found to be sound. Funerals will go ahead as planned, and work will pause while they take place.", "Use the north gate until the work is done."),
		post("speed-limit", "Lower speed limit near schools", "12-10", "Roads", "families", "The limit outside both schools falls to 20 miles an hour.", "The change follows a petition from parents and a count which showed that one driver in five was going too fast. New signs and road markings will be put in during the holidays, and the police have promised checks in the first month.", "The limit applies at all hours."),
	}
}

// ArchiveSlug names the nth post of Archive.
func ArchiveSlug(n int) string { return fmt.Sprintf("notice-%d", n) }

// Archive returns n older posts of generated text, which make the town's site as large as is wanted.
func Archive(n int) []Edit {
	random := rand.New(rand.NewPCG(1, 2))
	var words []string
	for _, post := range townNews() {
		words = append(words, strings.Fields(strings.ToLower(strings.NewReplacer("<p>", "", "</p>", "", ".", "", ",", "").Replace(post.HTML)))...)
	}
	phrase := func(length int) string {
		picked := make([]string, length)
		for i := range picked {
			picked[i] = words[random.IntN(len(words))]
		}
		return "The " + strings.Join(picked, " ")
	}
	edits := make([]Edit, n)
	for i := range edits {
		date := time.Date(2026, 6, 30, 9, 0, 0, 0, time.UTC).Add(-time.Duration(i) * 11 * time.Hour)
		edits[i] = Publish(Post{ArchiveSlug(i), phrase(5), date.Format(time.DateTime), []string{"Council", "Roads", "Events"}[i%3], nil,
			Paragraphs(phrase(30)+".", phrase(45)+".", phrase(25)+".")})
	}
	return edits
}
