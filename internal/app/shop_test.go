package app_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// A shop's wares come, go, move between its listings and change their prices, and some get and lose pages of their own.
func TestARestlessShopTellsOfEachWareAndEachPriceOnce(t *testing.T) {
	names, shelves := strings.Fields("Kettle Lamp Mug Chair Clock Vase"), []string{"/one", "/two", "/three"}
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 5))
			w := newWorld(t, town(shelves...))
			w.baseline()
			prices, told, places := make([]int, len(names)), make([]int, len(names)), make([]int, len(names))
			const ownPage = 1 << 3 // the lower bits are the shelves
			for round := range 12 {
				var want []string
				listed := make([][]string, len(shelves))
				for i, title := range names {
					if prices[i] == 0 || random.IntN(3) == 0 {
						prices[i] = 1 + random.IntN(3)
					}
					if random.IntN(3) == 0 {
						places[i] = random.IntN(2 * ownPage)
					}
					price, path := fmt.Sprint(prices[i]), "/"+title
					for shelf := range shelves {
						if places[i]&(1<<shelf) != 0 {
							listed[shelf] = append(listed[shelf], ware(title, price, `"url":"`+path+`"`))
						}
					}
					if w.site.Set(path, article(title)); places[i]&ownPage != 0 {
						w.site.Set(path, detailPage(title, ware(title, price, `"sku":"`+title+`"`)))
					}
					switch {
					case places[i] == 0 || told[i] == prices[i]:
						continue
					case told[i] == 0:
						want = append(want, "created "+title)
					default:
						want = append(want, "changed "+title)
					}
					told[i] = prices[i]
				}
				for shelf, path := range shelves {
					w.site.Set(path, listingPage(path, listed[shelf], strings.Fields("/"+strings.Join(names, " /"))...))
				}
				t.Logf("round %d: prices %v, places %04b", round, prices, places)
				w.full()
				w.wantItemEvents(want...)
			}
		})
	}
}
