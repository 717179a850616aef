package ingest

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/freshet/freshet/internal/fetch"
)

// budgetBytes bounds the large bodies that are parsed at once. What is made of one can be 15 times its size.
const budgetBytes = 10 << 20

// Budget bounds the memory that all the runs of a process spend on parsing. Small bodies do not count,
// so that they never wait behind large ones: the number of workers bounds them.
type Budget struct{ bytes *semaphore.Weighted }

// NewBudget returns the budget of a process.
func NewBudget() *Budget { return &Budget{semaphore.NewWeighted(budgetBytes)} }

// Load waits for room, and brings into memory the body of a response that was requested with Spool.
// The caller calls release, also after an error, once it is done with what it made of the body.
func (b *Budget) Load(ctx context.Context, response *fetch.Response) (release func(), err error) {
	defer response.Discard()
	weight := min(response.Size(), budgetBytes)
	if weight < fetch.SpoolBytes {
		return func() {}, response.Load()
	}
	if err := b.bytes.Acquire(ctx, weight); err != nil {
		return func() {}, err
	}
	return func() { b.bytes.Release(weight) }, response.Load()
}
