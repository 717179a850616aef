package archive

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

const (
	// itemColumns are those that scanItem reads before the text.
	itemColumns  = `items.id, revision, owner, left_at, hold, removed, state`
	itemIsListed = `left_at = 0 AND hold = 0`
	selectItems  = `SELECT ` + itemColumns + `, text
		FROM items LEFT JOIN versions ON versions.id = version_id WHERE source_id = ? AND `
	// itemBatchSize bounds the values in one statement, and the items forgotten in one transaction.
	itemBatchSize = 500
)

// itemState is the part of an item's record that no statement looks into.
type itemState struct {
	source.Item
	Main     bool            `json:"main,omitempty"`
	Aliases  []source.Alias  `json:"aliases"`
	Fallback source.Fallback `json:"heir,omitzero"`
}

func (a *Content) unpackState(packed []byte) (state itemState, err error) {
	plain, err := a.codec.unpack(packed)
	if err == nil {
		err = json.Unmarshal(plain, &state)
	}
	return state, err
}

func (a *Content) scanItem(row sqldb.Scanner) (r source.ItemRecord, err error) {
	var packed, text []byte
	if err := row.Scan(&r.ID, &r.Revision, &r.Owner, sqldb.Time(&r.LeftAt), &r.Hold, &r.Removed, &packed, &text); err != nil {
		return r, err
	}
	state, err := a.unpackState(packed)
	if err != nil {
		return r, err
	}
	r.Item, r.Item.Main, r.Aliases, r.Fallback = state.Item, state.Main, state.Aliases, state.Fallback
	text, err = a.codec.unpack(text)
	r.Item.Text = string(text)
	return r, err
}

// Items returns the items that the query's pages list, and those that its aliases lead to.
func (a *Content) Items(ctx context.Context, id source.ID, query source.ItemQuery) (known source.KnownItems, err error) {
	loaded := map[string]bool{}
	load := func(condition string, args []any) error {
		records, err := sqldb.Select(ctx, a.db, a.scanItem, selectItems+condition, args...)
		for _, r := range records {
			loaded[r.ID] = true
		}
		known.Records = append(known.Records, records...)
		return err
	}
	for owners := range slices.Chunk(query.Owners, itemBatchSize) {
		if err := load(`left_at = 0 AND owner IN (`+sqldb.Placeholders(len(owners))+`)`, sqldb.Args(id, owners)); err != nil {
			return known, err
		}
	}
	for aliases := range slices.Chunk(query.Aliases, itemBatchSize) {
		ids, err := sqldb.Select(ctx, a.db, sqldb.Column[string],
			`SELECT DISTINCT item_id FROM item_aliases WHERE source_id = ? AND alias IN (`+sqldb.Placeholders(len(aliases))+`)`, sqldb.Args(id, aliases)...)
		if ids = slices.DeleteFunc(ids, func(item string) bool { return loaded[item] }); err == nil && len(ids) > 0 {
			err = load(`items.id IN (`+sqldb.Placeholders(len(ids))+`)`, sqldb.Args(id, ids))
		}
		if err != nil {
			return known, err
		}
	}
	_, err = a.db.Get(ctx, `SELECT item_floor FROM sources WHERE id = ?`, []any{id}, &known.Floor)
	return known, err
}

// Item returns the record with an id, listed or not, or none.
func (a *Content) Item(ctx context.Context, id source.ID, item string) ([]source.ItemRecord, error) {
	return sqldb.Select(ctx, a.db, a.scanItem, selectItems+`items.id = ?`, id, item)
}

// HeldItems returns up to limit items whose creation is not announced yet.
func (a *Content) HeldItems(ctx context.Context, id source.ID, limit int) ([]source.ItemRecord, error) {
	return sqldb.Select(ctx, a.db, a.scanItem, selectItems+`hold > 0 LIMIT ?`, id, limit)
}

// ItemsAfter returns up to limit of the items that a source lists now, in the order of their ids.
func (a *Content) ItemsAfter(ctx context.Context, id source.ID, after string, limit int) ([]source.ItemRecord, error) {
	return sqldb.Select(ctx, a.db, a.scanItem,
		selectItems+`items.id > ? AND `+itemIsListed+` ORDER BY items.id LIMIT ?`, id, after, limit)
}

// packedItem is a write with its state and text compressed.
type packedItem struct {
	*source.ItemWrite
	state []byte
	// text is set if newText is true and the item has any.
	text    []byte
	newText bool
}

func (a *Content) packItems(writes []source.ItemWrite) ([]packedItem, error) {
	packed := make([]packedItem, len(writes))
	for i := range writes {
		w := &writes[i]
		state := itemState{w.Record.Item, w.Record.Item.Main, w.Record.Aliases, w.Record.Fallback}
		state.Text = ""
		plain, err := json.Marshal(state)
		if err != nil {
			return nil, err
		}
		packed[i] = packedItem{ItemWrite: w, state: a.codec.pack(plain), newText: w.Before == nil || w.Before.Item.Text != w.Record.Item.Text}
		if packed[i].newText {
			packed[i].text = a.codec.packText(w.Record.Item.Text)
		}
	}
	return packed, nil
}

func (c *committer) writeItem(w packedItem, now time.Time) error {
	r := &w.Record
	var (
		revision int
		version  sql.NullInt64
	)
	exists, err := c.tx.Get(`SELECT revision, version_id FROM items WHERE source_id = ? AND id = ?`, []any{c.source, r.ID}, &revision, &version)
	if err != nil {
		return err
	}
	if exists != (w.Before != nil) || exists && revision != w.Before.Revision {
		return source.ErrItemConflict
	}
	if w.newText {
		if version, err = c.replaceText(version, w.text); err != nil {
			return err
		}
	}
	if err := c.tx.Exec(c.saveItem, c.source, r.ID, r.Revision, r.Owner, sqldb.Seconds(r.LeftAt), r.Hold, r.Removed, version, w.state); err != nil {
		return err
	}
	var before []source.Alias
	if exists {
		before = w.Before.Aliases
	}
	if err := c.moveAliases(r.ID, before, r.Aliases); err != nil {
		return err
	}
	if err := c.notePrice(w.ItemWrite); err != nil {
		return err
	}
	if len(w.Events) == 0 && r.Owner == "" && (!exists || exportDiffers(&w.Before.Item, &r.Item)) {
		return c.logEntry(r, now)
	}
	return c.log(w.Events, version)
}

// replaceText leaves an item's old text to the events logged so far, and stores its new one.
func (c *committer) replaceText(old sql.NullInt64, text []byte) (version sql.NullInt64, err error) {
	if old.Valid {
		err = c.tx.Exec(`UPDATE versions SET pinned_through = `+newestSequence+` WHERE id = ?`, old)
	}
	if err == nil && text != nil {
		version.Valid = true
		version.Int64, err = c.tx.Insert(`INSERT INTO versions (number, seen, content_type, text) VALUES (0, 0, '', ?)`, text)
	}
	return version, err
}

func (c *committer) moveAliases(item string, before, after []source.Alias) error {
	for _, alias := range before {
		if slices.Contains(after, alias) {
			continue
		}
		if err := c.tx.Exec(`DELETE FROM item_aliases WHERE source_id = ? AND alias = ? AND item_id = ?`, c.source, alias, item); err != nil {
			return err
		}
	}
	for _, alias := range after {
		if slices.Contains(before, alias) {
			continue
		}
		// One item of a commit may take an alias that a later one gives up.
		if err := c.tx.Exec(c.saveAlias, c.source, alias, item); err != nil {
			return err
		}
	}
	return nil
}

// ForgetItems deletes the items that no page or feed has listed since a time. Their texts go with their events.
func (a *Content) ForgetItems(ctx context.Context, before time.Time) error {
	return a.forgetItems(ctx, `left_at > 0 AND left_at < ?`, sqldb.Seconds(before))
}

// forgetItems deletes the items that meet a condition. It saves each source's highest deleted revision, so that an
// item which returns never repeats one.
func (a *Content) forgetItems(ctx context.Context, condition string, args ...any) error {
	type doomed struct {
		source source.ID
		id     string
		state  []byte
	}
	scan := func(row sqldb.Scanner) (d doomed, err error) {
		err = row.Scan(&d.source, &d.id, &d.state)
		return d, err
	}
	forget := func(tx *sqldb.Tx, d doomed) error {
		state, err := a.unpackState(d.state)
		if err != nil {
			return err
		}
		var (
			r       = source.ItemRecord{ID: d.id, Item: state.Item}
			version sql.NullInt64
		)
		// The condition is checked again, as the item may have come back.
		found, err := tx.Get(`DELETE FROM items WHERE source_id = ? AND id = ? AND `+condition+` RETURNING revision, owner, hold, removed, version_id`,
			append([]any{d.source, d.id}, args...), &r.Revision, &r.Owner, &r.Hold, &r.Removed, &version)
		if !found {
			return err
		}
		c := committer{tx: tx, source: d.source}
		if _, err := c.replaceText(version, nil); err != nil {
			return err
		}
		if err := c.moveAliases(d.id, state.Aliases, nil); err != nil {
			return err
		}
		if err := c.forgetPrices(d.id); err != nil {
			return err
		}
		if r.Owner == "" {
			if err := c.logEntry(&r, a.clock.Now()); err != nil {
				return err
			}
		}
		return tx.Exec(`UPDATE sources SET item_floor = ? WHERE id = ? AND item_floor < ?`, r.Revision, d.source, r.Revision)
	}
	for {
		batch, err := sqldb.Select(ctx, a.db, scan, `SELECT source_id, id, state FROM items WHERE `+condition+` LIMIT ?`, append(slices.Clone(args), itemBatchSize)...)
		if err != nil || len(batch) == 0 {
			return err
		}
		bySource := map[source.ID][]doomed{}
		for _, d := range batch {
			bySource[d.source] = append(bySource[d.source], d)
		}
		for id, items := range bySource {
			err = a.db.InTxOf(ctx, int64(id), func(tx *sqldb.Tx) error {
				for _, d := range items {
					if err := forget(tx, d); err != nil {
						return err
					}
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
}
