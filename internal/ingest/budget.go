package ingest

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/freshet/freshet/internal/fetch"
)

// parseBudgetBytes bounds the large bodies that are parsed at once. What is made of one can be 15 times its size.
const parseBudgetBytes = 10 << 20

// Budget limits the memory that all of a process's runs use for parsing. Small bodies are exempt, so they never queue
// behind large ones. The number of workers limits those.
type Budget struct{ bytes *semaphore.Weighted }

// NewBudget returns the budget of a process.
func NewBudget() *Budget { return &Budget{semaphore.NewWeighted(parseBudgetBytes)} }

// Load waits for budget, and then reads a spooled response body into memory. Call release when done with the parsed
// result, even after an error.
func (b *Budget) Load(ctx context.Context, response *fetch.Response) (release func(), err error) {
	defer response.Discard()
	weight := min(response.Size(), parseBudgetBytes)
	if weight < fetch.SpoolBytes {
		return func() {}, response.Load()
	}
	if err := b.bytes.Acquire(ctx, weight); err != nil {
		return func() {}, err
	}
	return func() { b.bytes.Release(weight) }, response.Load()
}
