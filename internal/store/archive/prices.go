package archive

import (
	"context"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// KeptPrices is how many of its prices an item keeps.
const KeptPrices = 500

// notePrice adds to an item's history the price that it is announced with, if that is a new one.
func (c *committer) notePrice(w *source.ItemWrite) error {
	price := source.PriceIn(w.Record.Item.Attributes)
	if len(w.Events) == 0 || price.Amount == "" {
		return nil
	}
	var (
		last   source.Price
		number int
	)
	if w.Before != nil {
		if _, err := c.tx.Get(`SELECT number, amount, currency FROM prices WHERE source_id = ? AND item_id = ? ORDER BY number DESC LIMIT 1`,
			[]any{c.source, w.Record.ID}, &number, &last.Amount, &last.Currency); err != nil || last == price {
			return err
		}
	}
	if number >= KeptPrices {
		if err := c.tx.Exec(`DELETE FROM prices WHERE source_id = ? AND item_id = ? AND number <= ?`, c.source, w.Record.ID, number+1-KeptPrices); err != nil {
			return err
		}
	}
	return c.tx.Exec(`INSERT INTO prices (source_id, item_id, number, time, amount, currency) VALUES (?, ?, ?, ?, ?, ?)`,
		c.source, w.Record.ID, number+1, sqldb.Seconds(w.Events[0].Time), price.Amount, price.Currency)
}

func (c *committer) forgetPrices(item string) error {
	return c.tx.Exec(`DELETE FROM prices WHERE source_id = ? AND item_id = ?`, c.source, item)
}

// Prices returns an item's prices, the oldest first.
func (a *Content) Prices(ctx context.Context, id source.ID, item string) ([]source.Price, error) {
	return sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (p source.Price, err error) {
		err = row.Scan(sqldb.Time(&p.Time), &p.Amount, &p.Currency)
		return p, err
	}, `SELECT time, amount, currency FROM prices WHERE source_id = ? AND item_id = ? ORDER BY number`, id, item)
}
