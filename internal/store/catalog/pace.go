package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// SavePaces replaces what is known about hosts, and drops whatever has expired.
func (c *Catalog) SavePaces(ctx context.Context, hosts []source.HostPace, now time.Time) error {
	return c.db.InTx(ctx, func(tx *sqldb.Tx) error {
		for _, h := range hosts {
			if err := savePace(tx, h); err != nil {
				return err
			}
		}
		if err := tx.Exec(`DELETE FROM host_addresses WHERE seen_at < ?`, now.Add(-source.AddressLife).Unix()); err != nil {
			return err
		}
		return tx.Exec(`DELETE FROM host_paces WHERE saved_at < ?`, now.Add(-source.PaceLife).UnixMilli())
	})
}

func savePace(tx *sqldb.Tx, h source.HostPace) error {
	own, ownErr := json.Marshal(h.Own)
	shared, sharedErr := json.Marshal(h.Shared)
	if err := errors.Join(ownErr, sharedErr); err != nil {
		return err
	}
	if err := tx.Exec(sqldb.Upsert("host_paces", "host", "own, shared, saved_at"), h.Host, string(own), string(shared), h.Saved.UnixMilli()); err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM host_addresses WHERE host = ?`, h.Host); err != nil {
		return err
	}
	for _, a := range h.Addresses {
		if err := tx.Exec(sqldb.Upsert("host_addresses", "host, address", "seen_at"), h.Host, a.Addr.String(), sqldb.Seconds(a.Seen)); err != nil {
			return err
		}
	}
	return nil
}

// Cluster returns what is saved about a host and about those that shared addresses link it to,
// nearest first and up to source.MaxClusterHosts in all. addrs count as the host's too.
func (c *Catalog) Cluster(ctx context.Context, host string, addrs []netip.Addr, now time.Time) ([]source.HostPace, error) {
	var (
		cluster  []source.HostPace
		since    = now.Add(-source.AddressLife).Unix()
		found    = []string{host}
		searched = map[netip.Addr]bool{}
	)
	for done := 0; done < len(found); addrs = nil {
		hosts, err := c.paces(ctx, found[done:], now)
		if err != nil {
			return nil, err
		}
		cluster, done = append(cluster, hosts...), len(found)
		for _, h := range hosts {
			for _, a := range h.Addresses {
				addrs = append(slices.Clip(addrs), a.Addr)
			}
		}
		var unsearched []string
		for _, addr := range addrs {
			if addr = addr.Unmap(); !searched[addr] {
				searched[addr], unsearched = true, append(unsearched, addr.String())
			}
		}
		if len(unsearched) == 0 || len(found) == source.MaxClusterHosts {
			break
		}
		neighbours, err := sqldb.Select(ctx, c.db, sqldb.Column[string],
			`SELECT DISTINCT host FROM host_addresses WHERE seen_at >= ? AND address IN (`+sqldb.Placeholders(len(unsearched))+`) ORDER BY host LIMIT ?`,
			append(sqldb.Args(since, unsearched), source.MaxClusterHosts)...)
		if err != nil {
			return nil, err
		}
		for _, name := range neighbours {
			if len(found) < source.MaxClusterHosts && !slices.Contains(found, name) {
				found = append(found, name)
			}
		}
	}
	return cluster, nil
}

// paces returns the records of hosts, without what has expired.
func (c *Catalog) paces(ctx context.Context, names []string, now time.Time) ([]source.HostPace, error) {
	among := ` AND host IN (` + sqldb.Placeholders(len(names)) + `)`
	hosts, err := sqldb.Select(ctx, c.db, func(row sqldb.Scanner) (h source.HostPace, err error) {
		var (
			own, shared []byte
			saved       int64
		)
		if err := row.Scan(&h.Host, &own, &shared, &saved); err != nil {
			return h, err
		}
		h.Saved = time.UnixMilli(saved).UTC()
		return h, errors.Join(json.Unmarshal(own, &h.Own), json.Unmarshal(shared, &h.Shared))
	}, `SELECT host, own, shared, saved_at FROM host_paces WHERE saved_at >= ?`+among+` ORDER BY host`,
		sqldb.Args(now.Add(-source.PaceLife).UnixMilli(), names)...)
	if err != nil || len(hosts) == 0 {
		return nil, err
	}
	type use struct {
		host string
		source.HostAddress
	}
	uses, err := sqldb.Select(ctx, c.db, func(row sqldb.Scanner) (u use, err error) {
		var address string
		if err := row.Scan(&u.host, &address, sqldb.Time(&u.Seen)); err != nil {
			return u, err
		}
		u.Addr, err = netip.ParseAddr(address)
		return u, err
	}, `SELECT host, address, seen_at FROM host_addresses WHERE seen_at >= ?`+among+` ORDER BY address`,
		sqldb.Args(now.Add(-source.AddressLife).Unix(), names)...)
	for _, u := range uses {
		if i := slices.IndexFunc(hosts, func(h source.HostPace) bool { return h.Host == u.host }); i >= 0 {
			hosts[i].Addresses = append(hosts[i].Addresses, u.HostAddress)
		}
	}
	return hosts, err
}
