package frontier

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/maphash"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/valkey-io/valkey-go"

	"github.com/freshet/freshet/internal/source"
)

const (
	// maxAtOnce bounds the keys or leads of one script, during which the server does nothing else.
	maxAtOnce = 1000
	// maxRecent bounds the seen keys that a run remembers for itself. Most links are to a site's menus.
	maxRecent = 8192
)

var (
	claimScript = whileHeld(`
for i = 3, #ARGV do answer[i - 2] = redis.call('SADD', KEYS[3], ARGV[i]) end`)
	pushScript = whileHeld(`
for i = 3, #ARGV do redis.call('ZADD', KEYS[2], 0, ARGV[i]) end`)
	popScript = whileHeld(`
answer = redis.call('ZRANGE', KEYS[2], 0, ARGV[3] - 1)
redis.call('ZREMRANGEBYRANK', KEYS[2], 0, ARGV[3] - 1)`)
	reportScript = whileHeld(`redis.call('SET', KEYS[4], ARGV[3])`)
)

type redisQueue struct {
	*lease
	seed maphash.Seed
	// Only the holder of the lease changes the queue, so it can keep count.
	length atomic.Int64
	pushed atomic.Uint32

	remembering sync.Mutex
	recent      map[uint64]struct{}
}

func newRedisQueue(l *lease) *redisQueue {
	return &redisQueue{lease: l, seed: maphash.MakeSeed(), recent: map[uint64]struct{}{}}
}

func (q *redisQueue) Claim(ctx context.Context, keys []string) ([]int, error) {
	var claimed []int
	for positions := range slices.Chunk(q.notRecent(keys), maxAtOnce) {
		hashes := make([]string, len(positions))
		for i, position := range positions {
			hashes[i] = string(binary.BigEndian.AppendUint64(nil, maphash.String(q.seed, keys[position])))
		}
		answer, err := q.call(ctx, claimScript, hashes...)
		if err != nil {
			return nil, err
		}
		for i := range answer {
			if added, _ := answer[i].AsBool(); added {
				claimed = append(claimed, positions[i])
			}
		}
	}
	return claimed, nil
}

// notRecent returns the positions of the keys that are not in the local cache, and adds them to it. Only these need to
// be checked on the server.
func (q *redisQueue) notRecent(keys []string) (positions []int) {
	q.remembering.Lock()
	defer q.remembering.Unlock()
	for i, key := range keys {
		hash := maphash.String(q.seed, key)
		if _, recent := q.recent[hash]; recent {
			continue
		}
		if len(q.recent) == maxRecent {
			clear(q.recent)
		}
		q.recent[hash], positions = struct{}{}, append(positions, i)
	}
	return positions
}

func (q *redisQueue) Push(ctx context.Context, leads ...source.Lead) error {
	for batch := range slices.Chunk(leads, maxAtOnce) {
		members := make([]string, len(batch))
		for i, lead := range batch {
			member, err := encodeLead(lead, q.pushed.Add(1))
			if err != nil {
				return err
			}
			members[i] = valkey.BinaryString(member)
		}
		if _, err := q.call(ctx, pushScript, members...); err != nil {
			return err
		}
		q.length.Add(int64(len(batch)))
	}
	return nil
}

func (q *redisQueue) Pop(ctx context.Context, n int) ([]source.Lead, error) {
	if n = min(n, q.Len()); n <= 0 {
		return nil, q.Lost()
	}
	answer, err := q.call(ctx, popScript, strconv.Itoa(n))
	if err != nil {
		return nil, err
	}
	if len(answer) < n {
		return nil, q.lose("the server has evicted its queue (set maxmemory-policy to noeviction)")
	}
	q.length.Add(-int64(n))
	leads := make([]source.Lead, n)
	for i := range leads {
		member, err := answer[i].AsBytes()
		if err == nil {
			err = decodeLead(member, &leads[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return leads, nil
}

func (q *redisQueue) Len() int { return int(q.length.Load()) }

func (q *redisQueue) Report(ctx context.Context, progress source.Progress) {
	if report, err := json.Marshal(progress); err == nil {
		_, _ = q.call(ctx, reportScript, string(report))
	}
}

// A member of the queue is a lead's tier, the length of its address and the address, which sort as
// source.Lead.Before does; then a serial number that keeps equal leads apart, and the rest as JSON.
const (
	addressAt  = 3
	serialSize = 4
)

func encodeLead(lead source.Lead, serial uint32) ([]byte, error) {
	member := binary.BigEndian.AppendUint16([]byte{byte(lead.Tier)}, uint16(len(lead.Address)))
	member = binary.BigEndian.AppendUint32(append(member, lead.Address...), serial)
	lead.Address = ""
	rest, err := json.Marshal(lead)
	return append(member, rest...), err
}

func decodeLead(member []byte, lead *source.Lead) error {
	if len(member) >= addressAt {
		end := addressAt + int(binary.BigEndian.Uint16(member[1:]))
		if end+serialSize < len(member) && json.Unmarshal(member[end+serialSize:], lead) == nil {
			lead.Address = string(member[addressAt:end])
			return nil
		}
	}
	return errors.New("another program has written to the queue in Redis: give Freshet a database number of its own")
}
