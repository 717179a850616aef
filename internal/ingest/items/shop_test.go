package items_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/freshet/freshet/internal/testkit/testapp"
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

func display(w *testapp.World, wares []*restlessWare, listings []string) {
	var links []string
	listed := make([][]string, len(listings))
	for _, r := range wares {
		price, path := fmt.Sprint(r.price), "/"+r.title
		links = append(links, path)
		for i := range listings {
			if r.places&(1<<i) != 0 {
				listed[i] = append(listed[i], testapp.Product(r.title, price, `"url":"`+path+`"`))
			}
		}
		if w.Site.Set(path, testapp.Article(r.title)); r.places&ownPage != 0 {
			w.Site.Set(path, testapp.DetailPage(r.title, testapp.Product(r.title, price, `"sku":"`+r.title+`"`)))
		}
	}
	for i, path := range listings {
		w.Site.Set(path, listingPage(path, listed[i], links...))
	}
}

func TestARestlessShopTellsOfEachWareAndEachPriceOnce(t *testing.T) {
	listings := []string{"/one", "/two", "/three"}
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 5))
			wares := []*restlessWare{{title: "Kettle"}, {title: "Lamp"}, {title: "Mug"}, {title: "Chair"}, {title: "Clock"}, {title: "Vase"}}
			w := testapp.New(t, testapp.Town(listings...))
			w.Baseline()
			for range 12 {
				var want []string
				for _, r := range wares {
					want = append(want, r.move(random)...)
				}
				display(w, wares, listings)
				w.Full()
				wantItemEvents(w, want...)
			}
		})
	}
}
