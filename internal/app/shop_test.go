package app_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// restlessWare comes, goes, moves between listings, changes its price, and gets and loses a page of its own.
type restlessWare struct {
	title       string
	price, told int
	// places has a bit for each listing, and ownPage.
	places int
}

const ownPage = 1 << 3

// move returns the events that are due.
func (r *restlessWare) move(random *rand.Rand) []string {
	if r.price == 0 || random.IntN(3) == 0 {
		r.price = 1 + random.IntN(3)
	}
	if random.IntN(3) == 0 {
		r.places = random.IntN(2 * ownPage)
	}
	if r.places == 0 || r.told == r.price {
		return nil
	}
	verb := "changed "
	if r.told == 0 {
		verb = "created "
	}
	r.told = r.price
	return []string{verb + r.title}
}

func (w *world) display(wares []*restlessWare, listings []string) {
	var links []string
	listed := make([][]string, len(listings))
	for _, r := range wares {
		price, path := fmt.Sprint(r.price), "/"+r.title
		links = append(links, path)
		for i := range listings {
			if r.places&(1<<i) != 0 {
				listed[i] = append(listed[i], ware(r.title, price, `"url":"`+path+`"`))
			}
		}
		if w.site.Set(path, article(r.title)); r.places&ownPage != 0 {
			w.site.Set(path, detailPage(r.title, ware(r.title, price, `"sku":"`+r.title+`"`)))
		}
	}
	for i, path := range listings {
		w.site.Set(path, listingPage(path, listed[i], links...))
	}
}

func TestARestlessShopTellsOfEachWareAndEachPriceOnce(t *testing.T) {
	listings := []string{"/one", "/two", "/three"}
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 5))
			wares := []*restlessWare{{title: "Kettle"}, {title: "Lamp"}, {title: "Mug"}, {title: "Chair"}, {title: "Clock"}, {title: "Vase"}}
			w := newWorld(t, town(listings...))
			w.baseline()
			for range 12 {
				var want []string
				for _, r := range wares {
					want = append(want, r.move(random)...)
				}
				w.display(wares, listings)
				w.full()
				w.wantItemEvents(want...)
			}
		})
	}
}
