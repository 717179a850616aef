//go:build unix

package main

import "fmt"

// row is a site's median runs, or their sum over the sites.
type row struct {
	name         string
	costs        [trials]cost
	html, stores int64
}

func report(sites []*site) {
	var rows []row
	all := row{name: "All"}
	for _, s := range sites {
		r := row{name: s.name, html: s.html, stores: s.stores}
		for t := range trials {
			r.costs[t] = median(s.runs[t])
			all.costs[t].add(r.costs[t])
		}
		if !s.repeats {
			all.html, all.stores = all.html+s.html, all.stores+s.stores
		}
		rows = append(rows, r)
	}
	rows = append(rows, all)

	fmt.Print("| Pages a CPU-second | Freshet | Colly | Colly, GOGC=400 | wget2 | Bare fetch | Freshet ÷ Colly | ÷ with GOGC=400 |\n",
		"|---|--:|--:|--:|--:|--:|--:|--:|\n")
	for _, r := range rows {
		speed := func(t trial) float64 { return r.costs[t].speed() }
		fmt.Printf("| %s | %.0f | %.0f | %.0f | %.0f | %.0f | %.2f | %.2f |\n", r.name, speed(firstCrawl), speed(collyTuned), speed(collyLazyGC),
			speed(wget2), speed(bareFetch), speed(firstCrawl)/speed(collyTuned), speed(firstCrawl)/speed(collyLazyGC))
	}

	fmt.Print("\n| Freshet | Pages | HTML | Stores | Peak memory | All due, CPU of the first crawl | Nothing due, requests | Broken links tried again |\n",
		"|---|--:|--:|--:|--:|--:|--:|--:|\n")
	for _, r := range rows {
		first, idle := r.costs[firstCrawl], r.costs[nothingDue]
		fmt.Printf("| %s | %d | %d MB | %.0f%% | %d MB | %.0f%% | %d | %d |\n", r.name, first.pages, r.html/megabyte, 100*float64(r.stores)/float64(r.html),
			first.memory/megabyte, 100*r.costs[allDue].cpu.Seconds()/first.cpu.Seconds(), idle.requests-idle.broken, idle.broken)
	}

	fmt.Println("\nThe sums of HTML and stores leave out apache2-doc, which is mostly duplicates.")

	fmt.Print("\n| All sites | Pages | CPU | Wall time | Peak memory |\n|---|--:|--:|--:|--:|\n")
	for t, name := range [trials]string{firstCrawl: "Freshet", collyTuned: "Colly", collyLazyGC: "Colly, GOGC=400", wget2: "wget2", bareFetch: "Bare fetch"} {
		if c := all.costs[t]; name != "" {
			fmt.Printf("| %s | %d | %.2f s | %.2f s | %d MB |\n", name, c.pages, c.cpu.Seconds(), c.wall.Seconds(), c.memory/megabyte)
		}
	}
}
