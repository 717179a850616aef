package demo

// NoticesPath is the folder of the town's pages that change.
const NoticesPath = "/notices/"

// town is the town's site after n changes.
func town(n int) site {
	const notices = 3
	roads, council, pool := share(n, 0, notices), share(n, 1, notices), share(n, 2, notices)
	s := site{
		Name:   "Town of Millbrook",
		Footer: "Millbrook is a sample town. Town Hall, 1 Market Square. Open Monday to Friday, 9:00 to 17:00.",
		Menu:   []link{{"/", "Home"}, {NoticesPath, "Notices"}, {"/services/", "Services"}, {"/staff/", "Staff area"}},
	}
	s.pages = map[string]document{
		"/": {Title: "Town of Millbrook", Paragraphs: []string{
			"Millbrook is a market town on the river Lea. Here you will find the council's notices, and how to use the town's services.",
		}, Links: []link{{NoticesPath, "Public notices"}, {"/services/", "Services for residents"}, {"/print", "A version to print"}}},
		NoticesPath: {Title: "Public notices", Paragraphs: []string{"The council publishes each notice here, and keeps it up to date."}, Links: []link{
			{NoticesPath + "roadworks", "Roadworks and closures"}, {NoticesPath + "council", "Next council meeting"}, {NoticesPath + "pool", "Swimming pool opening hours"},
		}},
		NoticesPath + "roadworks": {Title: "Roadworks and closures", Paragraphs: []string{
			"The town is renewing its water mains, one street at a time. Work goes on from 7:00 to 18:00 on weekdays.",
			nth(roads, "Church Lane", "Bridge Street", "Orchard Road", "Mill Row", "Station Road") + " is closed to traffic until " +
				nth(roads, "Tuesday", "Friday", "Monday", "Thursday") + ". Follow the signed diversion.",
			"Pavements stay open, and residents can reach their homes on foot at all times.",
			"Buses stop at the nearest open street. Bins are collected as usual.",
		}},
		NoticesPath + "council": {Title: "Next council meeting", Paragraphs: []string{
			"Meetings are open to everyone, and begin with fifteen minutes of questions from the public.",
			"The council meets in the " + nth(council, "Town Hall", "library", "school gym") + " to vote on " +
				nth(council, "the budget for parks", "a new cycle path", "the market's opening days", "grants for sports clubs") + ".",
			"The papers can be read at the front desk during the week before.",
		}},
		NoticesPath + "pool": {Title: "Swimming pool opening hours", Paragraphs: []string{
			"The pool on Weir Road has six lanes, and a shallow basin for children.",
			nth(pool, "The pool is open every day from early morning.", "The pool is closed this weekend for cleaning.", "The pool stays open late on Fridays."),
			"Season tickets are sold at the entrance and at the Town Hall.",
		}},
		"/print":  {Title: "A version to print", NoIndex: true, Paragraphs: []string{"This leaflet repeats the town's telephone numbers in large type."}},
		"/staff/": {Title: "Staff area", Paragraphs: []string{"The town's robots.txt asks crawlers to keep out of this page, which lists the duty rota."}},
	}
	services := document{Title: "Services for residents", Paragraphs: []string{"Most things can be done by post, or at the front desk without an appointment."}}
	for _, service := range []struct{ path, title, text string }{
		{"waste", "Waste and recycling", "Household waste is collected on Mondays, and paper and glass on every second Thursday. Put bins out by seven."},
		{"library", "The library", "Members may borrow twelve books for four weeks. Joining is free for anyone who lives or works in the town."},
		{"parking", "Parking permits", "A resident's permit lasts a year and covers one car. Bring proof of your address and the car's papers."},
		{"schools", "School places", "Apply in January for a place in September. Children with a brother or sister at the school come first."},
		{"allotments", "Allotments", "Forty plots lie behind the old mill, each with a tap. The wait for one is about two years."},
		{"market", "The weekly market", "Stalls fill Market Square on Saturday mornings. Traders can book a pitch by the day or by the season."},
		{"building", "Building permits", "An extension, a new roof or a change of use needs a permit. Decisions take up to eight weeks."},
	} {
		services.Links = append(services.Links, link{"/services/" + service.path, service.title})
		s.pages["/services/"+service.path] = document{Title: service.title, Paragraphs: []string{service.text}}
	}
	s.pages["/services/"] = services
	return s
}
