package subscription

// Place is how far a backfill has come. It takes the sources by their ids, and of each the items and then
// the pages, by their keys. The zero value is its start.
type Place struct {
	Source int64
	Pages  bool
	Key    string
}

// Step is a part of a subscription's backfill.
type Step struct {
	Subscription int64
	From, To     Place
	// Last ends the backfill.
	Last bool
}
