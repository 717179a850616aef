package source

import (
	"cmp"
	"time"

	"github.com/freshet/freshet/internal/event"
)

// Price is what an item cost from a time on. Amount is a plain decimal.
type Price struct {
	Time     time.Time `json:"time"`
	Amount   string    `json:"amount"`
	Currency string    `json:"currency,omitempty"`
}

// PriceIn returns the lowest price among an item's attributes, without a time. Its Amount is "" if there is none.
func PriceIn(a event.Attributes) Price {
	return Price{
		Amount:   cmp.Or(a.First("offersprice"), a.First("offerslowprice"), a.First("price")),
		Currency: cmp.Or(a.First("offerspricecurrency"), a.First("pricecurrency")),
	}
}
