package frontier

import (
	"context"
	"crypto/rand"
	"strconv"
	"sync"
	"time"

	"github.com/valkey-io/valkey-go"

	"github.com/freshet/freshet/internal/source"
)

// renewals is how often a lease is renewed in its term. It also sets how soon a run notices that
// the server has forgotten it.
const renewals = 15

// The scripts of a run take the keys of keysOf, then the holder's token and the lease's term.
var (
	acquireScript = valkey.NewLuaScript(`
if not redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then return {} end
redis.call('UNLINK', KEYS[2], KEYS[3], KEYS[4])
return {1}`)
	renewScript   = whileHeld(``)
	releaseScript = whileHeld(`redis.call('UNLINK', unpack(KEYS))`)
)

// whileHeld makes a script that answers nil unless its caller holds the lease. It renews all keys
// together, so that the queue of a run that was killed goes with its lease.
func whileHeld(body string) *valkey.Lua {
	return valkey.NewLuaScript(`
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return false end
local answer = {}
` + body + `
for _, key in ipairs(KEYS) do redis.call('PEXPIRE', key, ARGV[2]) end
return answer`)
}

// lease is a lock that runs out unless it is renewed.
type lease struct {
	redis       *Redis
	keys        []string
	token, term string

	// held ends when the lease is lost or released.
	held context.Context
	end  context.CancelCauseFunc

	mu sync.Mutex
	// until is measured from before each renewal was sent, so it never exceeds the expiry on the server.
	until  time.Time
	expiry *time.Timer
}

// Acquire locks a source and returns its empty queue, or source.ErrRunning.
func (r *Redis) Acquire(ctx context.Context, id source.ID) (Queue, error) {
	l := &lease{redis: r, keys: keysOf(id), token: rand.Text(), term: strconv.FormatInt(r.lease.Milliseconds(), 10)}
	l.until = time.Now().Add(r.lease)
	// Not cancelled once it is sent, or the source would stay locked by nobody.
	answer, err := r.eval(context.WithoutCancel(ctx), acquireScript, l.keys, []string{l.token, l.term})
	if err != nil {
		return nil, err
	}
	if len(answer) == 0 {
		return nil, source.ErrRunning
	}
	l.held, l.end = context.WithCancelCause(context.Background())
	l.expiry = time.AfterFunc(time.Until(l.until), func() { _ = l.Lost() })
	go l.renew()
	return newRedisQueue(l), nil
}

func (l *lease) renew() {
	ticker := time.NewTicker(l.redis.lease / renewals)
	defer ticker.Stop()
	for {
		select {
		case <-l.held.Done():
			return
		case <-ticker.C:
		}
		sent := time.Now()
		// If the server does not answer, the lease holds for as long as it was last granted.
		if _, err := l.call(l.held, renewScript); err == nil {
			l.mu.Lock()
			l.until = sent.Add(l.redis.lease)
			l.expiry.Reset(time.Until(l.until))
			l.mu.Unlock()
		}
	}
}

// call runs a script made by whileHeld.
func (l *lease) call(ctx context.Context, script *valkey.Lua, args ...string) ([]valkey.ValkeyMessage, error) {
	if err := l.Lost(); err != nil {
		return nil, err
	}
	answer, err := l.redis.eval(ctx, script, l.keys, append([]string{l.token, l.term}, args...))
	if valkey.IsValkeyNil(err) {
		return nil, l.lose("the server has restarted or dropped it")
	}
	return answer, err
}

func (l *lease) lose(reason string) error {
	l.end(&Error{server: l.redis.option.InitAddress[0], problem: "the run has lost its lock, as " + reason + "; the next run carries on from here"})
	return context.Cause(l.held)
}

// Lost checks the clock itself, as a process that resumes from a freeze may not have run its timers yet.
func (l *lease) Lost() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Until(l.until) <= 0 {
		return l.lose("it could not be renewed for " + l.redis.lease.String())
	}
	return context.Cause(l.held)
}

func (l *lease) Guard(ctx context.Context) (context.Context, context.CancelFunc) {
	guarded, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(l.held, cancel)
	return guarded, func() { stop(); cancel() }
}

func (l *lease) Release() error {
	_ = l.lose("it was released")
	l.expiry.Stop()
	_, err := l.redis.eval(context.Background(), releaseScript, l.keys, []string{l.token, l.term})
	if valkey.IsValkeyNil(err) {
		return nil
	}
	return err
}
