package frontier

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/valkey-io/valkey-go"

	"github.com/freshet/freshet/internal/source"
)

const (
	// DefaultLease is how long a source stays locked after its process has fallen silent.
	DefaultLease = 15 * time.Second
	// callTimeout bounds each call to the server.
	callTimeout = 5 * time.Second
)

// Redis is a frontier that machines share, on one Redis or Valkey server. Its locks are leases.
// All its keys expire, so the server needs to save nothing.
type Redis struct {
	option valkey.ClientOption
	lease  time.Duration
	// process tells this process from its peers.
	process string

	mu     sync.Mutex
	client valkey.Client // nil until the server has answered once
}

// Error says that the server cannot be used, or that a run has lost its lock there.
type Error struct {
	server, problem string
	cause           error
}

func (e *Error) Error() string { return fmt.Sprintf("redis://%s: %s", e.server, e.problem) }

func (e *Error) Unwrap() error { return e.cause }

// NewRedis returns the frontier at address. It connects when it is first used.
func NewRedis(address string, lease time.Duration) (*Redis, error) {
	option, err := valkey.ParseURL(address)
	if err != nil || len(option.InitAddress) != 1 {
		// The parser's own words repeat the address, and so perhaps the password.
		return nil, errors.New("this is not the address of one Redis server: write redis://:PASSWORD@HOST:6379/0, " +
			"or rediss:// for TLS, and percent-encode the password")
	}
	option.ForceSingleClient, option.DisableCache, option.DisableRetry = true, true, true
	option.Dialer.Timeout = cmp.Or(option.Dialer.Timeout, callTimeout)
	// One connection, on which the calls of all runs are pipelined.
	option.PipelineMultiplex, option.AlwaysPipelining = -1, true
	return &Redis{option: option, lease: lease, process: rand.Text()}, nil
}

// Close hangs up. Leases that are still held run out by themselves.
func (r *Redis) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.client != nil {
		r.client.Close()
	}
}

func (r *Redis) connect() (valkey.Client, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.client == nil {
		client, err := valkey.NewClient(r.option)
		if err != nil {
			if client != nil {
				client.Close()
			}
			return nil, err
		}
		r.client = client
	}
	return r.client, nil
}

// eval runs a script. Every script returns a list.
func (r *Redis) eval(ctx context.Context, script *valkey.Lua, keys, args []string) ([]valkey.ValkeyMessage, error) {
	client, err := r.connect()
	if err != nil {
		return nil, r.explain(ctx, err)
	}
	bounded, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	answer, err := script.Exec(bounded, client, keys, args).ToArray()
	return answer, r.explain(ctx, err)
}

func (r *Redis) explain(ctx context.Context, err error) error {
	var (
		refusal *valkey.ValkeyError
		network *net.OpError
		problem string
	)
	switch {
	case err == nil, valkey.IsValkeyNil(err):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &refusal):
		problem = refusal.Error() + remedyFor(refusal.Error())
	default:
		reason := err
		if errors.As(err, &network) {
			reason = network.Err
		}
		problem = fmt.Sprintf("Redis does not answer (%v): check that it is running, and that this machine can reach it", reason)
		if r.option.TLSConfig != nil {
			problem += " over TLS, which rediss:// asks for"
		}
	}
	return &Error{server: r.option.InitAddress[0], problem: problem, cause: err}
}

func remedyFor(refusal string) string {
	switch code, _, _ := strings.Cut(refusal, " "); code {
	case "NOAUTH", "WRONGPASS", "NOPERM":
		return ": check the user and password in --frontier"
	case "OOM":
		return ": raise the server's maxmemory, or run fewer sources at once"
	case "READONLY", "MOVED", "CROSSSLOT":
		return ": name a primary server that is not part of a Redis Cluster"
	}
	if strings.Contains(refusal, "DB index") {
		return ": end --frontier with a lower database number, such as /0"
	}
	return ""
}

// keysOf returns the keys of a source's run, in the order that the scripts expect.
func keysOf(id source.ID) []string {
	prefix := fmt.Sprintf("freshet:run:%016x:", id)
	return []string{prefix + "lease", prefix + "queue", prefix + "seen", prefix + "progress"}
}

var progressScript = valkey.NewLuaScript(`
if redis.call('EXISTS', KEYS[1]) == 0 then return {} end
return {redis.call('GET', KEYS[4]) or '{}'}`)

// Progress returns what the source's run has last reported, and whether there is one.
func (r *Redis) Progress(ctx context.Context, id source.ID) (progress source.Progress, running bool, err error) {
	answer, err := r.eval(ctx, progressScript, keysOf(id), nil)
	if err != nil || len(answer) == 0 {
		return progress, false, err
	}
	report, err := answer[0].AsBytes()
	if err == nil {
		err = json.Unmarshal(report, &progress)
	}
	return progress, true, err
}

// Running reports whether some process holds the source's lease.
func (r *Redis) Running(ctx context.Context, id source.ID) (bool, error) {
	_, running, err := r.Progress(ctx, id)
	return running, err
}
