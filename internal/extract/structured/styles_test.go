package structured

import "testing"

func TestWhatIsHiddenSaysNothingOfStock(t *testing.T) {
	const badge, button = `<span class="badge">Sold out</span>`, `<button>Add to cart</button>`
	var cases []itemCase
	for shown, constant := range map[string]string{
		`<style>/* a } */ @import "a"; p, .badge { color: red; DISPLAY : none }</style>` + badge + button:          "InStock",
		`<style>#out{visibility:hidden}</style><p id=out>Sold out</p>` + button:                                    "InStock",
		`<style>.buy:not(.gone)>.badge{display:none}.badge{display:block}</style><div class=buy>` + badge + button: "InStock",
		`<style>.badge{display:none}.gone .badge{display:block}</style><div class=buy>` + badge + button:           "InStock",
		`<style>.badge{display:none}.gone .badge{display:block}</style><div class=gone>` + badge + button:          "OutOfStock",
		`<style>.badge{display:none}</style><span class=badge style="display:inline">Sold out</span>` + button:     "OutOfStock",
		`<style>@media print{.badge{display:none}}.badge:empty{display:none}</style>` + badge + button:             "OutOfStock",
		`<style>.badge{display:none}@media (min-width:40em){.badge{display:block}}</style>` + badge + button:       "OutOfStock",
		`<p class=stock>&nbsp;<span hidden>Sold out</span></p>` + button:                                           "InStock",
		`<p class="badge d-none">Sold out</p>` + button:                                                            "InStock",
		`<p class="hidden md:block">Sold out</p>` + button:                                                         "OutOfStock",
		`<p class="overflow-hidden hidden-xs">Sold out</p>` + button:                                               "OutOfStock",
		`<button><span>Add to cart</span> <span class=hidden>Sold out</span></button>`:                             "InStock",
		`<button class=add-to-cart><span hidden>Add to cart</span><span>Sold out</span></button>`:                  "OutOfStock",
		`<p class=hide>In stock</p><button disabled>Add to cart</button>`:                                          "OutOfStock",
		`<form class=hidden>` + button + `</form><button>Notify me when available</button>`:                        "OutOfStock",
		`<link rel=stylesheet href=a.css>` + badge + button:                                                        "InStock",
		`<link rel=stylesheet href=a.css>` + badge + `<button disabled>Add to cart</button>`:                       "OutOfStock",
	} {
		cases = append(cases, itemCase{shown, `<title>Lamp</title><h1>Lamp</h1><p class="price hidden">£30<p class=price>£25</p>` + shown,
			want{"offersavailability": constant, "offersprice": "25"}})
	}
	checkOnlyItem(t, cases)
}
