package subscription

// BackfillCursor is how far a backfill has come. It takes the sources by their ids, and of each the items and then
// the pages, by their keys. The zero value is its start.
type BackfillCursor struct {
	Source int64
	Pages  bool
	Key    string
}

// BackfillStep is a part of a subscription's backfill.
type BackfillStep struct {
	Subscription int64
	From, To     BackfillCursor
	// Last ends the backfill.
	Last bool
}
